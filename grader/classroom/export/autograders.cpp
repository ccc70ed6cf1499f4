// Gradescope's results.json and JUnit XML. Students see both, so hidden cases stay hidden.
#include "classroom/export/exports.hpp"
#include "classroom/folder/stored_forms.hpp"
#include "classroom/grades/redaction.hpp"
#include "classroom/pages/feedback.hpp"
#include "report/markup.hpp"
#include "report/words.hpp"
#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

std::string gradescope_tests(const Result& result) {
    std::vector<std::string> tests;
    for (const CaseResult& one : result.cases) {
        if (one.verdict == Verdict::not_graded) continue;
        tests.push_back(fmt::format(R"({{"name":{},"status":"{}","output":{},"visibility":"{}"}})",
                                    json_string(one.name), one.verdict == Verdict::pass ? "passed" : "failed",
                                    json_string(printable(explanation_of(result, one))),
                                    one.hidden ? "after_published" : "visible"));
    }
    return join(tests, ",");
}

struct Suite {
    std::string name;
    Markup cases;
    int tests = 0, failures = 0, errors = 0, skipped = 0;

    /// `kind` is "failure", "error", "skipped", or empty for a pass.
    void add(const std::string& test, std::string_view kind, const std::string& why) {
        ++tests;
        failures += kind == "failure" ? 1 : 0;
        errors += kind == "error" ? 1 : 0;
        skipped += kind == "skipped" ? 1 : 0;
        cases +=
            markup("    <testcase classname=\"{}\" name=\"{}\">{}</testcase>\n", name, test,
                   kind.empty() ? Markup()
                                : markup(R"(<{0} message="{1}">{2}</{0}>)", kind, why.substr(0, why.find('\n')), why));
    }
};

Suite suite_of(const Gradebook& book, const Grade& grade) {
    Suite suite{book.assignment().name + "." + grade.student->id};
    if (!grade.record) {
        suite.add("submission", grade.verdict() == "missing" ? "skipped" : "error", why_no_result(*grade.student));
        return suite;
    }
    const Result result = for_student(grade.record->result);
    if (result.verdict == Verdict::not_graded) {
        suite.add("submission", "error", "not graded: " + why_not_graded(result));
        return suite;
    }
    for (const CaseResult& one : result.cases)
        suite.add(one.name,
                  one.verdict == Verdict::pass   ? ""
                  : one.verdict == Verdict::fail ? "failure"
                                                 : "skipped",
                  explanation_of(result, one));
    if (result.verdict == Verdict::fail && suite.failures == 0)
        suite.add("submission", "failure", explanation_of(result, {}));
    if (result.speed_obstacle && result.speed.max_score > 0)
        suite.add("speed", "skipped", "not measured: " + why_not_timed(result));
    return suite;
}

}  // namespace

Export gradescope_results(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request) {
    Export output;
    require_final(grades, request, output);
    for (const Grade& listed : grades) {
        if (!listed.score) continue;
        const Grade grade = book.grade(*listed.student);
        const Result result = grade.record ? for_student(grade.record->result) : Result();
        const std::string leaderboard =
            result.ratio && !result.speed_obstacle
                ? fmt::format(R"(,"leaderboard":[{{"name":"Share of the reference's speed","value":{:.4f}}}])",
                              *result.ratio)
                : "";
        output.content += fmt::format(
            R"({{"score":{},"output":{},"output_format":"text","test_output_format":"text","test_name_format":"text",)"
            R"("stdout_visibility":"hidden","tests":[{}]{},"extra_data":{{"id":{},"max_score":{}}}}})"
            "\n",
            points_text(*grade.score), json_string(feedback_text(book, grade)), gradescope_tests(result), leaderboard,
            json_string(grade.student->id), points_text(grade.max_score));
    }
    // Gradescope takes the lack of a result for the autograder's failure, which is right. Any result would be a zero.
    if (output.content.empty()) throw MachineError("there is no grade to export.\n" + join(output.remarks, "\n"));
    return output;
}

Export junit_report(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& /*request*/) {
    Markup suites;
    for (const Grade& grade : grades) {
        const Suite suite = suite_of(book, grade);
        suites += markup(
            "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n{}  </testsuite>\n",
            suite.name, suite.tests, suite.failures, suite.errors, suite.skipped, suite.cases);
    }
    return {markup("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n{}</testsuites>\n", suites).text};
}

}  // namespace kgrade
