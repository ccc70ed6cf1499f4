#pragma once

#include <doctest/doctest.h>

#include <string>

#include "system/error.hpp"

namespace kgrade::testing {

/// The message of the InputError that `work` throws, or "accepted".
template <class Work>
std::string input_error_of(Work work) {
    try {
        static_cast<void>(work());
    } catch (const InputError& error) {
        return error.what();
    }
    return "accepted";
}

}  // namespace kgrade::testing

#define CHECK_REFUSED(expression, words)                                         \
    CHECK(kgrade::testing::input_error_of([&] { return expression; }).c_str() == \
          doctest::Contains(std::string(words).c_str()))
