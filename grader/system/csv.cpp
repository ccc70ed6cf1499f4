#include "system/csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

struct Reading {
    std::vector<CsvRow> rows;
    std::size_t unclosed_line = 0;
};

/// Takes a quoted part off the front of `text`. False if it never ends.
bool take_quoted(std::string_view& text, std::string& cell) {
    while (text.starts_with('"')) {
        const std::size_t end = text.find('"', 1);
        if (end == std::string_view::npos) return false;
        cell += text.substr(1, end - 1);
        text.remove_prefix(end + 1);
        if (text.starts_with('"')) cell += '"';
    }
    return true;
}

Reading read_rows(std::string_view text, char separator) {
    const std::string ends{separator, '\n'};
    Reading reading;
    std::size_t line = 1;
    while (!text.empty()) {
        CsvRow row{line};
        for (bool more = true; more;) {
            std::string& cell = row.cells.emplace_back();
            const std::size_t start = text.find_first_not_of(' ');
            if (start != std::string_view::npos && text[start] == '"') text.remove_prefix(start);
            if (!take_quoted(text, cell)) return {std::move(reading.rows), line};
            line += std::count(cell.begin(), cell.end(), '\n');
            const std::size_t end = std::min(text.find_first_of(ends), text.size());
            cell += text.substr(0, end);
            more = end < text.size() && text[end] == separator;
            text.remove_prefix(std::min(end + 1, text.size()));
        }
        ++line;
        const auto filled = [](const std::string& cell) { return !trim(cell).empty(); };
        if (std::any_of(row.cells.begin(), row.cells.end(), filled)) reading.rows.push_back(std::move(row));
    }
    return reading;
}

constexpr const char* unclosed_quote = "a quote opens here and never closes";

}  // namespace

std::string CsvRow::cell(CsvColumn column) const {
    return column && *column < cells.size() ? std::string(trim(plain_spaces(cells[*column]))) : std::string();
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
    Reading reading = read_rows(text, separator);
    if (reading.unclosed_line != 0) throw InputError(fmt::format("line {}: {}", reading.unclosed_line, unclosed_quote));
    return std::move(reading.rows);
}

CsvTable CsvTable::parse(std::string_view bytes, std::string file, const std::function<bool(const CsvRow&)>& is_header,
                         std::string_view wanted) {
    if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xD0\xCF\x11\xE0"))
        throw InputError(fmt::format("{} is a workbook; save it as CSV", file));
    const std::string text = decode_text(bytes);
    CsvTable table{std::move(file)};
    std::size_t unclosed_line = 0;
    // The header decides the separator: names and decimals put commas in the other rows.
    for (const char separator : {',', ';', '\t', '|'}) {
        Reading reading = read_rows(text, separator);
        const auto header = std::find_if(reading.rows.begin(), reading.rows.end(), is_header);
        if (header == reading.rows.end() || header->cells.size() <= table.header.cells.size()) continue;
        table.header = *header;
        table.rows.assign(std::make_move_iterator(header + 1), std::make_move_iterator(reading.rows.end()));
        unclosed_line = reading.unclosed_line;
    }
    if (table.header.cells.empty()) throw InputError(fmt::format("{} has no header row with {}", table.file, wanted));
    if (unclosed_line != 0) table.fail({unclosed_line}, unclosed_quote);
    // Two exports pasted together repeat the header.
    std::erase_if(table.rows, [&](const CsvRow& row) { return row.cells == table.header.cells; });
    for (const CsvRow& row : table.rows) {
        for (std::size_t column = table.header.cells.size(); column < row.cells.size(); ++column) {
            if (row.cell(column).empty()) continue;
            table.fail(row, fmt::format("this row has more cells than the header's {}; put quotes around a cell that "
                                        "holds the separator",
                                        table.header.cells.size()));
        }
    }
    return table;
}

void CsvTable::fail(const CsvRow& row, std::string_view why) const {
    throw InputError(fmt::format("{}:{}: {}", file, row.line, why));
}

std::string plain_key(std::string_view text) {
    std::string key;
    for (const char letter : plain_spaces(std::string(text))) {
        const auto byte = static_cast<unsigned char>(letter);
        if (byte >= 0x80 || std::isalnum(byte) != 0)
            key += byte < 0x80 ? static_cast<char>(std::tolower(byte)) : letter;
    }
    return key;
}

std::optional<double> parse_decimal(std::string_view text) {
    text = trim(text);
    if (text.starts_with('+')) text.remove_prefix(1);
    const std::size_t comma = text.find(',');
    if (comma != std::string_view::npos && text.size() - comma == 4) return std::nullopt;
    const std::string digits = replace_all(text, ",", ".");
    double value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc() || end != digits.data() + digits.size() || !std::isfinite(value)) return std::nullopt;
    return value;
}

std::string csv_line(const std::vector<std::string>& cells) {
    std::vector<std::string> quoted;
    quoted.reserve(cells.size());
    for (const std::string& cell : cells) {
        // Semicolons and tabs too, because a spreadsheet may take either for the separator.
        const bool plain = cell.find_first_of(",;\t\"\r\n") == std::string::npos;
        quoted.push_back(plain ? cell : '"' + replace_all(cell, "\"", "\"\"") + '"');
    }
    return join(quoted, ",") + "\n";
}

std::string inert_cell(std::string_view text) {
    const std::string shown = printable(text);
    const std::string_view start = trim(shown).substr(0, 1);
    return !start.empty() && contains("=+-@", start) ? "'" + shown : shown;
}

}  // namespace kgrade
