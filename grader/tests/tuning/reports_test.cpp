// The parts that follow a card's measurements, on made-up ones.
#include "fixture.hpp"
#include "system/csv.hpp"
#include "system/page.hpp"
#include "tuning/bench_report.hpp"
#include "tuning/sweep_report.hpp"

using namespace kgrade;

namespace {

Variant timed_variant(const std::string& value, double milliseconds) {
    const KernelProfile kernel{
        .kernel = "_Z3addv", .grid = {64, 32}, .block = {16, 8}, .registers = 12, .occupancy = 0.5};
    const Measurement measured{.kernels = {kernel}, .timing = Timing{.milliseconds = milliseconds}};
    return {.file = "=<b>.cu", .macros = {{"BX", value}}, .measurements = {measured}};
}

Sweep made_up_sweep() {
    Variant wrong = timed_variant("32", 1);
    wrong.status = VariantStatus::wrong;
    wrong.first_error = {.cause = Cause::gpu_crash, .evidence = Quote{"<script>"}};
    Variant refused = timed_variant("64", 0);
    refused.measurements = {Measurement{}};
    refused.status = VariantStatus::unlaunchable;
    refused.first_error = {.cause = Cause::gpu_refuses_launch, .evidence = Quote{"too large"}};
    return {
        .assignment = "add",
        .rate = Rate::bytes,
        .card = Card{.name = "Card", .peak_bytes_per_second = 4e12, .peak_flops = 5e13},
        .axes = {{"BX", {"-8", "16", "32", "64"}}},
        .shapes = {{.sizes = "rows=1 cols=2",
                    .flops = 5e8,
                    .bytes = 6e9,
                    .serial_milliseconds = 400,
                    .library_milliseconds = 1.6}},
        .variants = {timed_variant("-8", 4), timed_variant("16", 2), wrong, refused},
        .library = "geam",
    };
}

/// With runs of spaces as one.
std::string squeezed(std::string text) {
    while (contains(text, "  ")) text = replace_all(text, "  ", " ");
    return text;
}

}  // namespace

TEST_SUITE_BEGIN("tuning_units");

TEST_CASE("the best row is the fastest right one, and a wrong one keeps its time") {
    const std::string text = squeezed(sweep_report(made_up_sweep(), false));
    CHECK_CONTAINS(text, " 16 64x32 16x8 12 50% 2.0000 0.0% 3,000 200 0.800 best\n");
    CHECK_CONTAINS(text, " 1.0000 0.0% 6,000 400 1.600 wrong [1]\n");
    CHECK_CONTAINS(text, " 64 - - - - - - - - - cannot launch [2]\n");
    CHECK_CONTAINS(text, "[2] bad_launch: the work that solve queues is refused by the GPU: too large");
}

TEST_CASE("with no card, the right rows are ranked by their estimates") {
    Sweep sweep = made_up_sweep();
    sweep.card.reset();
    sweep.estimated_for = "h200";
    const double estimates[] = {3, 5, 1};
    for (std::size_t row = 0; row < std::size(estimates); ++row) {
        sweep.variants[row].measurements[0].timing.reset();
        sweep.variants[row].measurements[0].estimate = CaseEstimate{.milliseconds = estimates[row]};
    }
    const std::string text = squeezed(sweep_report(sweep, false));
    CHECK_CONTAINS(text, " 50% 3.00 1 - - - - - best\n");
    CHECK_CONTAINS(text, " 50% 5.00 2 - - - - -\n");
    CHECK_CONTAINS(text, " 50% 1.00 - - - - - - wrong");
    CHECK_CONTAINS(text, "Best by estimate for the H200: =<b>.cu BX=-8, about 3.00 ms.");
    CHECK_CONTAINS(sweep_page(sweep), "Heat map: estimated GB/s");
}

TEST_CASE("a right variant without a time, and a library that is left out, each say why") {
    Sweep sweep = made_up_sweep();
    sweep.variants[0].measurements[0].timing.reset();
    sweep.variants[0].untimed = Untimed{.too_slow = true};
    sweep.library_error = "library.cu does not build";
    const std::string text = squeezed(sweep_report(sweep, false));
    CHECK_CONTAINS(text, " -8 64x32 16x8 12 50% - - - - - [1]\n");
    CHECK_CONTAINS(text, "[1] it is too slow to finish");
    CHECK_CONTAINS(text, "geam is left out: library.cu does not build");
}

