// The one way to line up columns for a terminal.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "system/page.hpp"

namespace kgrade {

enum class Align { left, right };

struct Column {
    Align align = Align::right;
    std::size_t least_width = 0;
};

struct TableCell {
    TableCell(std::string shown, Ink colour = Ink::plain) : text(std::move(shown)), ink(colour) {}
    TableCell(const char* shown, Ink colour = Ink::plain) : text(shown), ink(colour) {}

    std::string text;
    Ink ink;
};

/// Each column is as wide as its widest cell, and they stand two spaces apart.
class Table {
public:
    /// Any columns past these keep to the right.
    explicit Table(std::vector<Column> columns = {}) : columns_(std::move(columns)) {}

    /// An ink other than `plain` is for the whole row.
    void add_row(std::vector<TableCell> cells, Ink ink = Ink::plain);

    /// One for each row, with no colour and never cut.
    [[nodiscard]] std::vector<std::string> lines() const;
    void put_on(Page& page, std::size_t indent) const;
    /// For a caller that has something to put between the rows.
    void put_row_on(Page& page, std::size_t row, std::size_t indent) const;

private:
    [[nodiscard]] std::string padded(const TableCell& cell, std::size_t column) const;

    std::vector<Column> columns_;
    std::vector<std::vector<TableCell>> rows_;
};

/// A time, a rate or a count, none of which is negative. With commas between thousands, and three significant digits at
/// least: "3,105", "41.2", "0.342".
std::string figure(double value);

}  // namespace kgrade
