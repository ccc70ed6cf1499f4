#include "dataset/libwb_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/text.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

void append_numbers(std::string_view line, std::size_t line_number, std::vector<double>& values) {
    // The last is the mark that DOS editors put at a file's end.
    constexpr std::string_view blanks = " \t\f\v\x1a";
    for (std::size_t at = 0; (at = line.find_first_not_of(blanks)) != std::string_view::npos;) {
        const std::string_view word = line.substr(at, line.find_first_of(blanks, at) - at);
        const auto value = parse_number(word);
        if (!value) {
            throw InputError(fmt::format(
                "line {}: '{}' is not a finite number{}", line_number, word.substr(0, 40),
                contains(word, ",")
                    ? "; libwb's format has decimal points, and spaces between values, so name a file with commas *.csv"
                    : ""));
        }
        values.push_back(*value);
        line.remove_prefix(at + word.size());
    }
}

Shape read_header(const std::vector<double>& values, std::size_t line_number) {
    const auto is_extent = [](double value) { return value >= 1 && value <= INT_MAX && value == std::floor(value); };
    if (values.size() > 2 || !std::all_of(values.begin(), values.end(), is_extent)) {
        throw InputError(
            fmt::format("line {}: the first line must give the sizes, as 'rows' or 'rows cols'", line_number));
    }
    return {values.begin(), values.end()};
}

}  // namespace

Array parse_libwb_text(std::string_view bytes) {
    const std::string text = plain_spaces(decode_text(bytes));
    Shape shape;
    std::vector<double> values;
    std::string uneven_row;
    std::size_t line_number = 0;
    for (const std::string_view line : split(text, '\n')) {
        const std::size_t before = values.size();
        append_numbers(line, ++line_number, values);
        const std::size_t added = values.size() - before;
        if (added == 0) continue;
        if (shape.empty()) {
            shape = read_header(values, line_number);
            values.clear();
        } else if (shape.size() == 2 && added > 1 && added % shape[1] != 0 && uneven_row.empty()) {
            uneven_row = fmt::format("line {} has {}", line_number, counted(added, "value"));
        }
    }
    if (shape.empty()) throw InputError("it is empty");
    if (values.size() != element_count(shape)) {
        throw InputError(fmt::format(
            "it is too {}: the first line promises {}{}, but it holds {}{}",
            values.size() < element_count(shape) ? "short" : "long", shape.size() == 2 ? describe(shape) + " = " : "",
            counted(element_count(shape), "value"), values.size(), uneven_row.empty() ? "" : "; " + uneven_row));
    }
    // Sizes in the wrong order would keep the count, and scramble the matrix.
    if (!uneven_row.empty())
        throw InputError(fmt::format("{}, but the first line promises rows of {}", uneven_row, shape[1]));
    return Array::from_values(ElementType::float64, shape, values);
}

std::string libwb_text(const Array& array) {
    const Shape& shape = array.shape;
    if (shape.size() == 1) return fmt::format("{}\n", shape[0]) + lines_of_numbers(array, 1, ' ');
    return fmt::format("{} {}\n", shape.at(0), shape.at(1)) + lines_of_numbers(array, shape[1], ' ');
}

}  // namespace kgrade
