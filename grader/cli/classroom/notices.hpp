#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "system/unicode.hpp"

namespace kgrade {

/// On stderr, a line each. They may quote students' names and files.
inline void print_for_staff(const std::vector<std::string>& lines) {
    for (const std::string& line : lines) fmt::print(stderr, "{}\n", printable(line));
}

}  // namespace kgrade
