#include "classroom/export/sheet.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "classroom/export/remarks.hpp"
#include "classroom/folder/class_text.hpp"
#include "classroom/intake/roster.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// By any id that the row has, or the login in an address. The row's name is no guide, as two students may share it.
const Student* student_for_row(const Enrolled& person, const ClassList& list) {
    for (const std::string& id : person.ids) {
        if (const Student* student = list.find(id)) return student;
    }
    for (const std::string& id : person.ids) {
        if (!contains(id, "@")) continue;
        if (const Student* student = list.find(id.substr(0, id.find('@')))) return student;
    }
    return nullptr;
}

/// Moodle gives a group's upload the group's id, and its worksheet names each member's group.
const Student* group_for_row(const Enrolled& person, const ClassList& list) {
    const Student* group = list.find(person.group);
    if (group == nullptr || group->system != CourseSystem::moodle || group->name != person.group) return nullptr;
    return group;
}

class SheetFiller {
public:
    SheetFiller(const GradeSheet& sheet, const ClassList& list, const std::vector<Grade>& grades)
        : sheet_(sheet), list_(list), grades_(grades) {
        for (const Grade& grade : grades) {
            if (grade.score) graded_[grade.student] = &grade;
        }
    }

    void fill(const CsvRow& row) {
        const Grade* grade = claim_grade(row);
        if (grade == nullptr) return;
        if (sheet_.is_protected(row)) {
            protected_.push_back(grade->student->id);
            return;
        }
        const std::string cell = grade_cell(*grade, row);
        const std::optional<double> earlier = parse_decimal(row.cell(sheet_.column));
        if (earlier && earlier != parse_decimal(cell)) replaced_.push_back(grade->student->id);
        edits_.push_back(sheet_.table.edit(sheet_.file, row, sheet_.column, cell));
    }

    void finish(Export& output) const {
        const std::vector<std::string> unplaced = graded_but_unplaced();
        if (placed_.empty() && !unplaced.empty()) {
            throw InputError(
                fmt::format("no row of {} has the id of a graded student, such as {}. Use the export for this class "
                            "and assignment, or grade with a --roster that has both kinds of id{}",
                            sheet_.table.file, unplaced[0], encoding_hint(sheet_.file)));
        }
        remark_on(output, "Graded, but in no row of the template", unplaced);
        remark_on(output, "In the template, but not among the results", strangers_);
        remark_on(output, "Excused or locked, so left alone", protected_);
        remark_on(output, "An earlier grade is replaced", replaced_);
        remark_on(output, "Cut to the maximum, above which Moodle drops a grade", capped_);
        const std::string title = sheet_.table.header.cell(sheet_.column);
        output.remarks.push_back(fmt::format("Filled in {} under '{}'.", counted(edits_.size(), "grade"), title));
        output.content = sheet_.file.bytes_with(edits_);
    }

private:
    /// Null unless the row is that of a student with a grade. Only a group's may go to several rows.
    const Grade* claim_grade(const CsvRow& row) {
        const Enrolled person = person_in(row, sheet_.table.header);
        if (person.ids.empty()) return nullptr;
        const Student* group = group_for_row(person, list_);
        const Student* student = group != nullptr ? group : student_for_row(person, list_);
        if (student == nullptr) strangers_.push_back(person.ids[0]);
        if (!graded_.contains(student)) return nullptr;
        if (placed_.contains(student) && group == nullptr)
            sheet_.table.fail(row, fmt::format("this row and an earlier one both fit the student {}", student->id));
        placed_.insert(student);
        return graded_.at(student);
    }

    /// Scaled to the row's maximum.
    std::string grade_cell(const Grade& grade, const CsvRow& row) {
        const std::string stated = sheet_.maximum(row);
        const std::optional<double> maximum = parse_decimal(stated);
        if (!maximum || *maximum <= 0) {
            sheet_.table.fail(
                row, fmt::format("the maximum grade is '{}'; kgrade can fill in only grades that are points", stated));
        }
        double share = 0;
        if (grade.max_score > 0) share = *grade.score / grade.max_score;
        if (share > 1 && !sheet_.takes_extra_credit) {
            share = 1;
            capped_.push_back(grade.student->id);
        }
        std::string cell = fmt::format("{:.2f}", share * *maximum);
        // The sheet's own decimal mark, since Moodle reads numbers in the user's language.
        if (contains(stated, ",")) cell = replace_all(cell, ".", ",");
        return cell;
    }

    [[nodiscard]] std::vector<std::string> graded_but_unplaced() const {
        std::vector<std::string> ids;
        for (const Grade& grade : grades_) {
            if (grade.score && !placed_.contains(grade.student)) ids.push_back(grade.student->id);
        }
        return ids;
    }

    const GradeSheet& sheet_;
    const ClassList& list_;
    const std::vector<Grade>& grades_;
    std::map<const Student*, const Grade*> graded_;
    std::set<const Student*> placed_;
    std::vector<TextEdit> edits_;

    // Ids, for the remarks.
    std::vector<std::string> strangers_;
    std::vector<std::string> protected_;
    std::vector<std::string> replaced_;
    std::vector<std::string> capped_;
};

}  // namespace

void fill_sheet(const GradeSheet& sheet, const ClassList& list, const std::vector<Grade>& grades, Export& output) {
    if (const std::optional<std::string> notice = sheet.file.notice()) output.remarks.push_back(*notice);
    SheetFiller filler(sheet, list, grades);
    for (const CsvRow& row : sheet.table.rows) filler.fill(row);
    filler.finish(output);
}

}  // namespace kgrade
