// Single values in the text formats.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "values/array.hpp"

namespace kgrade {

/// The whole of `text` as a finite decimal number, such as "2.", "+.5" or "1E-3", in any locale.
std::optional<double> parse_number(std::string_view text);

/// The fewest digits that read back as the same value of the type.
std::string number_text(double value, ElementType type);

/// Lines of `per_line` values each.
std::string lines_of_numbers(const Array& array, std::uint64_t per_line, char separator);

}  // namespace kgrade
