#include "report/view.hpp"

#include "fixture.hpp"
#include "report/result_html.hpp"
#include "report/table.hpp"
#include "report/terminal.hpp"

using namespace kgrade;

namespace {

Result with_an_overrun() {
    Result result;
    result.file = "kernel.cu";
    result.verdict = Verdict::fail;
    result.score = 35;
    result.cases = {{.name = "one", .verdict = Verdict::pass, .sizes = "n=1", .printed = "from one"},
                    {.name = "ragged", .verdict = Verdict::fail, .sizes = "n=33", .printed = "<b>from ragged"},
                    {.name = "wide", .verdict = Verdict::fail, .sizes = "n=99"}};
    result.findings = {
        {.cause = Cause::outside_local_arrays, .where = {"kernel.cu", 1}, .count = 5, .cases = {"ragged", "wide"}}};
    return result;
}

}  // namespace

TEST_CASE("the terminal and the page say the same of a result") {
    const Result result = with_an_overrun();
    const std::string terminal = terminal_report(result, {});
    const std::string page = result_html(ResultView(result), Submission::from_text("kernel.cu", "a < b")).text;
    for (const char* part :
         {"error: out_of_bounds at kernel.cu:1", "In ragged (n=33), 5 times, and in 1 other case.", "from ragged"}) {
        CHECK_CONTAINS(terminal, part);
        CHECK_CONTAINS(page, part);
    }
    CHECK_CONTAINS(page, "&lt;b&gt;from ragged");
    CHECK_CONTAINS(page, "a &lt; b");
    CHECK_FALSE(contains(terminal + page, "from one"));
}

TEST_CASE("a case is explained by its own errors") {
    const ResultView view(with_an_overrun());
    CHECK(view.cases.at(0).explanation.empty());
    CHECK(view.cases.at(1).remark == "out_of_bounds");
    CHECK(view.cases.at(2).explanation.starts_with("out_of_bounds at kernel.cu:1, as in ragged: thread"));
}

TEST_CASE("a table lines up by the columns that text takes") {
    Table table({{Align::left}, {Align::right, 4}});
    table.add_row({"名前", "1"});
    table.add_row({"a\x1b", "22", "x"});
    CHECK(table.lines() == std::vector<std::string>{"名前      1", "a\\x1b    22  x"});
}
