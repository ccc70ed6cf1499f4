// From made-up estimates to what a student reads.
#include "analysis/speed_advice.hpp"

#include "analysis/speed_outlook.hpp"
#include "fixture.hpp"
#include "report/result_html.hpp"
#include "report/terminal.hpp"
#include "report/words/speed_advice.hpp"
#include "result/score.hpp"
#include "result/signs.hpp"

using namespace kgrade;

namespace {

Assignment laddered() {
    Assignment assignment;
    assignment.cases = {{.name = "small"}, {.name = "timed", .scale = Scale::timed}};
    assignment.points = {.correctness = 70, .speed = 30, .curve = {{0.8, 1}}};
    assignment.ladder = {
        {"plain.cu", 0.1, "Be plain.", {}, RungWork{9000, 2000, 0}},
        {"tiles.cu", 0.3, "Use <tiles>.", {Waste::repeated_loads}, RungWork{5000, 100, 2000}},
        {"patches.cu", 0.5, "Use patches.", {Waste::operand_loads}, RungWork{2000, 50, 500}},
        {"large_patches.cu", 0.8, "Use large patches.", {Waste::operand_loads}, RungWork{1500, 20, 100}},
    };
    return assignment;
}

Saving saving_at(Waste waste, double milliseconds, int line) { return {waste, milliseconds, {{{"a.cu", line}, 1}}}; }

/// Of 10 ms, at a fifth of the reference's speed.
Result estimated(std::vector<Saving> savings) {
    const LaunchEstimate launch{.kernel = "_Z4workv",
                                .grid = {64},
                                .block = {256},
                                .milliseconds = 10,
                                .limits = {{SpeedLimit::l1, 9, {{{"a.cu", 4}, 0.6}}}},
                                .savings = std::move(savings)};
    Result result{.file = "a.cu",
                  .cases = {{.name = "small", .verdict = Verdict::pass}},
                  .speed_obstacle = SpeedObstacle{SpeedObstacle::Reason::no_gpu}};
    result.estimate = {
        .card = "h100", .ratio = 0.2, .cases = {{"timed", 10, SpeedLimit::l1, {launch}, {7000, 1000, 0}}}};
    score_result(result, laddered());
    apply_spec_to_estimate(result, laddered());
    return result;
}

/// With runs of spaces and line ends as one space.
std::string report_of(const Result& result, ReportStyle style = {}) {
    std::string text = replace_all(terminal_report(result, style), "\n", " ");
    while (contains(text, "  ")) text = replace_all(text, "  ", " ");
    return text;
}

}  // namespace

TEST_CASE("an estimate is shown with its points and its error, and changes no score") {
    Result result = estimated({});
    const std::string report = report_of(result);
    CHECK_CONTAINS(report, "Estimate for the H100 (not measured, and never in a score) About 10 ms in timed");
    CHECK_CONTAINS(report, "would earn about 7.5 of the 30 speed points");
    CHECK_CONTAINS(report, usual_error_sentence());
    CHECK_CONTAINS(report, "90% of the time, 60% of it for a.cu:4");
    score_result(result, laddered());
    CHECK(result.score == 70);
    CHECK(result.speed.score == 0);
    CHECK_FALSE(result.ratio.has_value());
}

TEST_CASE("an estimate gives way to a time from the same card, and advice to full marks") {
    Result result = estimated({saving_at(Waste::barriers, 4, 7)});
    result.device = DeviceKind::gpu;
    result.card = "Tesla T4";
    result.speed_obstacle.reset();
    result.cases.push_back(
        {.name = "timed", .verdict = Verdict::pass, .timing = Timing{.milliseconds = 9, .ratio = 0.4}});
    score_result(result, laddered());
    CHECK_CONTAINS(report_of(result), "Estimate for the H100");
    result.card = "NVIDIA H100 80GB HBM3";
    CHECK_FALSE(contains(report_of(result), "Estimate for"));
    CHECK_CONTAINS(report_of(result), "a.cu:7, to save about 40% of the time");

    result.cases.back().timing->ratio = 0.9;
    score_result(result, laddered());
    CHECK_FALSE(contains(report_of(result), "What to change"));
    CHECK(result_from_json(to_json_line(result)).next_step.empty());
}

TEST_CASE("advice is ordered by its gain over all launches, and a small gain gets none") {
    Result result = estimated(
        {saving_at(Waste::barriers, 3, 7), saving_at(Waste::float64, 2, 8), saving_at(Waste::divisions, 0.8, 9)});
    std::vector<LaunchEstimate>& launches = result.estimate->cases[0].launches;
    launches.push_back({.savings = {saving_at(Waste::float64, 2.5, 20)}});
    const std::vector<SpeedAdvice> advice = speed_advice(result);
    REQUIRE(advice.size() == 2);
    CHECK(advice[0].waste == Waste::float64);
    CHECK(advice[0].gain == doctest::Approx(0.45));
    CHECK(advice[0].where.line == 20);
    CHECK(advice[1].waste == Waste::barriers);

    CHECK(speed_advice(estimated({saving_at(Waste::divisions, 0.8, 9)})).size() == 1);
    CHECK(speed_advice(estimated({saving_at(Waste::divisions, 0.3, 9)})).empty());
}

