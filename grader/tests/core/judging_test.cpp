#include <algorithm>
#include <cmath>
#include <set>

#include "device/kernel_table.hpp"
#include "fixture.hpp"
#include "problem/trial.hpp"
#include "report/terminal.hpp"
#include "result/score.hpp"
#include "system/page.hpp"
#include "worker/launch_rules.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

Assignment two_cases() {
    Assignment assignment;
    assignment.cases = {{.name = "light", .weight = 1}, {.name = "heavy", .scale = Scale::timed, .weight = 3}};
    assignment.points = {.correctness = 70, .speed = 30, .curve = {{0.2, 0.5}, {0.8, 1}}};
    return assignment;
}

Result scored(Verdict light, Verdict heavy, const std::optional<SpeedObstacle>& obstacle, double ratio = 0.5) {
    Result result;
    result.cases = {{"light", light}, {"heavy", heavy}};
    result.cases[1].timing = Timing{.milliseconds = 1, .reference_milliseconds = ratio, .ratio = ratio};
    result.speed_obstacle = obstacle;
    score_result(result, two_cases());
    return result;
}

}  // namespace

TEST_SUITE_BEGIN("units");

TEST_CASE("the bound is sharp, and nothing that is not a number passes it") {
    const Bound bound{.per_scale = 32 * 0x1p-24};
    CHECK(within(bound, 1 + 32 * 0x1p-24 * 4, 1, 4));
    CHECK_FALSE(within(bound, 1 + 33 * 0x1p-24 * 4, 1, 4));
    CHECK_FALSE(within(bound, NAN, 1, 4));
    CHECK_FALSE(within(bound, NAN, NAN, NAN));
    CHECK_FALSE(within(bound, INFINITY, 1, INFINITY));
    CHECK(within({}, -0.0, 0.0, 0));
}

TEST_CASE("points follow the weights and the curve") {
    CHECK(scored(Verdict::pass, Verdict::pass, {}).score == 92.5);
    CHECK(scored(Verdict::pass, Verdict::pass, {}, 3).score == 100);
    CHECK(scored(Verdict::pass, Verdict::pass, {}, 0.1).score == 77.5);
    const Result partly = scored(Verdict::fail, Verdict::pass, {});
    CHECK(partly.score == 52.5);
    CHECK(partly.max_score == 100);
    CHECK(partly.complete);
}

TEST_CASE("what was not measured is left out, and never counted as zero") {
    const Result no_card = scored(Verdict::pass, Verdict::pass, SpeedObstacle{SpeedObstacle::Reason::no_gpu});
    CHECK(score_text(no_card) == "70 of 70; 30 more need a GPU");
    CHECK_FALSE(no_card.complete);
    const Result unjudged = scored(Verdict::pass, Verdict::not_graded, {});
    CHECK(unjudged.verdict == Verdict::not_graded);
    CHECK_CONTAINS(to_json_line(unjudged), R"("score":null)");
    CHECK(scored(Verdict::fail, Verdict::not_graded, {}).verdict == Verdict::fail);
}

TEST_CASE("a result comes back unchanged from its JSON") {
    Result result = scored(Verdict::fail, Verdict::pass, {});
    result.findings = {{.cause = Cause::race_in_lockstep, .where = {"a.cu", 3}, .related = {"b.cuh", 4}},
                       {Cause::trap}};
    const Result back = result_from_json(to_json_line(result));
    CHECK(to_json_line(back) == to_json_line(result));
    CHECK(back.findings[0].related.line == 4);
    CHECK(back.cases[1].timing->ratio == 0.5);
}

TEST_CASE("the report keeps to its width and prints no control character, whatever the student wrote") {
    Result result = scored(Verdict::fail, Verdict::pass, {});
    const std::string nasty =
        "\x1B[2J\r\xFF" + replace_all(std::string(90, 'x'), "x", "\u5B57") + " " + std::string(300, 'y');
    result.file = result.cases[0].printed = nasty;
    result.findings = {
        {.evidence = StoredWords{nasty, nasty, nasty}, .where = {nasty, 3}, .cases = {"light"}, .source = nasty}};
    const std::string report = terminal_report(result, {});
    for (const std::string_view line : split(report, '\n')) CHECK(display_width(line) <= 100);
    CHECK(report.find_first_of("\x1B\r\xFF") == std::string::npos);
    CHECK_CONTAINS(terminal_report(result, {.colour = true}), "\x1B[1;31mFAIL");
}

TEST_CASE("samples are spread over the array and take in its edges") {
    const std::vector<std::uint64_t> indices = sample_indices({1000, 777}, 2048, 5);
    CHECK(std::set(indices.begin(), indices.end()).size() == 2048);
    CHECK(indices.front() == 0);
    CHECK(indices.back() == 776999);
    CHECK(std::count_if(indices.begin(), indices.end(), [](std::uint64_t index) { return index % 777 == 776; }) > 50);
    CHECK(sample_indices({2, 3}, 2048, 5).size() == 6);
}

TEST_CASE("kernels' parameters and resources are read from the compiler's output") {
    const auto kernels = read_kernel_table(
        ".visible .entry k(\n\t.param .u32 k_0,\n\t.param .u64 .ptr .align 1 k_1,\n\t.param .u8 k_2,\n"
        "\t.param .align 16 .b8 k_3[32]\n)\n.maxntid 16, 16, 1\n{\n\t.param .b64 inner;\n}\n",
        "ptxas info    : Function properties for k\n    8 bytes stack frame, 4 bytes spill stores\n"
        "ptxas info    : Used 130 registers, used 1 barriers, 2048 bytes smem\n");
    REQUIRE(kernels.size() == 1);
    KernelInfo kernel = kernels[0];
    CHECK(kernel.parameters[1].offset == 8);
    CHECK(kernel.parameter_bytes == 64);
    CHECK(kernel.spill_bytes == 4);
    CHECK_FALSE(refuse_launch(kernel, {1, 65535, 1}, {256, 1, 1}, 47104));
    CHECK(refuse_launch(kernel, {1, 65536, 1}, {256, 1, 1}, 0));
    CHECK(refuse_launch(kernel, {}, {257, 1, 1}, 0));
    CHECK(refuse_launch(kernel, {}, {256, 1, 1}, 47105));
    CHECK(refuse_launch(kernel, {}, {1U << 31, 1U << 31, 4}, 0));
    kernel.declared_threads = 1024;
    CHECK_FALSE(refuse_launch(kernel, {}, {384, 1, 1}, 0));
    CHECK(refuse_launch(kernel, {}, {385, 1, 1}, 0));
}

TEST_SUITE_END();
