#include "system/csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr const char* unclosed_quote = "a quote opens here and never closes";

bool is_blank(const CsvRow& row) {
    return std::all_of(row.cells.begin(), row.cells.end(), [](const std::string& cell) { return trim(cell).empty(); });
}

struct ParsedRows {
    std::vector<CsvRow> rows;
    std::optional<std::size_t> unclosed_line;  ///< Where a quote that never closes ended the parsing.
};

class CsvParser {
public:
    CsvParser(std::string_view text, char separator) : text_(without_end_marks(text)), separator_(separator) {}

    ParsedRows parse() {
        ParsedRows parsed;
        while (position_ < text_.size()) {
            CsvRow row{.line = line_};
            do {
                const std::size_t cell_line = line_;
                if (!read_cell(row)) {
                    parsed.unclosed_line = cell_line;
                    return parsed;
                }
            } while (skip(separator_));
            skip_line_ending();
            if (!is_blank(row)) parsed.rows.push_back(std::move(row));
        }
        return parsed;
    }

private:
    bool skip(char letter) {
        if (!text_.substr(position_).starts_with(letter)) return false;
        ++position_;
        return true;
    }

    bool skip_line_ending() {
        const std::size_t length = line_ending_length(text_.substr(position_));
        if (length == 0) return false;
        position_ += length;
        ++line_;
        return true;
    }

    /// Spaces may stand before it.
    bool skip_opening_quote() {
        const std::size_t first = text_.find_first_not_of(' ', position_);
        if (first == std::string_view::npos || text_[first] != '"') return false;
        position_ = first + 1;
        return true;
    }

    /// False if the closing quote never comes.
    bool read_quoted(std::string& cell) {
        while (position_ < text_.size()) {
            if (skip('"')) {
                const bool doubled = skip('"');
                if (!doubled) return true;
                cell += '"';
            } else if (skip_line_ending()) {
                cell += '\n';
            } else {
                cell += text_[position_++];
            }
        }
        return false;
    }

    bool read_cell(CsvRow& row) {
        const std::size_t start = position_;
        std::string cell;
        if (skip_opening_quote() && !read_quoted(cell)) return false;
        const std::string cell_ends{separator_, '\r', '\n'};
        const std::size_t end = std::min(text_.find_first_of(cell_ends, position_), text_.size());
        cell += text_.substr(position_, end - position_);
        position_ = end;
        row.cells.push_back(std::move(cell));
        row.spans.push_back({start, end});
        return true;
    }

    std::string_view text_;
    char separator_;
    std::size_t position_ = 0;
    std::size_t line_ = 1;
};

void refuse_surplus_cells(const CsvTable& table) {
    const std::size_t columns = table.header.cells.size();
    for (const CsvRow& row : table.rows) {
        for (std::size_t column = columns; column < row.cells.size(); ++column) {
            if (row.cell(column).empty()) continue;
            table.fail(row, fmt::format("this row has more cells than the header's {}; put quotes around a cell that "
                                        "holds the separator",
                                        columns));
        }
    }
}

/// Semicolons and tabs too, because a spreadsheet may take either for the separator.
bool needs_quotes(std::string_view cell) { return cell.find_first_of(",;\t\"\r\n") != std::string_view::npos; }

std::string in_quotes(std::string_view cell) { return '"' + replace_all(cell, "\"", "\"\"") + '"'; }

}  // namespace

std::string CsvRow::cell(CsvColumn column) const {
    if (!column || *column >= cells.size()) return {};
    return std::string(trim(plain_spaces(cells[*column])));
}

CsvColumn CsvRow::find(std::initializer_list<std::string_view> keys) const {
    for (const std::string_view key : keys) {
        for (std::size_t column = 0; column < cells.size(); ++column) {
            if (plain_key(cells[column]) == key) return column;
        }
    }
    return std::nullopt;
}

std::vector<CsvRow> parse_csv(std::string_view text, char separator) {
    ParsedRows parsed = CsvParser(text, separator).parse();
    if (parsed.unclosed_line) throw InputError(fmt::format("line {}: {}", *parsed.unclosed_line, unclosed_quote));
    return std::move(parsed.rows);
}

