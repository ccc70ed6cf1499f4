// What each run policy changes.
#include "fake_course.hpp"
#include "system/error.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

Script wrong_at(int rows) {
    return [=](const FakeCall& call, FakeReply& reply) {
        if (call.rows == rows) reply.output.front() = 7;
    };
}

}  // namespace

TEST_SUITE_BEGIN("judge");

TEST_CASE("grade and check time the timed case alone") {
    for (const RunPolicy policy : {grade_policy, check_policy}) {
        FakeCourse fake;
        fake.policy = policy;
        const Result result = fake.examine();
        CHECK(result.score == 100);
        for (const CaseResult& one : result.cases) CHECK(one.timing.has_value() == (one.name == "timed"));
    }
}

TEST_CASE("grade keeps the emulator's failure off the card, hurries the rest, and times nothing") {
    FakeCourse fake;
    fake.machine->submission = wrong_at(small_rows);
    CHECK(fake.examine().score == 45);
    CHECK(fake.calls_on_card(small_rows).empty());
    CHECK(fake.calls_on_card(other_small_rows).at(0).seconds == 1);
    CHECK(fake.calls_on_card(timed_rows).at(0).seconds == 2);
    CHECK(fake.timed_calls() == 0);
}

TEST_CASE("grade times nothing after a failure on the card") {
    FakeCourse fake;
    fake.machine->submission = wrong_at(large_rows);
    CHECK(fake.examine().score == 45);
    CHECK(fake.timed_calls() == 0);
}

TEST_CASE("grade fails a case that is right on its public values alone, and marks what it found as hidden") {
    FakeCourse fake;
    fake.secret = "secret";
    std::vector<float> published;
    fake.machine->submission = [&](const FakeCall& call, FakeReply& reply) {
        if (call.rows != small_rows) return;
        if (published.empty()) published = reply.output;
        reply.output = published;
    };
    const Result result = fake.examine();
    CHECK(case_named(result, "small").verdict == Verdict::fail);
    CHECK(finding_of(result, FindingKind::mismatch).hidden);
}

TEST_CASE("a sweep times what is wrong, in full time, and says so once") {
    FakeCourse fake;
    fake.policy = sweep_policy;
    fake.machine->submission = [](const FakeCall&, FakeReply& reply) { reply.output.front() = 7; };
    const Judgement judgement = fake.judge().examine(Submission::from_text("mine.cu", ""));
    CHECK_VERDICT(judgement.result, fail);
    CHECK(timing_of(judgement.result).samples == 5);
    CHECK(judgement.outcomes.back().findings.size() == 1);
    CHECK(fake.calls_on_card(timed_rows).at(0).seconds == 20);
}

TEST_CASE("a probe times every case that passes, for no points") {
    FakeCourse fake;
    fake.policy = probe_policy;
    fake.machine->submission = wrong_at(large_rows);
    const Result result = fake.examine();
    for (const CaseResult& one : result.cases) CHECK(one.timing.has_value() == (one.name != "large"));
    CHECK(obstacle_of(result) == SpeedObstacle::Reason::not_a_listed_shape);
}

TEST_CASE("doctor tries the card alone, or else the emulator") {
    FakeCourse fake;
    fake.policy = doctor_policy;
    SUBCASE("with a card") {}
    SUBCASE("with none") { fake.cards.clear(); }
    fake.machine->submission = [](const FakeCall&, FakeReply& reply) { reply.output.clear(); };
    CHECK(has_kind(fake.examine().findings, FindingKind::unwritten_output));
    CHECK(fake.machine->submission_calls.size() == 4);
    for (const FakeCall& call : fake.machine->submission_calls) CHECK(call.on_card == !fake.cards.empty());
}

TEST_SUITE_END();
