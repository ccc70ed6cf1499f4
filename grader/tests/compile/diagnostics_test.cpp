#include "compile/diagnostics.hpp"

#include "compile/entry_point.hpp"
#include "fixture.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

/// Of a source with two lines.
Finding only_finding_in(std::string_view log) {
    const Submission submission = Submission::from_text("mine.cu", "void solve() {\n}\n");
    const std::vector<Finding> findings = compiler_findings(log, Assignment{}, submission);
    REQUIRE(findings.size() == 1);
    return findings[0];
}

}  // namespace

TEST_CASE("an error's cause follows from its place and its words") {
    const std::string in_source = "../src/graded/submission/kernel.cu";
    CHECK(only_finding_in(in_source + "(1): error: expected a \";\"").cause == Cause::compiler_error);
    CHECK(only_finding_in(in_source + ":1:10: fatal error: a.h: No such file or directory").cause ==
          Cause::missing_header);
    CHECK(only_finding_in(in_source + ":1:10: fatal error: cudnn.h: No such file or directory").cause ==
          Cause::missing_header);
    CHECK(only_finding_in(in_source + "(1): error: identifier \"No such file\" is undefined").cause ==
          Cause::compiler_error);
    CHECK(only_finding_in(in_source + "(1): catastrophic error: out of memory").cause == Cause::build_failed);
    const Finding unfinished = only_finding_in("At end of source: error: expected a \"}\"");
    CHECK(unfinished.cause == Cause::unfinished_source);
    CHECK(unfinished.where.line == 2);
}

TEST_CASE("a wrong signature is known where the compiler shows no line, as CUDA 12.0 does") {
    const std::string log = "../src/graded/entry.cu(" + std::to_string(EntryPoint::binding_line) +
                            "): error: a value of type \"void (*)()\" cannot be used to initialize an entity";
    CHECK(only_finding_in(log).cause == Cause::solve_signature);
}

TEST_CASE("a warning stays a warning, wherever it is and whatever it says") {
    for (const char* log : {"../src/graded/entry.cu(13): warning #1444-D: function \"solve\" was declared deprecated",
                            "../src/graded/submission/kernel.cu:1:2: warning: #warning No such file is needed"}) {
        CAPTURE(log);
        const Finding finding = only_finding_in(log);
        CHECK(finding.cause == Cause::compiler_warning);
        CHECK(finding.severity == Severity::warning);
    }
}

TEST_CASE("a note is no error, whatever it says") {
    for (const char* log : {"../src/graded/submission/kernel.cu:1:9: note: '#pragma message: Error: no guard'",
                            "../src/graded/submission/kernel.cu(1): remark #20200-D: \"Error: no guard\""}) {
        CAPTURE(log);
        CHECK(compiler_findings(log, Assignment{}, Submission{}).empty());
    }
}

TEST_CASE("a line number that no file has is no line") {
    CHECK(student_line("graded/submission/kernel.cu(4294967297): error").line == 0);
}
