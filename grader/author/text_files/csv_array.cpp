#include "author/text_files/csv_array.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "system/csv.hpp"
#include "system/error.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

using Rows = std::vector<CsvRow>;

constexpr std::string_view digits = "0123456789";

std::string shown_start(std::string_view text) {
    constexpr std::size_t most_columns = 40;
    return printable(fitting_start(text, most_columns));
}

// Cutting the text into cells.

bool has_digit(std::string_view text) { return text.find_first_of(digits) != std::string_view::npos; }

/// By the last line with a number, since titles may hold any punctuation.
char separator_of(std::string_view text) {
    const std::vector<std::string_view> lines = split(text, '\n');
    const auto last = std::find_if(lines.rbegin(), lines.rend(), has_digit);
    if (last == lines.rend()) throw InputError("it holds no numbers");

    // A comma may be a decimal mark, and a space may be padding, so they come last.
    for (const char separator : {';', '\t', '|', ',', ' '}) {
        if (trim(*last).find(separator) != std::string_view::npos) return separator;
    }
    return ',';
}

/// Any run of spaces and tabs is one separator.
Rows rows_of_words(const std::string& text) {
    Rows rows = parse_csv(text, '\t');
    for (CsvRow& row : rows) {
        const std::string line = join(row.cells, " ");
        row.cells.clear();
        for (const std::string_view word : split(line, ' ')) {
            if (!word.empty()) row.cells.emplace_back(word);
        }
    }
    return rows;
}

/// With no spaces around the cells, and no empty cells at a row's end.
Rows trimmed_rows(const std::string& text, char separator) {
    Rows rows = separator == ' ' ? rows_of_words(text) : parse_csv(text, separator);
    for (CsvRow& row : rows) {
        for (std::string& cell : row.cells) cell = std::string(trim(cell));
        while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    }
    return rows;
}

// Finding the numbers among titles, headings and labels.

/// Such as "#DIV/0!" and "#NAME?".
bool is_spreadsheet_error(const std::string& cell) {
    return cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?'));
}

/// Such as "(2.25)" and "$1.50", but not "(1)" or "#2", which could head a column.
bool is_decorated_decimal(const std::string& cell) {
    const std::string key = plain_key(cell);
    return contains(cell, ".") && has_digit(key) && std::all_of(key.begin(), key.end(), is_decimal_digit);
}

/// Damaged numbers count too, or a first row of them would vanish as a heading.
bool is_meant_as_number(const std::string& cell) {
    constexpr std::string_view typeset_minus = "\u2212";
    if (cell.empty()) return false;
    if (contains("0123456789+-.,", cell.substr(0, 1)) || cell.starts_with(typeset_minus)) return true;
    if (is_spreadsheet_error(cell) || is_decorated_decimal(cell)) return true;
    const std::string key = plain_key(cell);
    return key == "nan" || key == "inf" || key == "na";
}

bool has_numbers(const CsvRow& row) { return std::any_of(row.cells.begin(), row.cells.end(), is_meant_as_number); }

bool starts_with_empty_cell(const CsvRow& row) { return row.cells.size() > 1 && row.cells[0].empty(); }

/// 0, 1, 2 and so on: how pandas heads columns that have no names.
bool counts_up(const CsvRow& row, std::size_t first_column) {
    for (std::size_t column = first_column; column < row.cells.size(); ++column) {
        if (row.cells[column] != std::to_string(column - first_column)) return false;
    }
    return true;
}

/// ",0,1,2" above a row that starts with its label.
bool is_pandas_heading(const CsvRow& row, const CsvRow& next) {
    return starts_with_empty_cell(row) && counts_up(row, 1) && !starts_with_empty_cell(next);
}

/// The rows above the values.
std::size_t count_headings(const Rows& rows) {
    const auto first = std::find_if(rows.begin(), rows.end(), has_numbers);
    if (first == rows.end()) throw InputError("it holds no row of numbers");

    const auto count = static_cast<std::size_t>(first - rows.begin());
    if (count + 1 < rows.size() && is_pandas_heading(rows[count], rows[count + 1])) return count + 1;
    return count;
}

void drop_first_column(Rows& rows) {
    for (CsvRow& row : rows) {
        if (!row.cells.empty()) row.cells.erase(row.cells.begin());
    }
}

