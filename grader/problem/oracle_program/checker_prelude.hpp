// All that a checker.cpp is compiled after.
#pragma once

#include <charconv>
#include <string>

#include "problem/oracle_program/prelude.hpp"

/// What the submission left in an output.
template <class Element>
class kgrade_output : public kgrade_array<const Element> {
public:
    /// `sources` are the output itself and then the members, in their order.
    explicit kgrade_output(kgrade_source* const* sources)
        : kgrade_array<const Element>(sources[0]),
          expected(sources[1]),
          before(sources[2]),
          close_(sources[3]),
          written_(sources[4]) {}

    [[nodiscard]] bool is_close(kgrade_index index) const { return close_[index] != 0; }
    [[nodiscard]] bool is_written(kgrade_index index) const { return written_[index] != 0; }

    kgrade_array<const Element> expected;
    kgrade_array<const Element> before;

private:
    kgrade_array<const unsigned char> close_;
    kgrade_array<const unsigned char> written_;
};

template <class Part>
void kgrade_append(std::string& text, const Part& part) {
    if constexpr (std::is_arithmetic_v<Part> && !std::is_same_v<Part, char>) {
        char digits[64];
        text.append(digits, std::to_chars(digits, digits + sizeof digits, +part).ptr);
    } else {
        text += part;
    }
}

namespace kgrade {

/// Strings and numbers, one after another.
template <class... Parts>
std::string text(const Parts&... parts) {
    std::string joined;
    (kgrade_append(joined, parts), ...);
    return joined;
}

}  // namespace kgrade
