// Canvas's gradebook and Moodle's worksheet. Only cells of the one column change, and only to a grade.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "classroom/export/exports.hpp"
#include "classroom/intake/roster.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

struct Sheet {
    CsvTable table;
    std::size_t column = 0;
    std::function<std::string(const CsvRow&)> maximum;
    std::function<bool(const CsvRow&)> protects;  ///< Whether the system has a reason to keep that row's grade.
    bool takes_extra_credit = true;
};

/// By any id that the row has. Never by name, which two students may share.
const Student* student_in(const Enrolled& person, const ClassList& list) {
    for (const std::string& id : person.ids) {
        if (const Student* student = list.find(id)) return student;
    }
    const Student* student = nullptr;
    for (const std::string& id : person.ids) {
        if (student == nullptr && contains(id, "@")) student = list.find(id.substr(0, id.find('@')));
    }
    return student;
}

/// Moodle gives a group's upload the group's id, and its worksheet names each member's group.
const Student* group_in(const Enrolled& person, const ClassList& list) {
    const Student* group = person.group.empty() ? nullptr : list.find(person.group);
    return group != nullptr && group->system == CourseSystem::moodle && group->name == person.group ? group : nullptr;
}

/// Less what an editor has added to the header: Canvas takes a title that it does not know for a new assignment.
std::string text_of(CsvTable table) {
    std::vector<std::string>& titles = table.header.cells;
    for (std::string& title : titles) title = std::string(trim(title));
    const auto unused = [&](const CsvRow& row) { return row.cell(titles.size() - 1).empty(); };
    while (titles.back().empty() && std::all_of(table.rows.begin(), table.rows.end(), unused)) titles.pop_back();
    std::string text = csv_line(titles);
    for (CsvRow& row : table.rows) {
        row.cells.resize(titles.size());
        text += csv_line(row.cells);
    }
    return text;
}

void fill(Sheet& sheet, const Gradebook& book, const std::vector<Grade>& grades, Export& output) {
    std::map<const Student*, const Grade*> graded;
    for (const Grade& grade : grades) {
        if (grade.score) graded[grade.student] = &grade;
    }
    std::set<const Student*> placed;
    std::vector<std::string> kept, replaced, capped, strangers, absent;
    std::size_t filled = 0;
    for (CsvRow& row : sheet.table.rows) {
        const Enrolled person = person_in(row, sheet.table.header);
        if (person.ids.empty()) continue;
        const Student* student = group_in(person, book.list());
        if (student == nullptr) student = student_in(person, book.list());
        if (student == nullptr) strangers.push_back(person.ids[0]);
        if (!graded.contains(student)) continue;
        if (!placed.insert(student).second && group_in(person, book.list()) == nullptr)
            sheet.table.fail(row, fmt::format("this row and an earlier one both fit the student {}", student->id));
        if (sheet.protects(row)) {
            kept.push_back(student->id);
            continue;
        }
        const std::string stated = sheet.maximum(row);
        const auto maximum = parse_decimal(stated);
        if (!maximum || *maximum <= 0)
            sheet.table.fail(
                row, fmt::format("the maximum grade is '{}'; kgrade can fill in only grades that are points", stated));
        const Grade& grade = *graded[student];
        double share = grade.max_score > 0 ? *grade.score / grade.max_score : 0;
        if (share > 1 && !sheet.takes_extra_credit) {
            share = 1;
            capped.push_back(student->id);
        }
        const std::string cell = fmt::format("{:.2f}", share * *maximum);
        const auto old = parse_decimal(row.cell(sheet.column));
        if (old && old != parse_decimal(cell)) replaced.push_back(student->id);
        row.cells.resize(sheet.table.header.cells.size());
        // The sheet's own decimal mark, since Moodle reads numbers in the user's language.
        row.cells[sheet.column] = contains(stated, ",") ? replace_all(cell, ".", ",") : cell;
        ++filled;
    }
    for (const Grade& grade : grades) {
        if (grade.score && !placed.contains(grade.student)) absent.push_back(grade.student->id);
    }
    if (placed.empty() && !absent.empty()) {
        throw InputError(
            fmt::format("no row of {} has the id of a graded student, such as {}. Use the export for this class "
                        "and assignment, or grade with a --roster that has both kinds of id",
                        sheet.table.file, absent[0]));
    }
    remark_on(output, "Graded, but in no row of the template", absent);
    remark_on(output, "In the template, but not among the results", strangers);
    remark_on(output, "Excused or locked, so left alone", kept);
    remark_on(output, "An earlier grade is replaced", replaced);
    remark_on(output, "Cut to the maximum, above which Moodle drops a grade", capped);
    output.remarks.push_back(
        fmt::format("Filled in {} under '{}'.", counted(filled, "grade"), sheet.table.header.cell(sheet.column)));
    output.content = text_of(sheet.table);
}

