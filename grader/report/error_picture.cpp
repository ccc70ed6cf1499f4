#include "report/error_picture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "report/image_picture.hpp"
#include "system/text.hpp"
#include "values/array.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

constexpr std::size_t picture_width = 94;
constexpr std::size_t gap_between_grids = 3;

using Lines = std::vector<std::string>;

std::size_t longest(const Lines& lines) {
    std::size_t width = 0;
    for (const std::string& line : lines) width = std::max(width, line.size());
    return width;
}

/// The last axis runs across. An empty line stands between planes.
Lines grid_of(const std::string& title, const Lines& cells, const Shape& shape) {
    const std::size_t columns = shape.back();
    const std::size_t plane = shape.size() > 2 ? columns * shape[shape.size() - 2] : cells.size();
    const std::size_t width = longest(cells) + 1;
    Lines lines{title};
    for (std::size_t i = 0; i < cells.size(); ++i) {
        if (i > 0 && i % plane == 0) lines.emplace_back();
        if (i % columns == 0) lines.emplace_back();
        lines.back() += fmt::format("{:>{}}", cells[i], width);
    }
    return lines;
}

std::string short_number(Number value) {
    constexpr int digits = 5;
    return shown_number(value + 0.0, digits);  // The sum turns -0 into 0.
}

Lines marked_values(const ErrorMap& map, const std::string& name, const Shape& shape) {
    Lines cells;
    bool any_wrong = false;
    bool any_unwritten = false;
    bool any_ignored = false;
    for (const std::vector<Mark>& row : map.marks) {
        for (const Mark mark : row) {
            if (mark == Mark::unwritten) {
                any_unwritten = true;
                cells.emplace_back("? ");
            } else if (mark == Mark::ignored) {
                any_ignored = true;
                cells.emplace_back("- ");
            } else if (mark == Mark::wrong) {
                any_wrong = true;
                cells.push_back(short_number(map.got.at(cells.size())) + "*");
            } else {
                cells.push_back(short_number(map.got.at(cells.size())) + " ");
            }
        }
    }
    Lines key;
    if (any_wrong) key.emplace_back("* wrong");
    if (any_unwritten) key.emplace_back("? unwritten");
    if (any_ignored) key.emplace_back("- does not matter");
    return grid_of(fmt::format("your {} ({})", name, join(key, ", ")), cells, shape);
}

Lines wanted_values(const ErrorMap& map) {
    Lines cells;
    for (const std::vector<Mark>& row : map.marks) {
        for (const Mark mark : row) {
            cells.push_back(mark == Mark::ignored ? "- " : short_number(map.want.at(cells.size())) + " ");
        }
    }
    return cells;
}

std::string rows_label(std::uint64_t first, std::uint64_t last, std::uint64_t rows) {
    if (rows == 1) return "";
    if (first == last) return std::to_string(first);
    return fmt::format("{}-{}", first, last);
}

std::string map_of_marks(const ErrorMap& map, const Storage& output) {
    std::string text = fmt::format("{} ({})", output.name, describe(output.shape));
    if (output.shape.size() > 2) text += ", plane after plane";
    if (map.rows_per_mark * map.columns_per_mark > 1) {
        text += fmt::format(", each mark {} x {} elements", map.rows_per_mark, map.columns_per_mark);
    }
    text += "\n" + key_to_marks(map);

    // Equal lines are drawn once, beside the rows that they stand for.
    const std::uint64_t rows = element_count(output.shape) / output.shape.back();
    std::size_t first_equal = 0;
    for (std::size_t line = 0; line < map.marks.size(); ++line) {
        if (line + 1 < map.marks.size() && map.marks[line + 1] == map.marks[line]) continue;
        const std::uint64_t last_row = std::min((line + 1) * map.rows_per_mark, rows) - 1;
        text += fmt::format("\n{:>13} ", rows_label(first_equal * map.rows_per_mark, last_row, rows));
        for (const Mark mark : map.marks[line]) text += symbol_of(mark);
        first_equal = line + 1;
    }
    return text;
}

}  // namespace

std::optional<std::string> side_by_side(const ErrorMap& map, const Storage& output) {
    if (map.got.empty()) return std::nullopt;
    // A grey image may have an axis for its one channel.
    const Shape shape = is_image(map) ? Shape{output.shape.at(0), output.shape.at(1)} : output.shape;
    Lines left = marked_values(map, output.name, shape);
    const Lines right = grid_of("expected", wanted_values(map), shape);
    if (std::max(longest(left), longest(right)) > picture_width) return std::nullopt;
    const std::size_t right_start = longest(left) + gap_between_grids;
    if (right_start + longest(right) > picture_width) return join(left, "\n") + "\n\n" + join(right, "\n");
    for (std::size_t i = 0; i < left.size(); ++i) left[i] = fmt::format("{:<{}}{}", left[i], right_start, right.at(i));
    return join(left, "\n");
}

char symbol_of(Mark mark) {
    switch (mark) {
        case Mark::partly_wrong: return 'x';
        case Mark::wrong: return 'X';
        case Mark::unwritten: return '?';
        case Mark::ignored: return '-';
        case Mark::right: break;
    }
    return '.';
}

bool has_ignored(const ErrorMap& map) {
    const auto in_row = [](const std::vector<Mark>& row) { return std::ranges::count(row, Mark::ignored) > 0; };
    return std::ranges::any_of(map.marks, in_row);
}

std::string key_to_marks(const ErrorMap& map) {
    const bool marks_stand_for_several = map.rows_per_mark * map.columns_per_mark > 1;
    const std::string key =
        fmt::format(". right   x partly wrong   X wrong   ? {}unwritten", marks_stand_for_several ? "some " : "");
    return has_ignored(map) ? key + "   - does not matter" : key;
}

std::string error_picture(const ErrorMap& map, const Storage& output) {
    if (output.shape.empty() || element_count(output.shape) == 0) return {};
    const std::optional<std::string> values = side_by_side(map, output);
    if (is_image(map)) return values ? image_text(map, output) + "\n\n" + *values : image_text(map, output);
    return values ? *values : map_of_marks(map, output);
}

}  // namespace kgrade
