#include "result/score.hpp"

#include "fixture.hpp"
#include "report/view.hpp"

using namespace kgrade;

namespace {

Assignment two_cases() {
    Assignment assignment;
    assignment.cases = {{.name = "light", .weight = 1}, {.name = "heavy", .scale = Scale::timed, .weight = 3}};
    assignment.points = {.correctness = 70, .speed = 30, .curve = {{0.2, 0.5}, {0.8, 1}}};
    return assignment;
}

/// Both cases pass, and the heavy one has this ratio to the reference.
Result timed_at(double ratio) {
    Result result;
    result.cases = {{"light", Verdict::pass}, {"heavy", Verdict::pass}};
    result.cases[1].timing = Timing{.milliseconds = 1, .reference_milliseconds = ratio, .ratio = ratio};
    return result;
}

Result with_verdicts(Verdict light, Verdict heavy) {
    Result result = timed_at(0.5);
    result.cases[0].verdict = light;
    result.cases[1].verdict = heavy;
    return result;
}

Result scored(Result result) {
    score_result(result, two_cases());
    return result;
}

}  // namespace

TEST_CASE("points follow the weights and the curve") {
    CHECK(scored(timed_at(0.5)).score == 92.5);
    CHECK(scored(timed_at(3)).score == 100);
    CHECK(scored(timed_at(0.1)).score == 77.5);
    const Result partly = scored(with_verdicts(Verdict::fail, Verdict::pass));
    CHECK(partly.score == 52.5);
    CHECK(partly.max_score == 100);
    CHECK(partly.complete);
}

TEST_CASE("only a full mark shows as one") { CHECK(scored(timed_at(0.79999)).score == 99.99); }

TEST_CASE("what was not measured is left out, and never counted as zero") {
    Result no_card = timed_at(0.5);
    no_card.speed_obstacle = {.reason = SpeedObstacle::Reason::no_gpu};
    CHECK(score_text(scored(no_card)) == "70 of 70; 30 more need a GPU");
    CHECK_FALSE(scored(no_card).complete);

    const Result unjudged = scored(with_verdicts(Verdict::pass, Verdict::not_graded));
    CHECK_VERDICT(unjudged, not_graded);
    CHECK_CONTAINS(to_json_line(unjudged), R"("score":null)");

    const Result failed = scored(with_verdicts(Verdict::fail, Verdict::not_graded));
    CHECK_VERDICT(failed, fail);
    CHECK(subscore_text(failed.correctness) == "0 of 17.5");
}

TEST_CASE("a case that is too slow to finish costs the speed points alone") {
    Result result = with_verdicts(Verdict::pass, Verdict::not_graded);
    result.cases[1].too_slow = true;
    CHECK_VERDICT(scored(result), pass);
    CHECK(score_text(scored(result)) == "70 of 100");
}

TEST_CASE("work that no kernel does earns nothing, even in the cases that pass") {
    Result result = timed_at(0.5);
    result.findings = {{Cause::computed_on_host}};
    CHECK(score_text(scored(result)) == "0 of 100");
}
