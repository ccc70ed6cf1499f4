#include "report/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "system/encoding.hpp"
#include "system/page.hpp"

namespace kgrade {

std::vector<std::string> aligned(const std::vector<Cells>& rows, std::string_view sides) {
    std::vector<std::size_t> widths;
    for (const Cells& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], display_width(printable(row[i])));
    }
    std::vector<std::string> lines;
    for (const Cells& row : rows) {
        std::string& line = lines.emplace_back();
        for (std::size_t i = 0; i < row.size(); ++i) {
            const std::string cell = printable(row[i]);
            const std::string padding(widths[i] - display_width(cell), ' ');
            line += (i == 0 ? "" : "  ") + (i < sides.size() && sides[i] == '<' ? cell + padding : padding + cell);
        }
    }
    return lines;
}

std::string figure(double value) {
    const int decimals = value > 0 ? std::clamp(2 - static_cast<int>(std::floor(std::log10(value))), 0, 6) : 0;
    std::string digits = fmt::format("{:.{}f}", value, decimals);
    for (std::size_t at = std::min(digits.find('.'), digits.size()); at > 3; at -= 3) digits.insert(at - 3, ",");
    return digits;
}

}  // namespace kgrade