TEST_CASE("the CSV has the same figures, and keeps text as text") {
    const std::vector<CsvRow> rows = parse_csv(sweep_csv(made_up_sweep()), ',');
    REQUIRE(rows.size() == 5);
    const auto cell = [&](int row, const char* key) { return rows[row].cell(rows[0].find({key})); };
    CHECK(cell(1, "file") == "'=<b>.cu");
    CHECK(cell(1, "bx") == "-8");
    CHECK(cell(2, "best") == "1");
    CHECK(cell(2, "gbpers") == "3000");
    CHECK(cell(2, "gfloppers") == "250");
    CHECK(cell(2, "vslibrary") == "0.8");
    CHECK(cell(3, "best") == "0");
    CHECK(cell(4, "milliseconds").empty());
}

TEST_CASE("the page has both charts, and keeps text as text") {
    const std::string page = sweep_page(made_up_sweep());
    CHECK_CONTAINS(page, ">3,000<small>best</small>");
    CHECK_CONTAINS(page, ">6,000<small>wrong</small>");
    CHECK_CONTAINS(page, "=&lt;b&gt;.cu BX=16: 75% of the roof");
    for (const char* unwanted : {"<script", "<b>", "://", "nan"}) CHECK_FALSE(contains(page, unwanted));
}

TEST_CASE("bench says which targets are met, and leaves out what it lacks") {
    const Timing time{.milliseconds = 2, .ratio = 0.96, .flops = 1e10, .bytes = 4e9};
    const BenchRow missed{.assignment = "add",
                          .shape = "4x4",
                          .library = "geam",
                          .target = 0.99,
                          .reference = time,
                          .library_milliseconds = 1.92};
    const BenchRow met{.assignment = "matmul",
                       .shape = "4x4x4",
                       .rate = Rate::flops,
                       .library = "gemm",
                       .target = 0.95,
                       .reference = time,
                       .library_milliseconds = 1.92};
    const BenchRow alone{.assignment = "gemv", .shape = "4x4", .reference = {.milliseconds = 2, .bytes = 4e9}};
    const Bench bench{
        .card = {.name = "Card", .peak_bytes_per_second = 4e12},
        .toolkit = "13.0",
        .ceilings = {.read_bytes = 3e12, .copy_bytes = 2e12, .flops = 1e13},
        .rows = {missed, met, alone},
    };
    const std::string text = squeezed(bench_report(bench, false));
    CHECK_CONTAINS(text, "read 3,000 GB/s 75% of the 4,000");
    CHECK_CONTAINS(text, "add 4x4 2.0000 2,000 GB/s geam 1.9200 0.960 0.99 MISSED\n");
    CHECK_CONTAINS(text, "5,000 GFLOP/s gemm 1.9200 0.960 0.95 met\n");
    CHECK_CONTAINS(text, "gemv 4x4 2.0000 2,000 GB/s - - - -\n");

    CHECK_FALSE(bench.meets_every_target());
    Bench good{.rows = {met, alone}};
    CHECK(good.meets_every_target());
    good.gaps.push_back({.reason = BenchGap::Reason::library_unbuilt});
    CHECK_FALSE(good.meets_every_target());
}

TEST_CASE("a long library name costs bench's table none of its columns") {
    const BenchRow row{
        .assignment = "add",
        .shape = "4x4",
        .library = std::string(page_width, 'x'),
        .target = 0.99,
        .reference = {.milliseconds = 2, .ratio = 0.96, .bytes = 4e9},
        .library_milliseconds = 1.92,
    };
    const std::string text = squeezed(bench_report({.rows = {row}}, false));
    CHECK_CONTAINS(text, "\n\nReference shape ms rate library ms ratio target\n");
    CHECK_CONTAINS(text, row.library + " 1.9200 0.960 0.99 MISSED\n\nMedians");
}

TEST_CASE("bench has faulted only if something that was built is not measured") {
    Bench bench{.gaps = {{.reason = BenchGap::Reason::library_unbuilt, .library = "geam", .error = "no cuBLAS"}}};
    CHECK_FALSE(bench.faulted());
    bench.gaps.push_back(
        {.reason = BenchGap::Reason::not_measured, .assignment = "add", .shape = "4x4", .error = "why"});
    CHECK(bench.faulted());
    CHECK_CONTAINS(bench_report(bench, false), "geam is left out: no cuBLAS\nadd at 4x4 is not measured: why\n");
}

TEST_SUITE_END();
