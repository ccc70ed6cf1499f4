#include "classroom/pages/grades_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "classroom/words/words.hpp"
#include "system/csv.hpp"
#include "system/error.hpp"
#include "system/page.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// In the order of the columns. The marks follow them, and then each of several parts.
struct GradeRow {
    std::string id;
    std::string name;
    std::string verdict;
    std::string score;
    std::string max_score;
    std::string complete;
    std::string outcome;
    std::string correctness;
    std::string speed;
    std::string ratio;
    std::string late_penalty;
    std::string override_score;
    std::string reason;
    std::string file;
    std::string finding;
    std::string attention;

    [[nodiscard]] std::vector<std::string> cells() const {
        return {id,    name,  verdict,      score,          max_score, complete, outcome, correctness,
                speed, ratio, late_penalty, override_score, reason,    file,     finding, attention};
    }
};

/// In the lab's points. Each is empty unless every part that was handed in has it.
void fill_in_sums(GradeRow& row, const Grade& grade) {
    if (!grade.sum_of_parts()) return;
    double correctness = 0;
    double speed = 0;
    bool has_speed = true;
    for (const PartGrade& part : grade.parts) {
        const Result* result = part.scored_result();
        if (result == nullptr) continue;
        correctness += part.scale * result->correctness.score;
        speed += part.scale * result->speed.score;
        if (result->speed_obstacle) has_speed = false;
    }
    row.correctness = points_text(correctness);
    if (has_speed) row.speed = points_text(speed);
}

std::string ratio_cell(const PartGrade& part) { return part.counted_ratio() ? ratio_text(*part.counted_ratio()) : ""; }

std::string finding_cell(const PartGrade& part) {
    const Finding* error = part.first_error();
    return error == nullptr ? "" : std::string(name_of(error->kind));
}

void fill_in_files(GradeRow& row, const Grade& grade) {
    std::vector<std::string> files;
    std::vector<std::string> findings;
    for (const PartGrade& part : grade.parts) {
        if (!part.work->file.empty()) files.push_back(part.work->file);
        if (part.first_error() != nullptr) findings.push_back(finding_cell(part));
    }
    row.file = join(files, "; ");
    row.finding = join(findings, "; ");
    if (!grade.has_several_parts()) row.ratio = ratio_cell(grade.parts.front());
}

constexpr std::array part_columns{"verdict", "score", "max_score", "ratio", "file", "finding"};

std::array<std::string, part_columns.size()> cells_of(const PartGrade& part) {
    return {std::string(name_of(part.status())),
            part.score ? points_text(*part.score) : "",
            points_text(part.max_score),
            ratio_cell(part),
            part.work->file,
            finding_cell(part)};
}

GradeRow row_of(const Grade& grade) {
    const Student& student = *grade.student;
    GradeRow row{.id = student.id,
                 .name = student.name,
                 .verdict = std::string(name_of(grade.status())),
                 .max_score = points_text(grade.max_score),
                 .complete = "no",
                 .outcome = outcome_text(grade),
                 .reason = grade.adjustment.reason};
    if (grade.score) row.score = points_text(*grade.score);
    if (grade.score && !grade.lacks.any()) row.complete = "yes";
    fill_in_sums(row, grade);
    fill_in_files(row, grade);
    if (grade.minutes_late > 0) row.late_penalty = points_text(grade.late_penalty);
    if (grade.adjustment.override_score) row.override_score = points_text(*grade.adjustment.override_score);
    std::vector<std::string> concerns;
    concerns.reserve(grade.concerns.size());
    for (const Concern& concern : grade.concerns) concerns.push_back(words_for(concern));
    row.attention = join(concerns, "; ");
    return row;
}

std::string inert_line(std::vector<std::string> cells) {
    for (std::string& cell : cells) cell = inert_cell(cell);
    return csv_line(cells);
}

struct WrittenGrade {
    std::string standing;  ///< Its score, or its verdict where it has none.
    std::string override_score;
    std::string max_score;
};

/// By id.
std::map<std::string, WrittenGrade> grades_written_in(std::string_view csv) {
    const auto is_header = [](const CsvRow& row) { return row.find({"verdict"}).has_value(); };
    CsvTable table;
    try {
        table = CsvTable::parse(TextFile(std::string(csv), "grades.csv"), is_header, "a verdict");
    } catch (const InputError&) {
        return {};  // Someone has saved something else over it, and it is about to be replaced.
    }
    const CsvColumn id = table.header.find({"id"});
    const CsvColumn verdict = table.header.find({"verdict"});
    const CsvColumn score = table.header.find({"score"});
    const CsvColumn max_score = table.header.find({"maxscore"});
    const CsvColumn override_score = table.header.find({"override"});
    std::map<std::string, WrittenGrade> grades;
    for (const CsvRow& row : table.rows) {
        WrittenGrade grade{.override_score = row.cell(override_score), .max_score = row.cell(max_score)};
        if (!row.cell(score).empty()) {
            grade.standing = row.cell(score) + " of " + grade.max_score;
        } else if (const auto status = from_name<GradeStatus>(row.cell(verdict))) {
            grade.standing = words_for(*status);
        }
        if (!grade.standing.empty()) grades[row.cell(id)] = std::move(grade);
    }
    return grades;
}

}  // namespace