TEST_CASE("a kernel that could earn more is told why it gets no advice") {
    Result result = estimated({});
    CHECK_CONTAINS(report_of(result), "None of the changes");
    result.estimate->speed_points = 30;
    CHECK_FALSE(contains(report_of(result), "None of the changes"));
    result.estimate->cases[0].launches.clear();
    CHECK_CONTAINS(report_of(result), "far from what kgrade's model expects");
    result.estimate.reset();
    CHECK_FALSE(contains(report_of(result), "no estimate"));
    result.estimate_withheld = true;
    CHECK_CONTAINS(report_of(result), "There is no estimate");
}

TEST_CASE("blocks that repeat each other's work are told to stop that, and not how to do it faster") {
    Result result = estimated({saving_at(Waste::operand_loads, 4, 7)});
    result.findings = {{Cause::race_of_equal_values}};
    CHECK_CONTAINS(report_of(result), "What to change");
    result.findings[0].clue = Clue{Sign::step_shorter_than_grid};
    CHECK_FALSE(contains(report_of(result), "What to change"));
    CHECK_CONTAINS(report_of(result), "Mend the step of that loop first");
}

TEST_CASE("a gain in one case of two counts as the score would count it, and the case is named") {
    Result result = estimated({{Waste::few_blocks, 7.5}});
    result.estimate->cases.push_back({.name = "other", .milliseconds = 100});
    const SpeedAdvice advice = speed_advice(result).at(0);
    CHECK(advice.gain == doctest::Approx(0.5));
    CHECK(advice.case_name == "timed");
    CHECK_CONTAINS(report_of(result), "only 64 blocks of 256 threads");
}

TEST_CASE("a rung is offered only if it mends the first fault, is faster, and does what the kernel does not") {
    const auto idea_for = [](const Result& result) { return speed_advice(result).at(0).rung.value_or(Rung{}).idea; };
    CHECK(idea_for(estimated({saving_at(Waste::bank_conflicts, 5, 4)})).empty());

    Result result = estimated({saving_at(Waste::repeated_loads, 5, 4)});
    CHECK(idea_for(result) == "Use <tiles>.");
    result.estimate->ratio = 0.3;
    CHECK(idea_for(result).empty());

    result = estimated({saving_at(Waste::operand_loads, 5, 4)});
    CHECK(idea_for(result) == "Use patches.");
    result.estimate->cases[0].per_output = {.global_loads = 50, .shared_loads = 400};
    CHECK(idea_for(result) == "Use large patches.");
    // The same patches, with loads that are not merged.
    result.estimate->cases[0].per_output = {.global_loads = 800};
    CHECK(idea_for(result) == "Use large patches.");
    result.estimate->cases[0].per_output = {.global_loads = 20, .shared_loads = 100};
    CHECK(idea_for(result).empty());
}

TEST_CASE("the student's work for each output stands between its neighbours on the ladder") {
    const Result result = estimated({});
    CHECK_CONTAINS(report_of(result),
                   "ratio plain 2,000 0 9,000 0.1 yours 1,000 0 7,000 0.2 tiles 100 2,000 5,000 0.3 Correct");
    CHECK_CONTAINS(report_of(result, {.explain = true}), "large patches 20 100 1,500 0.8");
    CHECK_CONTAINS(report_of(estimated({saving_at(Waste::operand_loads, 5, 4)})),
                   "0.3 patches 50 500 2,000 0.5 Correct");
}

TEST_CASE("the advice survives being stored, and is text on a page") {
    const Result result = estimated({saving_at(Waste::repeated_loads, 5, 2)});
    const Result stored = result_from_json(to_json_line(result));
    CHECK(report_of(stored, {.explain = true}) == report_of(result, {.explain = true}));
    CHECK_CONTAINS(stored.next_step, "a.cu:2, to save about 50% of the time");
    CHECK_CONTAINS(stored.next_step, "Use <tiles>.");

    const std::string page = result_html(ResultView(stored), Submission::from_text("a.cu", "one\ntwo\n")).text;
    CHECK_CONTAINS(page, "Use &lt;tiles&gt;.");
    CHECK_CONTAINS(page, "class=\"flagged\">two");
    CHECK_CONTAINS(page, "never in a score");
}

TEST_CASE("a record from before there were estimates keeps its next step") {
    Result result = estimated({});
    result.estimate.reset();
    result.next_step = "An old idea.";
    CHECK_CONTAINS(report_of(result_from_json(to_json_line(result))), "Next step An old idea.");
}
