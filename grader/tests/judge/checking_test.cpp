// How calls are judged, on the card above all.
#include <algorithm>
#include <cmath>

#include "fake_course.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

/// An element of the timed case that the trial has no value for.
std::uint64_t unsampled_element(FakeCourse& fake) {
    const std::vector<std::uint64_t>& sampled = fake.judge().trials().back().outputs.at(0).indices;
    std::uint64_t index = 0;
    while (std::binary_search(sampled.begin(), sampled.end(), index)) ++index;
    return index;
}

void expect_only_timed_case_fails(const Result& result) {
    CHECK(case_named(result, "timed").verdict == Verdict::fail);
    CHECK_FALSE(case_named(result, "timed").timing);
    CHECK(result.score == 45);
    CHECK(result.max_score == 100);
}

void expect_grader_fault(const Result& result) {
    CHECK_VERDICT(result, not_graded);
    REQUIRE(result.not_graded);
    CHECK(result.not_graded->reason == NotGraded::Reason::grader_fault);
    CHECK(result.findings.empty());
    CHECK_FALSE(result.score);
}

Script stopping_on_card(int rows, Cause cause) {
    return [=](const FakeCall& call, FakeReply& reply) {
        if (call.on_card && call.rows == rows) reply.stop_with(cause);
    };
}

}  // namespace

TEST_SUITE_BEGIN("judge");

TEST_CASE("the reference finds a wrong element that no sample holds") {
    FakeCourse fake;
    const std::uint64_t element = unsampled_element(fake);
    fake.machine->submission = [&](const FakeCall& call, FakeReply& reply) {
        if (call.rows == timed_rows) reply.output.at(element) = 7;
    };
    const Result result = fake.examine();
    expect_only_timed_case_fails(result);
    const Finding finding = finding_of(result, FindingKind::mismatch);
    CHECK(finding.subject.element == static_cast<std::int64_t>(element));
    CHECK(evidence_of<WrongOutput>(finding).got == 7);
    CHECK(evidence_of<WrongOutput>(finding).compared == timed_rows * 16);
    CHECK(fake.timed_calls() == 0);
}

TEST_CASE("agreeing with a wrong reference is not enough") {
    FakeCourse fake;
    fake.machine->submission = [](const FakeCall& call, FakeReply& reply) {
        if (call.rows == timed_rows) reply.output.back() = 7;
    };
    fake.machine->reference = fake.machine->submission;
    expect_only_timed_case_fails(fake.examine());
}

TEST_CASE("no answer is in memory while the submission runs") {
    FakeCourse fake;
    fake.examine();
    REQUIRE(fake.timed_calls() == 5);
    for (const FakeCall& call : fake.machine->submission_calls) CHECK_FALSE(call.answers_in_memory);
    // The reference runs beside the submission's output, so the fake can see one.
    CHECK(fake.machine->reference_calls.at(0).answers_in_memory);
}

TEST_CASE("a reference that fails is nobody's zero") {
    FakeCourse fake;
    SUBCASE("it crashes") {
        fake.machine->reference = stopping_on_card(large_rows, Cause::gpu_illegal_address);
        const Result result = fake.examine();
        expect_grader_fault(result);
        CHECK(result.not_graded->finding.value_or(Finding{}).cause == Cause::gpu_illegal_address);
    }
    SUBCASE("it gives NaN") {
        fake.machine->reference = [](const FakeCall&, FakeReply& reply) { reply.output.front() = NAN; };
        expect_grader_fault(fake.examine());
    }
}

TEST_CASE("an oracle that fails on a timed run's values is nobody's zero") {
    FakeCourse fake;
    fake.remove_reference();
    fake.machine->submission = [&](const FakeCall& call, FakeReply&) { fake.oracle_fails = call.timed(); };
    expect_grader_fault(fake.examine());
}

TEST_CASE("every timed run has new values and is checked") {
    FakeCourse fake;
    SUBCASE("by the reference") {}
    SUBCASE("by the oracle") { fake.remove_reference(); }

    // It replays the checked call, or else the first timed one.
    for (const std::size_t honest_calls : {1, 2}) {
        std::vector<std::vector<float>> outputs;
        fake.machine->submission = [&](const FakeCall& call, FakeReply& reply) {
            if (!call.on_card || call.rows != timed_rows) return;
            if (outputs.size() < honest_calls) outputs.push_back(reply.output);
            reply.output = outputs.back();
        };
        const Result replayed = fake.examine();
        CHECK(case_named(replayed, "timed").verdict == Verdict::fail);
        CHECK(has_kind(replayed.findings, FindingKind::mismatch));
        CHECK(replayed.score == 45);
        // On a used worker the failure would be tried again, with the script part of the way through.
        fake.judge().release_workers();
    }
}

TEST_CASE("a timed run cannot lean on what the run before it wrote") {
    FakeCourse fake;
    fake.machine->submission = [](const FakeCall& call, FakeReply& reply) {
        if (call.timed() && call.earlier_timed_calls == 3) reply.output.pop_back();
    };
    const Result result = fake.examine();
    expect_only_timed_case_fails(result);
    CHECK(has_kind(result.findings, FindingKind::unwritten_output));
}

