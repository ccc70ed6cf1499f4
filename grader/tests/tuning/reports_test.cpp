// The parts that follow a card's measurements, on made-up ones.
#include "fixture.hpp"
#include "system/csv.hpp"
#include "tuning/bench.hpp"
#include "tuning/sweep_report.hpp"

using namespace kgrade;

namespace {

Variant variant(const std::string& value, Standing standing, double milliseconds, const std::string& reason = "") {
    Measurement measured;
    if (milliseconds > 0) measured = {{{"_Z3addv", {64, 32}, {16, 8}, 1, 12, 0, 0, 0.5}}, Timing{milliseconds}};
    return {"=<b>.cu", {{"BX", value}}, standing, reason, {measured}};
}

Sweep made_up_sweep() {
    const Card card{.name = "Card", .peak_bytes_per_second = 4e12, .peak_flops = 5e13};
    Sweep sweep{"add", Rate::bytes, card, card.name, "geam", {{"BX", {"-8", "16", "32", "64"}}}};
    sweep.shapes = {{"rows=1 cols=2", 5e8, 6e9, 400, "", 1.6}};
    sweep.variants = {variant("-8", Standing::right, 4), variant("16", Standing::right, 2),
                      variant("32", Standing::wrong, 1, "<script>"),
                      variant("64", Standing::unlaunchable, 0, "too large")};
    return sweep;
}

/// With runs of spaces as one.
std::string squeezed(std::string text) {
    while (contains(text, "  ")) text = replace_all(text, "  ", " ");
    return text;
}

}  // namespace

TEST_SUITE_BEGIN("speed_units");

TEST_CASE("the best row is the fastest right one, and a wrong one keeps its time") {
    const std::string text = squeezed(sweep_report(made_up_sweep(), false));
    CHECK_CONTAINS(text, " 16 64x32 16x8 12 50% 2.0000 0.0% 3,000 200 0.800 best\n");
    CHECK_CONTAINS(text, " 1.0000 0.0% 6,000 400 1.600 wrong [1]\n");
    CHECK_CONTAINS(text, " 64 - - - - - - - - - cannot launch [2]\n");
    CHECK_CONTAINS(text, "[2] too large");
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
    for (const char* unwanted : {"<script", "<b>", "http", "nan"}) CHECK_FALSE(contains(page, unwanted));
}

TEST_CASE("bench says which targets are met, and leaves out what it lacks") {
    Bench bench{{.name = "Card", .peak_bytes_per_second = 4e12}, "13.0", {3e12, 2e12, 1e13}};
    const Timing time{.milliseconds = 2, .ratio = 0.96, .flops = 1e10, .bytes = 4e9};
    bench.rows = {{"add", "4x4", Rate::bytes, "geam", 0.99, time, 1.92},
                  {"matmul", "4x4x4", Rate::flops, "gemm", 0.95, time, 1.92},
                  {"gemv", "4x4", Rate::bytes, "", 0, {.milliseconds = 2, .bytes = 4e9}}};
    const std::string text = squeezed(bench_report(bench, false));
    CHECK_CONTAINS(text, "read 3,000 GB/s 75% of the 4,000");
    CHECK_CONTAINS(text, "add 4x4 2.0000 2,000 GB/s geam 1.9200 0.960 0.99 MISSED\n");
    CHECK_CONTAINS(text, "5,000 GFLOP/s gemm 1.9200 0.960 0.95 met\n");
    CHECK_CONTAINS(text, "gemv 4x4 2.0000 2,000 GB/s - - - -\n");
}

TEST_SUITE_END();
