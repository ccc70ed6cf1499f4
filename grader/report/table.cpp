#include "report/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "system/unicode.hpp"

namespace kgrade {

void Table::add_row(std::vector<TableCell> cells, Ink ink) {
    columns_.resize(std::max(columns_.size(), cells.size()));
    for (std::size_t column = 0; column < cells.size(); ++column) {
        TableCell& cell = cells[column];
        cell.text = printable(cell.text);
        if (ink != Ink::plain) cell.ink = ink;
        columns_[column].least_width = std::max(columns_[column].least_width, display_width(cell.text));
    }
    rows_.push_back(std::move(cells));
}

std::string Table::padded(const TableCell& cell, std::size_t column) const {
    const std::string gap = column == 0 ? "" : "  ";
    const std::string padding(columns_[column].least_width - display_width(cell.text), ' ');
    if (columns_[column].align == Align::left) return gap + cell.text + padding;
    return gap + padding + cell.text;
}

std::vector<std::string> Table::lines() const {
    std::vector<std::string> lines;
    for (const std::vector<TableCell>& row : rows_) {
        std::string& line = lines.emplace_back();
        for (std::size_t column = 0; column < row.size(); ++column) line += padded(row[column], column);
    }
    return lines;
}

void Table::put_on(Page& page, std::size_t indent) const {
    for (std::size_t row = 0; row < rows_.size(); ++row) put_row_on(page, row, indent);
}

void Table::put_row_on(Page& page, std::size_t row, std::size_t indent) const {
    const std::vector<TableCell>& cells = rows_.at(row);
    page.put(std::string(indent, ' '));
    for (std::size_t column = 0; column < cells.size(); ++column) {
        std::string text = padded(cells[column], column);
        // Padding at the end of a line could only be cut off, and shown as "...".
        if (column + 1 == cells.size()) text.erase(text.find_last_not_of(' ') + 1);
        page.put(text, cells[column].ink);
    }
    page.end_line();
}

std::string figure(double value) {
    constexpr double least_digits = 3;
    constexpr double most_decimals = 6;
    constexpr std::size_t group = 3;
    int decimals = 0;
    if (value > 0) {
        const double digits_before_point = std::floor(std::log10(value)) + 1;
        decimals = static_cast<int>(std::clamp(least_digits - digits_before_point, 0.0, most_decimals));
    }
    std::string digits = fmt::format("{:.{}f}", value, decimals);
    const std::size_t point = std::min(digits.find('.'), digits.size());
    for (std::size_t end = point; end > group; end -= group) digits.insert(end - group, 1, ',');
    return digits;
}

}  // namespace kgrade
