#include "analysis/output_diff.hpp"

#include <algorithm>

#include "system/arithmetic.hpp"

namespace kgrade {
namespace {

constexpr std::size_t most_mark_rows = 20;
constexpr std::size_t most_mark_columns = 80;
constexpr std::size_t most_printed_rows = 16;
constexpr std::size_t most_printed_columns = 20;

/// Of the tile whose first element is at row `top` and column `left`.
Mark mark_of(const OutputDiff& diff, const ErrorMap& map, std::size_t top, std::size_t left) {
    const std::size_t columns = diff.output->shape.back();
    const std::size_t rows = diff.cells.size() / columns;
    bool any_right = false;
    bool any_wrong = false;
    bool any_unwritten = false;
    for (std::size_t row = top; row < std::min(top + map.rows_per_mark, rows); ++row) {
        for (std::size_t column = left; column < std::min(left + map.columns_per_mark, columns); ++column) {
            const Cell cell = diff.cells[row * columns + column];
            if (cell == Cell::right) any_right = true;
            if (cell == Cell::wrong) any_wrong = true;
            if (cell == Cell::unwritten) any_unwritten = true;
        }
    }
    if (any_wrong) return any_right ? Mark::partly_wrong : Mark::wrong;
    return any_unwritten ? Mark::unwritten : Mark::right;
}

}  // namespace

OutputDiff::OutputDiff(const Trial& of, const Expectation& expected, const Array& values)
    : trial(&of), output(&expected), got(&values) {
    for (std::size_t i = 0; i < expected.want.size(); ++i) {
        if (within(expected.bound, values.at(i), expected.want[i], expected.scale_at(i))) {
            cells.push_back(Cell::right);
        } else {
            cells.push_back(values.is_unwritten(i) ? Cell::unwritten : Cell::wrong);
        }
    }
}

std::size_t OutputDiff::count(Cell kind) const {
    return static_cast<std::size_t>(std::count(cells.begin(), cells.end(), kind));
}

std::optional<OutputDiff> diff_of(const Outcome& outcome, const std::string& output) {
    const auto got = outcome.got.find(output);
    if (got == outcome.got.end()) return std::nullopt;
    for (const Expectation& expected : outcome.trial->outputs) {
        if (expected.name == output) return OutputDiff(*outcome.trial, expected, got->second);
    }
    return std::nullopt;
}

std::optional<ErrorMap> error_map(const OutputDiff& diff) {
    if (diff.cells.size() == 1) return std::nullopt;
    const std::size_t columns = diff.output->shape.back();
    const std::size_t rows = diff.cells.size() / columns;
    ErrorMap map{.rows_per_mark = divide_up(rows, most_mark_rows),
                 .columns_per_mark = divide_up(columns, most_mark_columns)};
    for (std::size_t top = 0; top < rows; top += map.rows_per_mark) {
        std::vector<Mark>& marks = map.marks.emplace_back();
        for (std::size_t left = 0; left < columns; left += map.columns_per_mark)
            marks.push_back(mark_of(diff, map, top, left));
    }
    if (rows <= most_printed_rows && columns <= most_printed_columns) {
        map.got = diff.got->numbers();
        map.want = diff.output->want;
    }
    return map;
}

Shape position_of(std::uint64_t index, const Shape& shape) {
    Shape position(shape.size());
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        position[axis] = static_cast<std::int64_t>(index % shape[axis]);
        index /= shape[axis];
    }
    return position;
}

}  // namespace kgrade
