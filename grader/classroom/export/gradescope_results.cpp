// Gradescope's results.json. Students see it, so hidden cases stay hidden.
#include <cmath>

#include "classroom/export/exports.hpp"
#include "classroom/export/remarks.hpp"
#include "classroom/grades/redaction.hpp"
#include "classroom/pages/feedback.hpp"
#include "classroom/words/words.hpp"
#include "report/view.hpp"
#include "result/json_forms.hpp"
#include "system/error.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

/// 70, and not 70.0.
Json points_number(double points) {
    const double rounded = in_hundredths(points);
    if (rounded == std::trunc(rounded)) return std::llround(rounded);
    return rounded;
}

void add_gradescope_tests(Json& tests, const ResultView& view, const std::string& prefix) {
    for (const CaseView& one : view.cases) {
        if (one.result.verdict == Verdict::not_graded) continue;
        Json& test = tests.emplace_back();
        test["name"] = prefix + one.result.name;
        test["status"] = one.result.verdict == Verdict::pass ? "passed" : "failed";
        test["output"] = printable(one.explanation);
        test["visibility"] = one.result.hidden ? "after_published" : "visible";
    }
}

Json gradescope_leaderboard(double ratio) {
    Json board = Json::array();
    Json& entry = board.emplace_back();
    entry["name"] = "Share of the reference's speed";
    // Through its text, so that it is rounded as in grades.csv.
    entry["value"] = parse_real(ratio_text(ratio)).value_or(0);
    return board;
}

std::string gradescope_line(const Gradebook& book, const Grade& grade) {
    Json json;
    json["score"] = points_number(*grade.score);
    json["output"] = feedback_text(book, grade);
    json["output_format"] = "text";
    json["test_output_format"] = "text";
    json["test_name_format"] = "text";
    json["stdout_visibility"] = "hidden";
    json["tests"] = Json::array();
    for (const PartGrade& part : grade.parts) {
        const std::string prefix = grade.has_several_parts() ? part.name() + ": " : "";
        if (part.record) add_gradescope_tests(json["tests"], ResultView(for_student(part.record->result)), prefix);
    }
    const std::optional<double> ratio = grade.parts.front().counted_ratio();
    if (ratio && !grade.has_several_parts()) json["leaderboard"] = gradescope_leaderboard(*ratio);
    json["extra_data"]["id"] = printable(grade.student->id);
    json["extra_data"]["max_score"] = points_number(grade.max_score);
    constexpr int one_line = -1;
    return json.dump(one_line, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

Export gradescope_results(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request) {
    Export output = begin_export(grades, request);
    for (const Grade& listed : grades) {
        // A listed grade has no profiles or printed text, which the feedback shows.
        if (listed.score) output.content += gradescope_line(book, book.grade(*listed.student));
    }
    // Gradescope takes the lack of a result for the autograder's failure, which is right. Any result would be a zero.
    if (output.content.empty()) throw MachineError("there is no grade to export.\n" + join(output.remarks, "\n"));
    return output;
}

}  // namespace kgrade