std::string grades_csv(const Gradebook& book, const std::vector<Grade>& grades) {
    const std::vector<MarkRule>& marks = book.policy().marks;
    std::vector<std::string> header{"id",      "name",        "verdict", "score",    "max_score",    "complete",
                                    "outcome", "correctness", "speed",   "ratio",    "late_penalty", "override",
                                    "reason",  "file",        "finding", "attention"};
    for (const MarkRule& mark : marks) header.push_back(mark.name);
    const bool has_several_parts = book.parts().size() > 1;
    for (const PartRules& part : book.parts()) {
        if (!has_several_parts) break;
        for (const char* column : part_columns) header.push_back(part.assignment.name + "." + column);
    }
    std::string text = inert_line(header);
    for (const Grade& grade : grades) {
        std::vector<std::string> cells = row_of(grade).cells();
        for (const MarkRule& mark : marks) {
            const auto given = grade.adjustment.marks.find(mark.name);
            cells.push_back(given == grade.adjustment.marks.end() ? "" : points_text(given->second));
        }
        for (const PartGrade& part : grade.parts) {
            if (has_several_parts) std::ranges::move(cells_of(part), std::back_inserter(cells));
        }
        text += inert_line(cells);
    }
    return text;
}

std::string last_grades_csv(const Gradebook& book) {
    const fs::path table = book.folder().root() / "grades.csv";
    return fs::exists(table) ? read_file(table) : "";
}

std::string moved_grades(std::string_view before, std::string_view after, bool colour) {
    constexpr std::size_t move_column = 22;
    if (before == after) return {};
    const std::map<std::string, WrittenGrade> now = grades_written_in(after);
    Page page(colour);
    for (const auto& [id, was] : grades_written_in(before)) {
        const std::string is = now.contains(id) ? now.at(id).standing : "no longer in the class";
        if (is == was.standing) continue;
        if (page.text().empty()) page.line("Moved", Ink::bold);
        page.tab(2).put(id).tab(move_column).line(was.standing + " -> " + is);
    }
    return page.gap().text();
}

std::vector<std::string> notices_of_adjustments(const Gradebook& book, const std::vector<Grade>& grades) {
    const std::map<std::string, WrittenGrade> before = grades_written_in(last_grades_csv(book));
    const std::string full_score = points_text(book.full_score());
    std::vector<std::string> lapsed;
    std::vector<std::string> rescaled;
    std::vector<std::string> beside_partial_grades;
    const bool some_are_partial = std::any_of(grades.begin(), grades.end(), [](const Grade& grade) {
        const auto lacks_points = [](const PartGrade& part) { return part.score && part.max_score < part.worth(); };
        return std::ranges::any_of(grade.parts, lacks_points) || !grade.lacks.marks.empty();
    });
    for (const Grade& grade : grades) {
        const std::string& id = grade.student->id;
        const auto written = before.find(inert_cell(id));
        const bool had_override = written != before.end() && !written->second.override_score.empty();
        const std::optional<double>& points = grade.adjustment.override_score;
        if (had_override && !points) lapsed.push_back(id);
        if (!points || grade.adjustment.override_has_scale) continue;
        if (some_are_partial) beside_partial_grades.push_back(id);
        if (had_override && written->second.override_score == points_text(*points) &&
            written->second.max_score != full_score) {
            rescaled.push_back(fmt::format("{} (was {})", id, written->second.standing));
        }
    }

    std::vector<std::string> notices;
    if (!lapsed.empty()) notices.push_back("The override is gone from adjustments.csv for: " + first_few(lapsed));
    if (!rescaled.empty()) {
        notices.push_back(
            fmt::format("The points have changed, so an override is now out of {}. Write it as \"80 of 100\" to keep "
                        "its share: {}",
                        full_score, first_few(rescaled)));
    }
    if (!beside_partial_grades.empty()) {
        notices.push_back(
            fmt::format("An override is out of the full {}, though some grades are out of less. Write it as \"70 of "
                        "70\" or \"100%\" to say what it is out of: {}",
                        full_score, first_few(beside_partial_grades)));
    }
    return notices;
}

}  // namespace kgrade
