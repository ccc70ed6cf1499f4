#include "dataset/libwb_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <optional>

#include "system/error.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

Number number_in(std::string_view word, std::size_t line_number) {
    const std::optional<Number> value = parse_number(word);
    if (value) return *value;
    constexpr std::size_t most_columns_shown = 40;
    const std::string shown = printable(fitting_start(word, most_columns_shown));
    std::string message = fmt::format("line {}: '{}' is not a finite number", line_number, shown);
    if (contains(word, ",")) {
        message += "; libwb's format has decimal points, and spaces between values, so name a file with commas *.csv";
    }
    throw InputError(message);
}

std::vector<Number> numbers_on(std::string_view line, std::size_t line_number, WrittenDigits& digits) {
    constexpr std::string_view blanks = " \t\f\v";
    std::vector<Number> numbers;
    std::size_t start = line.find_first_not_of(blanks);
    while (start != std::string_view::npos) {
        const std::size_t end = line.find_first_of(blanks, start);
        const std::string_view word = line.substr(start, end - start);
        numbers.push_back(number_in(word, line_number));
        digits.note(word);
        start = line.find_first_not_of(blanks, end);
    }
    return numbers;
}

bool is_extent(Number value) { return value >= 0 && value <= INT_MAX && value == std::floor(value); }

Shape shape_from_header(const std::vector<Number>& numbers, std::size_t line_number) {
    if (numbers.size() > 2 || !std::all_of(numbers.begin(), numbers.end(), is_extent)) {
        throw InputError(
            fmt::format("line {}: the first line must give the sizes, as 'rows' or 'rows cols'", line_number));
    }
    return {numbers.begin(), numbers.end()};
}

/// A line may hold one value, or any number of complete rows.
bool breaks_a_row(const Shape& shape, std::size_t values_on_line) {
    return shape.size() == 2 && shape[1] > 0 && values_on_line > 1 && values_on_line % shape[1] != 0;
}

std::string wrong_count_message(const Shape& shape, std::size_t count) {
    const char* const fault = count < element_count(shape) ? "short" : "long";
    std::string promised = counted(element_count(shape), "value");
    if (shape.size() == 2) promised = describe(shape) + " = " + promised;
    return fmt::format("it is too {}: the first line promises {}, but it holds {}", fault, promised, count);
}

}  // namespace

Array parse_libwb(std::string_view text) {
    WrittenDigits digits;
    return parse_libwb(text, digits);
}

Array parse_libwb(std::string_view text, WrittenDigits& digits) {
    const std::string plain = plain_spaces(text);
    Shape shape;
    std::vector<Number> values;
    std::optional<std::string> uneven_row;
    std::size_t line_number = 0;
    for (const std::string_view line : split(plain, '\n')) {
        ++line_number;
        const std::vector<Number> numbers = numbers_on(line, line_number, digits);
        if (numbers.empty()) continue;
        if (shape.empty()) {
            shape = shape_from_header(numbers, line_number);
            digits = {};
            continue;
        }
        if (!uneven_row && breaks_a_row(shape, numbers.size())) {
            uneven_row = fmt::format("line {} has {}", line_number, counted(numbers.size(), "value"));
        }
        values.insert(values.end(), numbers.begin(), numbers.end());
    }

    if (shape.empty()) throw InputError("it is empty");
    if (values.size() != element_count(shape)) {
        std::string message = wrong_count_message(shape, values.size());
        if (uneven_row) message += "; " + *uneven_row;
        throw InputError(message);
    }
    // Sizes in the wrong order would keep the count, and scramble the matrix.
    if (uneven_row) throw InputError(fmt::format("{}, but the first line promises rows of {}", *uneven_row, shape[1]));
    return Array::holding(shape, values);
}

std::string libwb_text(const Array& array) {
    const Shape& shape = array.shape;
    if (shape.size() == 1) return libwb_vector_text(array);
    return fmt::format("{} {}\n", shape.at(0), shape.at(1)) + lines_of_numbers(array, shape[1], ' ');
}

std::string libwb_vector_text(const Array& array, const Shape& leading_extents) {
    std::string text = fmt::format("{}\n", leading_extents.size() + array.count());
    for (const std::int64_t extent : leading_extents) text += fmt::format("{}\n", extent);
    return text + lines_of_numbers(array, 1, ' ');
}

}  // namespace kgrade
