#include <fmt/core.h>

#include <algorithm>

#include "classroom/export/exports.hpp"
#include "classroom/export/remarks.hpp"
#include "classroom/export/sheet.hpp"
#include "classroom/folder/class_text.hpp"
#include "classroom/folder/lower_case.hpp"
#include "classroom/intake/roster_table.hpp"
#include "classroom/words/words.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

bool is_canvas_header(const CsvRow& row) { return row.find({"id"}) && row.find({"student", "lastname"}); }

/// Canvas calls an assignment's column "Title (id)". Empty for any other.
std::string assignment_title(std::string_view header) {
    constexpr std::string_view opening = " (";
    const std::size_t open = header.rfind(opening);
    if (open == std::string_view::npos || !header.ends_with(')')) return {};
    header.remove_suffix(1);
    if (!parse_integer(header.substr(open + opening.size()))) return {};
    return std::string(header.substr(0, open));
}

std::vector<std::size_t> assignment_columns(const CsvRow& header) {
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < header.cells.size(); ++column) {
        if (!assignment_title(header.cell(column)).empty()) columns.push_back(column);
    }
    return columns;
}

[[noreturn]] void ask_for_column(const GradeSheet& sheet, const std::string& problem) {
    const CsvTable& table = sheet.table;
    std::vector<std::string> titles;
    for (const std::size_t column : assignment_columns(table.header))
        titles.push_back("'" + table.header.cell(column) + "'");
    if (titles.empty()) titles.emplace_back("none");
    throw InputError(fmt::format("{} {}; name the column with --column. Its assignments are: {}{}", table.file, problem,
                                 join(titles, ", "), encoding_hint(sheet.file)));
}

/// By its full header, or else by its title alone.
std::size_t column_called(const GradeSheet& sheet, const std::string& wanted) {
    const auto is_wanted = [&](std::string_view title) { return lower_case(trim(title)) == lower_case(trim(wanted)); };
    const CsvRow& header = sheet.table.header;
    const std::size_t first_of_grades = *header.find({"section", "id"}) + 1;
    for (std::size_t column = first_of_grades; column < header.cells.size(); ++column) {
        if (is_wanted(header.cell(column))) return column;
    }
    std::vector<std::size_t> columns = assignment_columns(header);
    std::erase_if(columns, [&](std::size_t column) { return !is_wanted(assignment_title(header.cell(column))); });
    if (columns.size() != 1) ask_for_column(sheet, fmt::format("has no one column called '{}'", wanted));
    return columns[0];
}

/// The only assignment, or else the only one with this one's name or title.
std::size_t evident_column(const GradeSheet& sheet, const Gradebook& book) {
    const CsvRow& header = sheet.table.header;
    std::vector<std::size_t> columns = assignment_columns(header);
    if (columns.size() == 1) return columns[0];
    std::erase_if(columns, [&](std::size_t column) {
        const std::string title = plain_key(assignment_title(header.cell(column)));
        return title != plain_key(book.title()) && title != plain_key(book.lab().name);
    });
    if (columns.size() != 1) ask_for_column(sheet, "does not show which column is this assignment's");
    return columns[0];
}

GradeSheet canvas_template(const Gradebook& book, const ExportRequest& request) {
    GradeSheet sheet{.file = read_class_text(request.template_file, request.encoding)};
    sheet.table = CsvTable::parse(sheet.file, is_canvas_header, "Student and ID, as Canvas's gradebook export has");
    if (request.column.empty()) {
        sheet.column = evident_column(sheet, book);
    } else {
        sheet.column = column_called(sheet, request.column);
    }
    return sheet;
}

/// The least that Canvas accepts. With no row of maximums, it leaves the assignment's own as it is.
GradeSheet bare_canvas_sheet(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request) {
    const std::string title = request.column.empty() ? book.title() : request.column;
    const std::vector<std::string> header{"Student", "ID", "Section", title};
    std::string text = csv_line(header);
    for (const Grade& grade : grades) {
        if (grade.score && grade.student->possible_matches.empty())
            text += csv_line({inert_cell(grade.student->name), inert_cell(grade.student->id), "", ""});
    }
    GradeSheet sheet{.file = TextFile(text, "the gradebook"), .column = header.size() - 1};
    sheet.table = CsvTable::parse(sheet.file, is_canvas_header, "Student and ID");
    return sheet;
}

/// From the rows about the columns: the one with a number, in whatever language it is labelled. Empty if none has it.
std::string points_possible(const GradeSheet& sheet) {
    const RosterColumns columns(sheet.table);
    for (const CsvRow& row : sheet.table.rows) {
        if (!columns.person_in(row).ids.empty()) continue;
        std::string cell = row.cell(sheet.column);
        if (cell.empty()) continue;
        if (row.find({"pointspossible"}) || parse_decimal(cell)) return cell;
    }
    return {};
}

bool is_excused(const std::string& cell) { return lower_case(cell) == "ex" || lower_case(cell) == "excused"; }

}  // namespace

Export canvas_gradebook(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request) {
    Export output = begin_export(grades, request);
    GradeSheet sheet =
        request.template_file.empty() ? bare_canvas_sheet(book, grades, request) : canvas_template(book, request);
    std::string maximum = points_possible(sheet);
    if (maximum.empty()) {
        maximum = points_text(book.full_score());
        output.remarks.push_back(
            fmt::format("No template gives the points possible, so grades are out of {}.", maximum));
    }
    sheet.maximum = [&](const CsvRow&) { return maximum; };
    sheet.is_protected = [&](const CsvRow& row) { return is_excused(row.cell(sheet.column)); };
    fill_sheet(sheet, book, grades, output);

    const auto was_penalised = [](const Grade& grade) { return grade.late_penalty > 0; };
    if (std::any_of(grades.begin(), grades.end(), was_penalised))
        output.remarks.emplace_back("Late penalties are already deducted; see that Canvas does not deduct them again.");
    return output;
}

}  // namespace kgrade
