// JUnit XML. Students see it, so hidden cases stay hidden.
#include "classroom/export/exports.hpp"
#include "classroom/grades/redaction.hpp"
#include "classroom/pages/feedback.hpp"
#include "report/markup.hpp"
#include "report/view.hpp"
#include "report/words.hpp"

namespace kgrade {
namespace {

class JunitSuite {
public:
    explicit JunitSuite(std::string name) : name_(std::move(name)) {}

    /// For the names of the tests that follow.
    void set_prefix(std::string prefix) { prefix_ = std::move(prefix); }

    void pass(const std::string& test) { add(test, {}); }

    void fail(const std::string& test, const std::string& why) {
        ++failures_;
        add(test, outcome_element("failure", why));
    }

    void error(const std::string& test, const std::string& why) {
        ++errors_;
        add(test, outcome_element("error", why));
    }

    void skip(const std::string& test, const std::string& why) {
        ++skipped_;
        add(test, outcome_element("skipped", why));
    }

    [[nodiscard]] int failures() const { return failures_; }

    [[nodiscard]] Markup element() const {
        return markup(
            "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n{}  </testsuite>\n",
            name_, tests_, failures_, errors_, skipped_, cases_);
    }

private:
    static Markup outcome_element(const char* tag, const std::string& why) {
        const std::string first_line = why.substr(0, why.find('\n'));
        return markup(R"(<{0} message="{1}">{2}</{0}>)", tag, first_line, why);
    }

    void add(const std::string& test, const Markup& outcome) {
        ++tests_;
        cases_ += markup("    <testcase classname=\"{}\" name=\"{}\">{}</testcase>\n", name_, prefix_ + test, outcome);
    }

    std::string name_;
    std::string prefix_;
    Markup cases_;
    int tests_ = 0;
    int failures_ = 0;
    int errors_ = 0;
    int skipped_ = 0;
};

void add_result_tests(JunitSuite& suite, const ResultView& view) {
    const Result& result = view.result;
    if (result.verdict == Verdict::not_graded) {
        suite.error("submission", "not graded: " + why_not_graded(result));
        return;
    }
    const int failures_before = suite.failures();
    for (const CaseView& one : view.cases) {
        switch (one.result.verdict) {
            case Verdict::pass: suite.pass(one.result.name); break;
            case Verdict::fail: suite.fail(one.result.name, one.explanation); break;
            case Verdict::not_graded: suite.skip(one.result.name, one.explanation); break;
        }
    }
    if (result.verdict == Verdict::fail && suite.failures() == failures_before)
        suite.fail("submission", view.explanation);
    if (result.speed_obstacle && result.speed.max_score > 0) suite.skip("speed", speed_text(result));
}

void add_part_tests(JunitSuite& suite, const Grade& grade, const PartGrade& part) {
    if (part.question) {
        suite.error("submission", words_of_question(*part.question));
    } else if (part.record) {
        add_result_tests(suite, ResultView(for_student(part.record->result)));
    } else if (grade.status() == GradeStatus::missing) {
        suite.skip("submission", why_no_result(grade, part));
    } else if (part.status() == GradeStatus::missing) {
        suite.fail("submission", why_no_result(grade, part));
    } else {
        suite.error("submission", why_no_result(grade, part));
    }
}

Markup students_suite(const Gradebook& book, const Grade& grade) {
    JunitSuite suite(book.lab().name + "." + grade.student->id);
    for (const PartGrade& part : grade.parts) {
        if (grade.has_several_parts()) suite.set_prefix(part.name() + ": ");
        add_part_tests(suite, grade, part);
    }
    return suite.element();
}

}  // namespace

Export junit_report(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& /*request*/) {
    Markup suites;
    for (const Grade& grade : grades) suites += students_suite(book, grade);
    const Markup report = markup("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n{}</testsuites>\n", suites);
    return {.content = report.text};
}

}  // namespace kgrade
