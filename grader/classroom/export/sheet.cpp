#include "classroom/export/sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "classroom/export/remarks.hpp"
#include "classroom/folder/class_text.hpp"
#include "classroom/intake/matching.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// Whose each row of a sheet is, by the rules that match uploads with a roster.
class RowOwners {
public:
    RowOwners(const CsvTable& table, const Gradebook& book, const std::vector<Grade>& grades) {
        const RosterColumns columns(table);
        std::vector<Enrolled> people;
        std::set<std::string> first_ids;
        for (const CsvRow& row : table.rows) {
            Enrolled person = columns.person_in(row);
            if (person.ids.empty()) continue;
            if (!first_ids.insert(id_key(person.ids[0])).second)
                table.fail(row, fmt::format("this row and an earlier one both have the id {}", person.ids[0]));
            people.push_back(std::move(person));
            rows_.push_back({.row = &row, .id = people.back().ids[0]});
        }
        find_owners(Roster(std::move(people)), book, grades);
    }

    struct Row {
        const CsvRow* row = nullptr;
        std::string id;
        std::vector<const Student*> students;  ///< Unless there is just one, it gets no grade.
    };

    /// Those that are a person's.
    [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }

private:
    void find_owners(const Roster& roster, const Gradebook& book, const std::vector<Grade>& grades) {
        const ClassList& list = book.list();
        std::vector<const Student*> uploads;
        for (const Student& student : list.students) {
            if (!student.upload.empty()) uploads.push_back(&student);
        }
        const Matcher matcher(roster, uploads, book.lab().name);
        for (const Student& student : list.students) {
            // The roster has left open whose it is, and a template that knows less must not settle that.
            if (student.off_roster && !student.possible_matches.empty()) continue;
            Student labelled = student;
            if (!student.upload_id.empty()) labelled.id = student.upload_id;
            for (const Enrolled* person : matcher.match(labelled).owners)
                rows_[person - roster.people().data()].students.push_back(&student);
        }

        // The template may know an upload's owner where the roster did not.
        std::set<const Student*> overridden;
        for (const Grade& grade : grades) {
            if (grade.adjustment.override_score) overridden.insert(grade.student);
        }
        const auto has_nothing = [&](const Student* one) { return one->is_missing() && !overridden.contains(one); };
        for (Row& row : rows_) {
            if (!std::all_of(row.students.begin(), row.students.end(), has_nothing))
                std::erase_if(row.students, has_nothing);
        }
    }

    std::vector<Row> rows_;
};

class SheetFiller {
public:
    SheetFiller(const GradeSheet& sheet, const std::vector<Grade>& grades) : sheet_(sheet), grades_(grades) {
        for (const Grade& grade : grades) {
            if (grade.score) graded_[grade.student] = &grade;
        }
    }

    void fill(const RowOwners::Row& owned) {
        const Grade* grade = claim_grade(owned);
        if (grade == nullptr) return;
        const CsvRow& row = *owned.row;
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
        remark_on(output, "Fitting several students, so left alone until a --roster says whose", contested_);
        remark_on(output, "Excused or locked, so left alone", protected_);
        remark_on(output, "An earlier grade is replaced", replaced_);
        remark_on(output, "Cut to the maximum, above which Moodle drops a grade", capped_);
        const std::string title = sheet_.table.header.cell(sheet_.column);
        output.remarks.push_back(fmt::format("Filled in {} under '{}'.", counted(edits_.size(), "grade"), title));
        output.content = sheet_.file.bytes_with(edits_);
    }

private:
    /// Null unless the row is that of one student, who has a grade.
    const Grade* claim_grade(const RowOwners::Row& row) {
        if (row.students.empty()) strangers_.push_back(row.id);
        if (row.students.size() > 1) contested_.push_back(row.id);
        if (row.students.size() != 1 || !graded_.contains(row.students[0])) return nullptr;
        placed_.insert(row.students[0]);
        return graded_.at(row.students[0]);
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
    const std::vector<Grade>& grades_;
    std::map<const Student*, const Grade*> graded_;
    std::set<const Student*> placed_;
    std::vector<TextEdit> edits_;

    // Ids, for the remarks.
    std::vector<std::string> strangers_;
    std::vector<std::string> contested_;
    std::vector<std::string> protected_;
    std::vector<std::string> replaced_;
    std::vector<std::string> capped_;
};

}  // namespace

void fill_sheet(const GradeSheet& sheet, const Gradebook& book, const std::vector<Grade>& grades, Export& output) {
    if (const std::optional<std::string> notice = sheet.file.notice()) output.remarks.push_back(*notice);
    const RowOwners owners(sheet.table, book, grades);
    SheetFiller filler(sheet, grades);
    for (const RowOwners::Row& row : owners.rows()) filler.fill(row);
    filler.finish(output);
}

}  // namespace kgrade