void drop_headings_and_labels(Rows& rows, std::vector<std::string>& remarks) {
    const std::size_t headings = count_headings(rows);
    if (headings == 0) return;

    const CsvRow& heading = rows[headings - 1];
    const CsvRow& first_values = rows[headings];
    const bool labelled = starts_with_empty_cell(heading) && heading.cells.size() == first_values.cells.size();
    remarks.push_back(fmt::format("the numbers start on line {}, under the heading '{}'", first_values.line,
                                  shown_start(join(heading.cells, ", "))));
    // A title has one cell. A heading of another width may have lost a column, or stand above row labels.
    if (heading.cells.size() > 1 && heading.cells.size() != first_values.cells.size()) {
        remarks.push_back(fmt::format("the heading on line {} has {} columns, but the numbers have {}", heading.line,
                                      heading.cells.size(), first_values.cells.size()));
    }
    rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(headings));
    if (labelled) {
        remarks.emplace_back("the first column has no heading, so it is taken to label the rows");
        drop_first_column(rows);
    }
}

void drop_left_margin(Rows& rows) {
    while (std::all_of(rows.begin(), rows.end(), starts_with_empty_cell)) drop_first_column(rows);
}

// Reading the numbers.

enum class DecimalMark { point, comma };

/// As in "1,234" and "-12,500", but not in "0,125", "1,5" or "1234,567".
bool comma_could_mark_thousands(const std::string& cell) {
    constexpr std::size_t group = 3;
    const std::size_t comma = cell.find(',');
    const std::size_t start = std::min(cell.find_first_of(digits), comma);
    const std::size_t before = comma - start;
    const std::size_t after = cell.size() - comma - 1;
    return before <= group && after == group && cell[start] != '0';
}

DecimalMark decimal_mark_of(const Rows& rows) {
    bool comma_marks_decimals = false;
    std::optional<std::string> first_comma;
    for (const CsvRow& row : rows) {
        for (const std::string& cell : row.cells) {
            if (contains(cell, ".")) return DecimalMark::point;
            if (!contains(cell, ",")) continue;
            if (!comma_could_mark_thousands(cell)) comma_marks_decimals = true;
            if (!first_comma) first_comma = fmt::format("line {}: the comma in '{}'", row.line, cell);
        }
    }
    if (comma_marks_decimals) return DecimalMark::comma;
    if (!first_comma) return DecimalMark::point;
    throw InputError(*first_comma +
                     " could mark decimals or thousands; save the file with decimal points and no grouping");
}

Number value_in(const CsvRow& row, std::size_t column, DecimalMark mark, WrittenDigits& written) {
    const std::string& cell = row.cells[column];
    const std::string number = mark == DecimalMark::comma ? replace_all(cell, ",", ".") : cell;
    if (const std::optional<Number> value = parse_number(number)) {
        written.note(number);
        return *value;
    }

    const std::string place = fmt::format("line {}, column {}", row.line, column + 1);
    if (cell.empty()) throw InputError(place + ": the cell is empty");
    std::string message = fmt::format("{}: '{}' is not a plain, finite number", place, shown_start(cell));
    if (mark == DecimalMark::point && contains(cell, ","))
        message += "; the file has both points and commas in its numbers, so save it with no thousands separators";
    throw InputError(message);
}

Array matrix_of(const Rows& rows, WrittenDigits& written) {
    const DecimalMark mark = decimal_mark_of(rows);
    const CsvRow& first = rows.front();
    std::vector<Number> values;
    for (const CsvRow& row : rows) {
        for (std::size_t column = 0; column < row.cells.size(); ++column)
            values.push_back(value_in(row, column, mark, written));
        if (row.cells.size() != first.cells.size()) {
            throw InputError(fmt::format("line {} has {}, but line {} has {}", row.line,
                                         counted(row.cells.size(), "value"), first.line, first.cells.size()));
        }
    }
    const Shape shape{static_cast<std::int64_t>(rows.size()), static_cast<std::int64_t>(first.cells.size())};
    return Array::holding(shape, values);
}

// What may have been meant otherwise.

/// "0,1" is too likely to be values.
bool could_be_heading(const CsvRow& row) { return row.cells.size() > 2 && counts_up(row, 0); }

/// "12,5" is two whole numbers, or twelve and a half. "1,5E-03" has two readings as well.
bool could_be_one_number(const CsvRow& row) {
    if (row.cells.size() != 2) return false;
    return parse_real(join(row.cells, ".")).has_value();
}

}  // namespace

CsvArray parse_csv_array(std::string_view decoded) {
    const std::string text = plain_spaces(decoded);
    const char separator = separator_of(text);
    Rows rows = trimmed_rows(text, separator);
    CsvArray table;
    drop_headings_and_labels(rows, table.remarks);
    drop_left_margin(rows);
    table.array = matrix_of(rows, table.digits);

    if (rows.size() > 1 && could_be_heading(rows.front())) {
        table.remarks.push_back(
            fmt::format("line {} counts 0, 1, 2 as a heading would, but is read as values", rows.front().line));
    }
    table.ambiguous = separator == ',' && std::all_of(rows.begin(), rows.end(), could_be_one_number);
    return table;
}

}  // namespace kgrade