/// Canvas calls an assignment's column "Title (id)". Empty for any other.
std::string assignment_title(const std::string& header) {
    const std::size_t open = header.rfind(" (");
    const bool numbered = open != std::string::npos && header.ends_with(')') &&
                          parse_integer(header.substr(open + 2, header.size() - open - 3));
    return numbered ? header.substr(0, open) : "";
}

std::size_t canvas_column(const CsvTable& table, const Gradebook& book, const std::string& wanted) {
    std::vector<std::string> titles;
    std::vector<std::size_t> assignments, fitting;
    for (std::size_t column = 0; column < table.header.cells.size(); ++column) {
        const std::string header = table.header.cell(column);
        const std::string title = plain_key(assignment_title(header));
        if (!wanted.empty() && id_key(header) == id_key(wanted) && column > table.header.find({"section", "id"}))
            return column;
        if (assignment_title(header).empty()) continue;
        titles.push_back("'" + header + "'");
        assignments.push_back(column);
        const bool ours = title == plain_key(book.title()) || title == plain_key(book.assignment().name);
        if (wanted.empty() ? ours : id_key(assignment_title(header)) == id_key(wanted)) fitting.push_back(column);
    }
    if (fitting.size() == 1) return fitting[0];
    if (wanted.empty() && assignments.size() == 1) return assignments[0];
    throw InputError(fmt::format("{} {}; name the column with --column. Its assignments are: {}", table.file,
                                 wanted.empty() ? "does not show which column is this assignment's"
                                                : fmt::format("has no one column called '{}'", wanted),
                                 titles.empty() ? "none" : join(titles, ", ")));
}

/// The least that Canvas accepts. With no row of maximums, it leaves the assignment's own as it is.
CsvTable bare_canvas_sheet(const Gradebook& book, const std::vector<Grade>& grades, const std::string& title) {
    CsvTable table{"the gradebook", {0, {"Student", "ID", "Section", title.empty() ? book.title() : title}}};
    for (const Grade& grade : grades) {
        if (grade.score) table.rows.push_back({0, {inert_cell(grade.student->name), inert_cell(grade.student->id)}});
    }
    return table;
}

}  // namespace

Export canvas_gradebook(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request) {
    Export output;
    require_final(grades, request, output);
    Sheet sheet;
    std::string maximum;
    if (request.template_file.empty()) {
        sheet = {bare_canvas_sheet(book, grades, request.column), 3};
    } else {
        const auto is_header = [](const CsvRow& row) { return row.find({"id"}) && row.find({"student", "lastname"}); };
        sheet.table = CsvTable::parse(read_file(request.template_file), request.template_file.string(), is_header,
                                      "Student and ID, as Canvas's gradebook export has");
        sheet.column = canvas_column(sheet.table, book, request.column);
        for (const CsvRow& row : sheet.table.rows) {
            // Of the rows about the columns, the one with a number, in whatever language it is labelled.
            const bool states_it = row.find({"pointspossible"}) || parse_decimal(row.cell(sheet.column));
            if (maximum.empty() && states_it && person_in(row, sheet.table.header).ids.empty())
                maximum = row.cell(sheet.column);
        }
    }
    if (maximum.empty()) {
        maximum = points_text(book.full_score());
        output.remarks.push_back(
            fmt::format("No template gives the points possible, so grades are out of {}.", maximum));
    }
    sheet.maximum = [&](const CsvRow&) { return maximum; };
    sheet.protects = [&](const CsvRow& row) {
        return id_key(row.cell(sheet.column)) == "ex" || id_key(row.cell(sheet.column)) == "excused";
    };
    fill(sheet, book, grades, output);
    if (std::any_of(grades.begin(), grades.end(), [](const Grade& grade) { return grade.late_penalty > 0; }))
        output.remarks.emplace_back("Late penalties are already deducted; see that Canvas does not deduct them again.");
    return output;
}

Export moodle_worksheet(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request) {
    if (request.template_file.empty())
        throw InputError(
            "Moodle takes only its own file back: choose \"Download grading worksheet\", and pass it as --template");
    Export output;
    require_final(grades, request, output);
    const std::string title = request.column.empty() ? "Grade" : request.column;
    const auto is_header = [&](const CsvRow& row) { return row.find({plain_key(title)}) && is_roster_header(row); };
    Sheet sheet{
        CsvTable::parse(read_file(request.template_file), request.template_file.string(), is_header,
                        fmt::format("Identifier and {}, as Moodle's worksheet has; in another language, name the "
                                    "grade's column with --column",
                                    title))};
    const CsvRow& header = sheet.table.header;
    sheet.column = *header.find({plain_key(title)});
    const std::size_t maximum = header.find({"maximumgrade"}).value_or(sheet.column + 1);
    sheet.maximum = [&](const CsvRow& row) { return row.cell(maximum); };
    sheet.protects = [&](const CsvRow& row) { return id_key(row.cell(header.find({"gradecanbechanged"}))) == "no"; };
    sheet.takes_extra_credit = false;
    fill(sheet, book, grades, output);
    return output;
}

}  // namespace kgrade
