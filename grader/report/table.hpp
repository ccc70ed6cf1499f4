#pragma once

#include <string>
#include <vector>

namespace kgrade {

using Cells = std::vector<std::string>;

/// One line for each row, with the columns two spaces apart. `sides` has '<' or '>' for the first columns, and the rest
/// keep to the right.
std::vector<std::string> aligned(const std::vector<Cells>& rows, std::string_view sides = "");

/// With commas between thousands, and three significant digits at least: "3,105", "41.2", "0.342".
std::string figure(double value);

}  // namespace kgrade
