#pragma once

#include <string>
#include <string_view>

#include "system/unicode.hpp"

namespace kgrade {

/// For comparing words and file names: `normalised`, and with ASCII's letters in lower case.
inline std::string lower_case(std::string_view text) {
    std::string lower = normalised(text);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    return lower;
}

}  // namespace kgrade
