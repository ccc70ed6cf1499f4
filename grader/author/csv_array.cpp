#include "author/csv_array.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "system/csv.hpp"
#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/text.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

bool has_digit(std::string_view text) { return text.find_first_of("0123456789") != std::string_view::npos; }

/// By the last line with a number, since titles may hold any punctuation.
char separator_of(std::string_view text) {
    const std::vector<std::string_view> lines = split(text, '\n');
    const auto last = std::find_if(lines.rbegin(), lines.rend(), has_digit);
    if (last == lines.rend()) throw InputError("it holds no numbers");
    for (const char separator : {';', '\t', '|', ',', ' '}) {
        if (trim(*last).find(separator) != std::string_view::npos) return separator;
    }
    return ',';
}

std::vector<CsvRow> tidy_rows(const std::string& text, char separator) {
    std::vector<CsvRow> rows = parse_csv(text, separator == ' ' ? '\t' : separator);
    for (CsvRow& row : rows) {
        if (separator == ' ') {
            const std::string line = join(row.cells, " ");
            const std::vector<std::string_view> words = split(line, ' ');
            row.cells.assign(words.begin(), words.end());
            std::erase(row.cells, "");
        }
        for (std::string& cell : row.cells) cell = std::string(trim(cell));
        while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    }
    return rows;
}

/// A damaged number is no word, or a first row of them would vanish as a heading.
bool is_word(const std::string& cell) {
    const std::string key = plain_key(cell);
    return !contains("0123456789+-.,", cell.substr(0, 1)) && !parse_number(cell) && key != "nan" && key != "inf" &&
           key != "na" && !(cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?')));
}

bool is_heading(const CsvRow& row) {
    return std::all_of(row.cells.begin(), row.cells.end(),
                       [](const std::string& cell) { return cell.empty() || is_word(cell); });
}

/// 0, 1, 2 and so on: how pandas heads columns that have no names.
bool counts_up(const CsvRow& row, std::size_t from) {
    for (std::size_t i = from; i < row.cells.size(); ++i) {
        if (row.cells[i] != std::to_string(i - from)) return false;
    }
    return true;
}

void drop_headings(std::vector<CsvRow>& rows, std::vector<std::string>& remarks) {
    const auto labels_rows = [](const CsvRow& row) { return row.cells.size() > 1 && row.cells[0].empty(); };
    auto first = std::find_if_not(rows.begin(), rows.end(), is_heading);
    if (first != rows.end() && first + 1 != rows.end() && labels_rows(*first) && counts_up(*first, 1) &&
        !labels_rows(first[1]))
        ++first;
    if (first == rows.end()) throw InputError("it holds no row of numbers");
    const bool labelled =
        first != rows.begin() && labels_rows(first[-1]) && first[-1].cells.size() == first->cells.size();
    if (first != rows.begin())
        remarks.push_back(fmt::format("the numbers start on line {}, under a heading", first->line));
    if (labelled) remarks.emplace_back("the first column has no heading, so it is taken to label the rows");
    rows.erase(rows.begin(), first);
    for (bool drop = labelled; drop || std::all_of(rows.begin(), rows.end(), labels_rows); drop = false) {
        for (CsvRow& row : rows) row.cells.erase(row.cells.begin());
    }
}

/// Whether commas within the cells are decimal marks.
bool has_decimal_commas(const std::vector<CsvRow>& rows) {
    bool certain = false;
    std::string doubt;
    for (const CsvRow& row : rows) {
        for (const std::string& cell : row.cells) {
            if (contains(cell, ".")) return false;
            if (!contains(cell, ",")) continue;
            const std::size_t start = std::min(cell.find_first_of("0123456789"), cell.find(','));
            const bool could_group =
                cell.size() - cell.find(',') == 4 && cell.find(',') - start <= 3 && cell[start] != '0';
            certain |= !could_group;
            if (doubt.empty()) doubt = fmt::format("line {}: the comma in '{}'", row.line, cell);
        }
    }
    if (!certain && !doubt.empty())
        throw InputError(doubt +
                         " could mark decimals or thousands; save the file with decimal points and no grouping");
    return certain;
}

bool could_be_one_column(const std::vector<CsvRow>& rows) {
    return std::all_of(rows.begin(), rows.end(), [](const CsvRow& row) {
        return row.cells.size() == 2 && parse_integer(row.cells[0]) &&
               row.cells[1].find_first_not_of("0123456789") == std::string::npos;
    });
}

}  // namespace

CsvArray parse_csv_array(std::string_view bytes) {
    if (bytes.starts_with("PK\3\4")) throw InputError("it is a workbook; save it as CSV");
    const std::string text = replace_all(plain_spaces(decode_text(bytes)), "\x1a", "");
    const char separator = separator_of(text);
    std::vector<CsvRow> rows = tidy_rows(text, separator);
    CsvArray table;
    drop_headings(rows, table.remarks);
    const bool commas = has_decimal_commas(rows);
    const std::size_t columns = rows[0].cells.size();
    std::vector<double> values;
    for (const CsvRow& row : rows) {
        for (const std::string& cell : row.cells) {
            const auto value = parse_number(commas ? replace_all(cell, ",", ".") : cell);
            if (!value) {
                throw InputError(
                    fmt::format("line {}, column {}: {}", row.line, &cell - row.cells.data() + 1,
                                cell.empty() ? "the cell is empty"
                                             : fmt::format("'{}' is not a plain, finite number", cell.substr(0, 40))));
            }
            values.push_back(*value);
        }
        if (row.cells.size() != columns) {
            throw InputError(fmt::format("line {} has {}, but line {} has {}", row.line,
                                         counted(row.cells.size(), "value"), rows[0].line, columns));
        }
    }
    if (columns > 2 && rows.size() > 1 && counts_up(rows[0], 0))
        table.remarks.push_back(
            fmt::format("line {} counts 0, 1, 2 as a heading would, but is read as values", rows[0].line));
    table.ambiguous = separator == ',' && could_be_one_column(rows);
    table.array = Array::from_values(
        ElementType::float64, {static_cast<std::int64_t>(rows.size()), static_cast<std::int64_t>(columns)}, values);
    return table;
}

}  // namespace kgrade
