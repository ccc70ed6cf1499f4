#include "report/changes.hpp"

#include <algorithm>
#include <csignal>

#include "fixture.hpp"
#include "sandbox/child.hpp"
#include "system/clock.hpp"
#include "system/installation.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

Finding finding_on(Cause cause, int line, const std::string& text) {
    Finding finding{.cause = cause, .source = text};
    finding.where.file = "kernel.cu";
    finding.where.line = line;
    return finding;
}

Result failing_with(std::vector<Finding> findings) {
    Result result;
    result.verdict = Verdict::fail;
    result.cases = {{.name = "small", .verdict = Verdict::pass}, {.name = "ragged", .verdict = Verdict::fail}};
    result.findings = std::move(findings);
    return result;
}

Result passing_in(double milliseconds) {
    Result result;
    result.verdict = Verdict::pass;
    result.cases = {{.name = "small", .verdict = Verdict::pass}, {.name = "ragged", .verdict = Verdict::pass}};
    result.estimate = Estimate{.card = "h100", .cases = {{.name = "timed", .milliseconds = milliseconds}}};
    return result;
}

std::string said_of_last(const std::vector<Result>& results) {
    Changes changes;
    std::string said;
    for (const Result& result : results) said = changes.report(result, false);
    return said;
}

}  // namespace

TEST_CASE("a watch says which cases, findings and times changed") {
    const Result wrong = failing_with({finding_on(Cause::past_the_end, 5, "c[i] = a[i];")});
    CHECK(said_of_last({wrong}).empty());
    CHECK(said_of_last({wrong, passing_in(4)}) == R"(
Since the last check
  Now passing: ragged
  Gone: the out_of_bounds error at kernel.cu:5
  Estimate of timed on the H100: 4 ms; there was none
)");
    CHECK_CONTAINS(said_of_last({passing_in(4), wrong}),
                   "Now failing: ragged\n  New: the out_of_bounds error at kernel.cu:5\n  There is no estimate now.");
    CHECK_CONTAINS(said_of_last({passing_in(4), passing_in(1.6)}), "1.6 ms, from 4; 2.50 times as fast");
    CHECK_CONTAINS(said_of_last({passing_in(4), passing_in(6)}), "6 ms, from 4; 1.50 times as long");
    CHECK_CONTAINS(said_of_last({passing_in(4), passing_in(4.01)}), "No change");
}

TEST_CASE("a finding that only moved has not changed") {
    const Result two =
        failing_with({finding_on(Cause::past_the_end, 5, "first"), finding_on(Cause::past_the_end, 6, "second")});
    const Result moved =
        failing_with({finding_on(Cause::past_the_end, 8, "first"), finding_on(Cause::past_the_end, 9, "edited")});
    CHECK_CONTAINS(said_of_last({two, moved}), "No change");
    CHECK(said_of_last({two, failing_with({finding_on(Cause::past_the_end, 5, "second")})}) ==
          "\nSince the last check\n  Gone: the out_of_bounds error at kernel.cu:5\n");
}

TEST_CASE("a save that does not compile mends nothing, and is passed over") {
    const Result wrong = failing_with({finding_on(Cause::past_the_end, 5, "c[i] = a[i];")});
    const Result broken = failing_with({finding_on(Cause::compiler_error, 2, "int i")});
    CHECK(said_of_last({wrong, broken}) == "\nSince the last check\n  It no longer compiles.\n");
    CHECK_CONTAINS(said_of_last({broken, broken}), "It still does not compile.");
    CHECK_CONTAINS(said_of_last({wrong, broken, passing_in(4)}), "It compiles now.\n  Now passing: ragged");
}

TEST_CASE("check --watch follows a header that is saved, outlasts a missing file and keeps its page whole") {
    const TemporaryFolder folder;
    const fs::path kernel = folder.path() / "kernel.cu";
    const fs::path log = folder.path() / "log";
    write_file(folder.path() / "times.h", "#define TIMES 0\n");
    write_file(kernel, add_solution("for (int i = 0; i < TIMES; ++i) launch(a, b, c);", "#include \"times.h\"\n"));
    const fs::path unsaved = folder.path() / "unsaved.cu";
    write_file(unsaved, "#error\n");
    const fs::path page = folder.path() / "page.html";
    const fs::path link = folder.path() / "link.html";
    write_file(page, "");
    fs::create_symlink(page, link);
    Child watch({.arguments = {helper_folder() / "kgrade", "check", kernel, unsaved, "--html", link, "-a", "add",
                               "--device", "cpu", "--shape", "rows=2,cols=3", "--watch"},
                 .environment = whole_environment(),
                 .folder = data_folder()},
                log);
    const auto wait_until_said = [&](const std::string& text, int times = 1) {
        const auto was_said = [&] {
            const std::string said = read_file(log);
            const auto has_text = [&](std::string_view line) { return contains(line, text); };
            return std::ranges::count_if(split(said, '\n'), has_text) >= times;
        };
        constexpr double patience_seconds = 120;
        const Clock::time_point deadline = deadline_in(patience_seconds);
        while (!was_said() && Clock::now() < deadline && !watch.wait_for(0.05)) {
        }
        REQUIRE_MESSAGE(was_said(), read_file(log));
    };
    wait_until_said(watch_check_ends);
    fs::rename(kernel, folder.path() / "aside");
    wait_until_said("cannot read");
    write_file(folder.path() / "times.h", "#define TIMES 1\n");
    fs::rename(folder.path() / "aside", kernel);
    wait_until_said("Now passing");
    wait_until_said(watch_check_ends, 2);
    CHECK_CONTAINS(read_file(page), "TIMES 1");
    CHECK_CONTAINS(read_file(page), "unsaved.cu");
    kill(watch.id(), SIGINT);
    CHECK(watch.wait_for(60).value_or(Ending{}).signal == SIGINT);
}