CsvTable CsvTable::parse(const TextFile& source, const HeaderTest& is_header, std::string_view wanted) {
    if (is_workbook(source.text())) throw InputError(fmt::format("{} is a workbook; save it as CSV", source.name()));
    CsvTable table{.file = source.name()};
    std::optional<std::size_t> unclosed_line;
    // The separator is the one that gives the widest header: names and decimals put commas in the other rows.
    for (const char separator : {',', ';', '\t', '|'}) {
        ParsedRows parsed = CsvParser(source.text(), separator).parse();
        const auto header = std::find_if(parsed.rows.begin(), parsed.rows.end(), is_header);
        if (header == parsed.rows.end() || header->cells.size() <= table.header.cells.size()) continue;
        table.separator = separator;
        table.header = *header;
        table.rows.assign(std::make_move_iterator(header + 1), std::make_move_iterator(parsed.rows.end()));
        unclosed_line = parsed.unclosed_line;
    }
    if (table.header.cells.empty()) {
        std::string message = fmt::format("{} has no header row with {}", table.file, wanted);
        if (source.notice()) message += ". It is not UTF-8; --encoding names its encoding";
        throw InputError(message);
    }
    // Zeros would end up in every id and name.
    if (without_end_marks(source.text()).find('\0') != std::string_view::npos) {
        throw InputError(
            fmt::format("{} has zero bytes, as UTF-16 has; --encoding names its encoding, as in "
                        "--encoding utf-16le",
                        table.file));
    }
    if (unclosed_line) table.fail({.line = *unclosed_line}, unclosed_quote);
    // Two exports pasted together repeat the header.
    std::erase_if(table.rows, [&](const CsvRow& row) { return row.cells == table.header.cells; });
    refuse_surplus_cells(table);
    return table;
}

TextEdit CsvTable::edit(const TextFile& source, const CsvRow& row, std::size_t column, std::string_view value) const {
    TextEdit change;
    bool had_quotes = false;
    if (column < row.spans.size()) {
        change.span = row.spans[column];
        const std::string_view text = source.text();
        had_quotes = trim(text.substr(change.span.start, change.span.end - change.span.start)).starts_with('"');
    } else {
        const std::size_t row_end = row.spans.back().end;
        change.span = {row_end, row_end};
        change.replacement.assign(column + 1 - row.spans.size(), separator);
    }
    const std::string special{separator, '"', '\r', '\n'};
    if (had_quotes || value.find_first_of(special) != std::string_view::npos) {
        change.replacement += in_quotes(value);
    } else {
        change.replacement += value;
    }
    return change;
}

void CsvTable::fail(const CsvRow& row, std::string_view why) const {
    throw InputError(fmt::format("{}:{}: {}", file, row.line, why));
}

bool is_workbook(std::string_view bytes) {
    constexpr std::string_view xlsx_or_ods = "PK\3\4";
    constexpr std::string_view xls = "\xD0\xCF\x11\xE0";
    return bytes.starts_with(xlsx_or_ods) || bytes.starts_with(xls);
}

std::string plain_key(std::string_view text) {
    std::string key;
    for (const char letter : normalised(plain_spaces(text))) {
        if (!is_ascii(letter)) {
            key += letter;
        } else if (std::isalnum(letter) != 0) {
            key += static_cast<char>(std::tolower(letter));
        }
    }
    return key;
}

std::optional<double> parse_decimal(std::string_view text) {
    constexpr std::size_t digits_in_a_group = 3;
    text = trim(text);
    const std::size_t comma = text.find(',');
    if (comma != std::string_view::npos && text.substr(comma + 1).size() == digits_in_a_group) return std::nullopt;
    return parse_real(replace_all(text, ",", "."));
}

std::string csv_line(const std::vector<std::string>& cells) {
    std::vector<std::string> written = cells;
    for (std::string& cell : written) {
        if (needs_quotes(cell)) cell = in_quotes(cell);
    }
    return join(written, ",") + "\n";
}

std::string inert_cell(std::string_view text) {
    std::string shown = printable(text);
    const bool formula = trim(shown).find_first_of("=+-@") == 0;
    if (formula) shown.insert(0, "'");
    return shown;
}

}  // namespace kgrade
