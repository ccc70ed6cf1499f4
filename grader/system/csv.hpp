// CSV as spreadsheets and course systems save it, and as they read it back. Bytes that are not UTF-8 pass through.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "system/encoding.hpp"

namespace kgrade {

using CsvColumn = std::optional<std::size_t>;

struct CsvRow {
    std::size_t line = 0;            ///< Where it starts, from 1.
    std::vector<std::string> cells;  ///< Unquoted, with '\n' for any line ending, and otherwise as they were.
    std::vector<TextSpan> spans;     ///< Where each cell lies in the parsed text, with its quotes.

    /// Without the spaces around it. Empty where the column or the cell is missing.
    [[nodiscard]] std::string cell(CsvColumn column) const;
    /// The first cell that has one of these `plain_key`s. Earlier keys win.
    [[nodiscard]] CsvColumn find(std::initializer_list<std::string_view> keys) const;
};

/// The rows, less the blank ones. Throws an InputError for an unclosed quote.
std::vector<CsvRow> parse_csv(std::string_view text, char separator);

struct CsvTable {
    using HeaderTest = std::function<bool(const CsvRow&)>;

    std::string file;
    CsvRow header;
    std::vector<CsvRow> rows;
    char separator = ',';

    /// Reads any common separator. The header is the first row that `is_header` accepts, and titles above it are
    /// dropped. Throws an InputError that says what was `wanted` if there is none.
    static CsvTable parse(const TextFile& source, const HeaderTest& is_header, std::string_view wanted);

    /// The edit of `source`, from which this table was parsed, that puts `value` into one cell. A cell that had quotes
    /// keeps them, and a short row grows, which it may do only once.
    [[nodiscard]] TextEdit edit(const TextFile& source, const CsvRow& row, std::size_t column,
                                std::string_view value) const;

    /// Throws an InputError with the file and the line.
    [[noreturn]] void fail(const CsvRow& row, std::string_view why) const;
};

/// Whether a file that starts so is a spreadsheet's own: .xlsx, .ods or .xls.
bool is_workbook(std::string_view bytes);

/// Normalised, in lower case, and without spaces and punctuation: "SIS User ID" and "sis_user_id" have one key.
std::string plain_key(std::string_view text);

/// With a decimal point or a decimal comma. Empty for "1,000", which could be either.
std::optional<double> parse_decimal(std::string_view text);

/// One row with commas, and its line ending.
std::string csv_line(const std::vector<std::string>& cells);

/// Text that a spreadsheet would run as a formula gets an apostrophe in front.
std::string inert_cell(std::string_view text);

}  // namespace kgrade
