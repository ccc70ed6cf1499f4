#include "analysis/output_diff.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr std::size_t line_width = 94;

/// The last axis runs across; the others, flattened, run down.
struct Layout {
    std::size_t columns;
    std::size_t rows;
    std::size_t rows_per_plane;

    explicit Layout(const Shape& shape)
        : columns(shape.back()),
          rows(element_count(shape) / columns),
          rows_per_plane(shape.size() > 2 ? shape[shape.size() - 2] : rows) {}
};

std::vector<std::string> table_of(const std::vector<std::string>& cells, const Layout& layout,
                                  const std::string& title) {
    std::size_t width = 0;
    for (const std::string& cell : cells) width = std::max(width, cell.size());
    std::vector<std::string> lines{title};
    for (std::size_t row = 0; row < layout.rows; ++row) {
        if (row > 0 && row % layout.rows_per_plane == 0) lines.emplace_back();
        std::string& line = lines.emplace_back();
        for (std::size_t column = 0; column < layout.columns; ++column)
            line += fmt::format("{:>{}}", cells[row * layout.columns + column], width + 1);
    }
    return lines;
}

std::size_t width_of(const std::vector<std::string>& lines) {
    std::size_t width = 0;
    for (const std::string& line : lines) width = std::max(width, line.size());
    return width;
}

/// Empty if it does not fit.
std::string whole_picture(const OutputDiff& marked, const Layout& layout) {
    if (layout.rows > 16 || layout.columns > 20) return {};
    const auto shown = [](double value) {
        return value == std::floor(value) && std::fabs(value) < 1e10 ? fmt::format("{:.0f}", value + 0.0)
                                                                     : fmt::format("{:.5g}", value);
    };
    std::vector<std::string> got;
    std::vector<std::string> want;
    for (std::size_t i = 0; i < marked.cells.size(); ++i) {
        got.push_back(marked.cells[i] == Cell::unwritten
                          ? "? "
                          : shown(marked.got->at(i)) + (marked.cells[i] == Cell::wrong ? "*" : " "));
        want.push_back(shown(marked.output->want[i]) + " ");
    }
    const char* key = marked.count(Cell::unwritten) == 0 ? "* wrong"
                      : marked.count(Cell::wrong) == 0   ? "? unwritten"
                                                         : "* wrong, ? unwritten";
    std::vector<std::string> left = table_of(got, layout, fmt::format("your {} ({})", marked.output->name, key));
    const std::vector<std::string> right = table_of(want, layout, "expected");
    const std::size_t column = width_of(left) + 3;
    if (std::max(width_of(left), width_of(right)) > line_width) return {};
    if (column + width_of(right) > line_width) return join(left, "\n") + "\n\n" + join(right, "\n");
    for (std::size_t i = 0; i < left.size(); ++i) left[i] = fmt::format("{:<{}}{}", left[i], column, right[i]);
    return join(left, "\n");
}

char mark_of(std::size_t cells, std::size_t wrong, std::size_t unwritten) {
    if (wrong > 0) return wrong + unwritten == cells ? 'X' : 'x';
    return unwritten > 0 ? '?' : '.';
}

std::string marks_of(const OutputDiff& marked, const Layout& layout, std::size_t top, std::size_t down,
                     std::size_t across) {
    std::string marks;
    for (std::size_t left = 0; left < layout.columns; left += across) {
        std::size_t counts[3] = {};
        for (std::size_t row = top; row < std::min(top + down, layout.rows); ++row) {
            for (std::size_t column = left; column < std::min(left + across, layout.columns); ++column) {
                ++counts[static_cast<int>(marked.cells[row * layout.columns + column])];
            }
        }
        marks += mark_of(counts[0] + counts[1] + counts[2], counts[1], counts[2]);
    }
    return marks;
}

std::string compact_picture(const OutputDiff& marked, const Layout& layout) {
    const std::size_t across = (layout.columns + 79) / 80;
    const std::size_t down = (layout.rows + 19) / 20;
    const Shape& shape = marked.output->shape;
    std::string text = fmt::format("{} ({}){}{}\n. right   x partly wrong   X wrong   ? unwritten", marked.output->name,
                                   describe(shape), shape.size() > 2 ? ", plane after plane" : "",
                                   across * down == 1 ? "" : fmt::format(", each mark {} x {} elements", down, across));
    // Equal lines are drawn once, beside the rows that they stand for.
    std::string previous;
    std::size_t first = 0;
    for (std::size_t top = 0; top < layout.rows + down; top += down) {
        const std::string marks = top < layout.rows ? marks_of(marked, layout, top, down, across) : "";
        if (top > 0 && marks != previous) {
            const std::size_t last = std::min(top, layout.rows) - 1;
            text += fmt::format("\n{:>13} {}",
                                layout.rows == 1 ? ""
                                : first == last  ? std::to_string(first)
                                                 : fmt::format("{}-{}", first, last),
                                previous);
            first = top;
        }
        previous = marks;
    }
    return text;
}

}  // namespace

OutputDiff::OutputDiff(const Trial& of, const Expectation& expected, const Array& values)
    : trial(&of), output(&expected), got(&values) {
    for (std::size_t i = 0; i < expected.want.size(); ++i) {
        const bool poisoned =
            std::memcmp(&values.bytes[i * size_of(values.type)], &poison_word, sizeof poison_word) == 0;
        cells.push_back(within(expected.bound, values.at(i), expected.want[i], expected.scale[i]) ? Cell::right
                        : poisoned                                                                ? Cell::unwritten
                                                                                                  : Cell::wrong);
    }
}

std::size_t OutputDiff::count(Cell kind) const {
    return static_cast<std::size_t>(std::count(cells.begin(), cells.end(), kind));
}

std::string error_map(const OutputDiff& marked) {
    if (marked.cells.size() == 1) return {};  // The message has said it all.
    const Layout layout(marked.output->shape);
    const std::string whole = whole_picture(marked, layout);
    return whole.empty() ? compact_picture(marked, layout) : whole;
}

Shape position_of(std::uint64_t index, const Shape& shape) {
    Shape position(shape.size());
    for (std::size_t axis = shape.size(); axis-- > 0; index /= shape[axis])
        position[axis] = static_cast<std::int64_t>(index % shape[axis]);
    return position;
}

}  // namespace kgrade
