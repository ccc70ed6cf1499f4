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
         {"outside a local array", "kernel.cu:1", "In ragged (n=33), 5 times, and in 1 other case.", "from ragged"}) {
        CHECK_CONTAINS(terminal, part);
        CHECK_CONTAINS(page, part);
    }
    CHECK_CONTAINS(page, "&lt;b&gt;from ragged");
    CHECK_CONTAINS(page, "a &lt; b");
    CHECK_FALSE(contains(terminal + page, "from one"));
}

TEST_CASE("a finding starts as a compiler's line does, however long, and with the file alone if it has no line") {
    Result result = with_an_overrun();
    const std::string long_name(120, 'f');
    result.findings.push_back({.cause = Cause::solve_missing, .evidence = Quote{"void " + long_name + "()"}});
    const std::string report = terminal_report(result, {});
    CHECK_CONTAINS(report, "\nkernel.cu:1: error: thread 1 of block 1 writes outside a local array [out_of_bounds]\n");
    CHECK_CONTAINS(report, "\nkernel.cu: error: there is no function named solve; it must be: void " + long_name +
                               "() [compile_error]\n");
}

TEST_CASE("a brief report of a failure lists many cases by verdict") {
    Result result = with_an_overrun();
    for (const char* name : {"a", "b", "c", "d"}) result.cases.push_back({.name = name, .verdict = Verdict::fail});
    CHECK_CONTAINS(terminal_report(result, {.brief = true}),
                   "  pass   1: one\n  FAIL   6: ragged, wide, a, b, c, d\n\n");
    CHECK_CONTAINS(terminal_report(result, {}), "  FAIL  wide    n=99  out_of_bounds\n");
}

TEST_CASE("a case is explained by its own errors") {
    const ResultView view(with_an_overrun());
    CHECK(view.cases.at(0).explanation.empty());
    CHECK(view.cases.at(1).remark == "out_of_bounds");
    CHECK(view.cases.at(2).explanation.starts_with("out_of_bounds at kernel.cu:1, as in ragged: thread"));
}

TEST_CASE(
    "but for headlines, the report keeps to its width, and it prints no control character, whatever the student "
    "wrote") {
    Result result = with_an_overrun();
    const std::string wide_letters = replace_all(std::string(90, 'x'), "x", "\u5B57");
    const std::string nasty = "\x1B[2J\r\xFF" + wide_letters + " " + std::string(300, 'y');
    result.file = nasty;
    result.cases[1].printed = nasty;
    result.findings = {
        {.evidence = StoredWords{nasty, nasty, nasty}, .where = {nasty, 3}, .cases = {"ragged"}, .source = nasty}};
    const std::string report = terminal_report(result, {});
    for (const std::string_view line : split(report, '\n')) {
        if (!line.ends_with("[crash]")) CHECK(display_width(line) <= page_width);
    }
    CHECK(report.find_first_of("\x1B\r\xFF") == std::string::npos);
    CHECK_CONTAINS(terminal_report(result, {.colour = true}), "\x1B[1;31mFAIL");
}

TEST_CASE("times stand in columns, each over the count of its dropped samples") {
    Result result;
    result.verdict = Verdict::pass;
    const Timing compared{.milliseconds = 2,
                          .spread = 0.01,
                          .reference_milliseconds = 1,
                          .ratio = 0.5,
                          .samples = 30,
                          .dropped = 2,
                          .bytes = 6.21e9};
    const Timing alone{.milliseconds = 0.5, .samples = 9, .bytes = 1e7};
    result.cases = {{.name = "small", .verdict = Verdict::pass},
                    {.name = "tall", .verdict = Verdict::pass, .timing = compared},
                    {.name = "wide", .verdict = Verdict::pass, .timing = alone}};
    CHECK_CONTAINS(terminal_report(result, {}),
                   "Time                  median   spread             rate     reference   ratio  samples\n"
                   "  tall             2.0000 ms    1.00%       3,105 GB/s     1.0000 ms   0.500       30\n"
                   "    2 more samples left out as throttled or disturbed\n"
                   "  wide             0.5000 ms    0.00%       20.00 GB/s             -       -        9\n");
}

TEST_CASE("a long file name costs the table of counts none of its columns") {
    const LineCounts in_main{.where = {"kernel.cu", 7}, .shared_requests = 2, .bank_conflicts = 3};
    const LineCounts in_header{.where = {"kernels/tiled_product.cuh", 12}, .shared_requests = 2, .bank_conflicts = 9};
    Result result;
    result.file = "kernel.cu";
    result.profiles = {{.lines = {in_main, in_header}}};
    const std::string report = terminal_report(result, {.explain = true});
    CHECK_CONTAINS(report, " 1.5\n  kernels/tiled_product.cuh:12\n");
    CHECK_CONTAINS(report, " 4.5\n");
}

TEST_CASE("a picture of wrong values is left out below their cause, unless all is asked for") {
    Result result = with_an_overrun();
    const WrongOutput wrong{.elements = 1, .compared = 2, .map = ErrorMap{.marks = {{Mark::right, Mark::wrong}}}};
    const Subject output{.storage = Storage{StorageKind::argument, "y", {2}}, .element = 1};
    result.findings.push_back({Cause::wrong_values, output, wrong});
    CHECK_FALSE(contains(terminal_report(result, {}), "X wrong"));
    CHECK_CONTAINS(terminal_report(result, {.explain = true}), "X wrong");
    result.findings.erase(result.findings.begin());
    CHECK_CONTAINS(terminal_report(result, {}), "X wrong");
}

TEST_CASE("a figure has three digits at least, and commas") {
    CHECK(figure(0) == "0");
    CHECK(figure(0.34216) == "0.342");
    CHECK(figure(41.23) == "41.2");
    CHECK(figure(999) == "999");
    CHECK(figure(1234567.8) == "1,234,568");
}

TEST_CASE("a table lines up by the columns that text takes") {
    Table table({{Align::left}, {Align::right, 4}});
    table.add_row({"名前", "1"});
    table.add_row({"a\x1b", "22", "x"});
    CHECK(table.lines() == std::vector<std::string>{"名前      1", "a\\x1b    22  x"});
}
