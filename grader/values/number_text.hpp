// Single values in the text formats.
#pragma once

#include <string>

#include "values/array.hpp"

namespace kgrade {

/// The fewest digits that read back as the same value of the type.
std::string number_text(double value, ElementType type);

/// Lines of `per_line` values each.
std::string lines_of_numbers(const Array& array, std::uint64_t per_line, char separator);

}  // namespace kgrade