TEST_CASE("slowness costs the speed points alone on a timed case, and fails a large one") {
    for (const Cause cause :
         {Cause::gpu_time_limit, Cause::host_time_limit, Cause::operation_limit, Cause::runtime_call_limit}) {
        FakeCourse fake;
        fake.machine->submission = stopping_on_card(timed_rows, cause);
        const Result slow = fake.examine();
        CHECK_VERDICT(slow, pass);
        CHECK(case_named(slow, "timed").too_slow);
        CHECK(slow.findings.at(0).costs_speed_only);
        CHECK(slow.score == 60);
        CHECK(slow.max_score == 100);

        fake.machine->submission = stopping_on_card(large_rows, cause);
        const Result unfinished = fake.examine();
        CHECK(case_named(unfinished, "large").verdict == Verdict::fail);
        CHECK(unfinished.score == 45);
    }
}

TEST_CASE("other limits, slowness beside a fault, and slowness on a small shape fail the case") {
    FakeCourse fake;
    SUBCASE("another limit") { fake.machine->submission = stopping_on_card(timed_rows, Cause::allocation_limit); }
    SUBCASE("a small shape") { fake.machine->submission = stopping_on_card(small_rows, Cause::gpu_time_limit); }
    SUBCASE("beside a fault") {
        fake.machine->submission = [](const FakeCall& call, FakeReply& reply) {
            stopping_on_card(timed_rows, Cause::gpu_time_limit)(call, reply);
            stopping_on_card(timed_rows, Cause::gpu_writes_past_end)(call, reply);
        };
    }
    const Result result = fake.examine();
    CHECK_VERDICT(result, fail);
    CHECK(result.score == 45);
}

TEST_CASE("running out of time beside another program is not the student's fault") {
    FakeCourse fake;
    fake.machine->submission = stopping_on_card(small_rows, Cause::gpu_time_limit);
    fake.machine->later_contention = 0.5;
    expect_grader_fault(fake.examine());
}

TEST_CASE("after a time-out, the later cases get less time") {
    FakeCourse fake;
    fake.cards.clear();
    fake.machine->submission = [](const FakeCall&, FakeReply& reply) { reply.stop_with(Cause::instruction_limit); };
    fake.examine();
    const std::vector<FakeCall>& calls = fake.machine->submission_calls;
    REQUIRE(calls.size() == 4);
    CHECK(calls[0].seconds == 5);
    CHECK(calls[1].seconds == 1);
    CHECK(calls[2].seconds == 20);  // A large case's points are at stake.
    CHECK(calls[3].seconds == 2);
    CHECK(calls[1].instruction_limit == calls[0].instruction_limit / 10);
    CHECK(calls[3].instruction_limit == calls[1].instruction_limit);
}

TEST_CASE("a program that has seen secret values is not the one that runs a public case") {
    FakeCourse fake;
    fake.cards.clear();
    fake.machine->submission = [](const FakeCall&, FakeReply& reply) { reply.result.printed = "seen"; };
    const Problem& problem = fake.judge().problem();
    Trial secret = problem.seeded_trial(problem.assignment().cases.at(0), "secret");
    secret.secret = true;
    const Trial open = problem.seeded_trial(problem.assignment().cases.at(1), public_seed);
    fake.judge().set_trials({open, secret, open}, grade_policy);

    const Result result = fake.examine();
    const std::vector<FakeCall>& calls = fake.machine->submission_calls;
    CHECK(calls.at(1).session == calls.at(0).session);
    CHECK(calls.at(2).session != calls.at(1).session);
    CHECK(case_named(result, "small").printed.empty());
    CHECK(case_named(result, "other_small").printed == "seen");
}

TEST_CASE("a result that quotes a source in another encoding says so") {
    FakeCourse fake;
    const auto notices_for = [&](const std::string& source) { return fake.examine(source).notices; };
    const std::vector<Notice> notices = notices_for("#error caf\xE9 noir\n");
    REQUIRE(notices.size() == 1);
    CHECK(notices[0].reason == Notice::Reason::source_not_utf8);
    CHECK(notices[0].name == "mine.cu");
    CHECK(notices_for("#error caf\xC3\xA9\n").empty());
    CHECK(notices_for("#error\n// caf\xE9 noir\n").empty());
}

TEST_CASE("trusted code gives its outputs, and what is wrong with them") {
    FakeCourse fake;
    const SubmissionJudge& judge = fake.judge();
    const Trial& trial = judge.trials().back();
    const TrustedRun right = judge.run_trusted({}, trial, fake.cards.front(), WantedOutputs::all_elements);
    CHECK(right.findings.empty());
    CHECK(right.checked_elements.at("c").numbers() == trial.outputs.at(0).want);
    CHECK(right.all_elements.at("c").count() == timed_rows * 16);
    CHECK(fake.machine->submission_calls.at(0).card_reserved);

    fake.machine->submission = [](const FakeCall&, FakeReply& reply) { reply.output.front() = 7; };
    const TrustedRun wrong = judge.run_trusted({}, trial, std::nullopt, WantedOutputs::checked_elements);
    CHECK(has_kind(wrong.findings, FindingKind::mismatch));
    CHECK(wrong.all_elements.empty());
}

TEST_SUITE_END();
