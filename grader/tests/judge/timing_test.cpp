// How a right submission is timed, and the points that follow.
#include <algorithm>

#include "device/timed_runs.hpp"
#include "fake_course.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

/// Holds the rule itself, and the judge, to stopping after `runs` when the times repeat this pattern.
void expect_stop(const std::vector<double>& pattern, std::size_t runs, StopReason reason) {
    std::vector<TimedRun> series;
    while (!has_enough_runs(series)) {
        series.push_back({.milliseconds = pattern[series.size() % pattern.size()], .reference_milliseconds = 1});
    }
    CHECK(series.size() == runs);
    CHECK(reason_to_stop(series) == reason);

    FakeCourse fake;
    fake.machine->submission = taking(pattern);
    const Timing timing = timing_of(fake.examine());
    CHECK(fake.timed_calls() == runs);
    CHECK(timing.samples + timing.dropped == static_cast<int>(runs));
}

/// The second timed run alone is changed.
Script once(const std::function<void(FakeReply&)>& change) {
    return [change](const FakeCall& call, FakeReply& reply) {
        if (call.timed() && call.earlier_timed_calls == 1) change(reply);
    };
}

void expect_one_run_dropped(FakeCourse& fake) {
    const Timing timing = timing_of(fake.examine());
    CHECK(timing.samples == 5);
    CHECK(timing.dropped == 1);
    CHECK(timing.ratio == 1);
    CHECK(timing.spread == 0);
}

void expect_busy_card(const Result& result) {
    CHECK_VERDICT(result, pass);
    CHECK(obstacle_of(result) == SpeedObstacle::Reason::card_busy);
    CHECK_FALSE(case_named(result, "timed").timing);
    CHECK(result.score == 60);
    CHECK(result.max_score == 60);
    CHECK_FALSE(result.complete);
}

void set_floor(FakeCourse& fake, double milliseconds) {
    fake.cards.front().peak_bytes_per_second = timed_bytes / 1.1 / (milliseconds / 1e3);
}

}  // namespace

TEST_SUITE_BEGIN("judge");

TEST_CASE("a steady kernel stops at five runs") {
    expect_stop({1}, 5, StopReason::precise_median);
    expect_stop({1, 1.001, 0.999}, 5, StopReason::precise_median);
}

TEST_CASE("a slow kernel stops as soon as a few runs agree") {
    expect_stop({5}, 3, StopReason::narrow_range);
    expect_stop({16}, 2, StopReason::narrow_range);
    expect_stop({30}, 2, StopReason::narrow_range);
    expect_stop({30, 30.1}, 2, StopReason::narrow_range);
    expect_stop({30, 30.2}, 9, StopReason::long_enough);
}

TEST_CASE("a slow and steady kernel is not run again and again for the reference's sake") {
    FakeCourse fake;
    fake.machine->submission = taking({25, 25.1});
    fake.machine->reference = taking({2.52, 2.56, 2.5});
    const Timing timing = timing_of(fake.examine());
    CHECK(fake.timed_calls() == 3);
    CHECK(timing.reference_milliseconds == 2.52);
}

TEST_CASE("a slow kernel that varies stops at seven runs") {
    expect_stop({100, 102, 98, 104, 96}, 7, StopReason::long_enough);
}

TEST_CASE("no kernel is timed for much over two seconds beside its longest run, or more than 41 times") {
    expect_stop({3000}, 2, StopReason::time_limit);
    expect_stop({700, 800, 900}, 4, StopReason::time_limit);
    expect_stop({7000, 1, 1, 1, 1}, 5, StopReason::narrow_range);
    expect_stop({1, 1.02, 0.98, 1.04, 0.96}, 41, StopReason::run_limit);
}

TEST_CASE("noise that the reference shares needs no more runs") {
    FakeCourse fake;
    fake.machine->submission = taking({1, 1.02, 0.98, 1.04, 0.96});
    fake.machine->reference = fake.machine->submission;
    CHECK(timing_of(fake.examine()).samples == 5);
}

TEST_CASE("throttled and disturbed runs are left out, counted and made up for") {
    FakeCourse fake;
    SUBCASE("the submission was disturbed") {
        fake.machine->submission = once([](FakeReply& reply) { reply.milliseconds = 1.3; });
    }
    SUBCASE("the reference was disturbed") {
        fake.machine->reference = once([](FakeReply& reply) { reply.milliseconds = 1.2; });
    }
    SUBCASE("the submission was throttled") {
        fake.machine->submission = once([](FakeReply& reply) { reply.clock_ghz = 1.8; });
    }
    SUBCASE("the first run of the reference was throttled, and again in its repeat") {
        fake.machine->reference = [](const FakeCall& call, FakeReply& reply) {
            if (call.earlier_timed_calls < 2) reply.clock_ghz = 1.8;
        };
    }
    expect_one_run_dropped(fake);
}

TEST_CASE("a throttled card costs neither the submission nor the reference another run, once it has had a rested one") {
    FakeCourse fake;
    int timed_runs_of_reference = 5;
    SUBCASE("during the reference's run") {
        fake.machine->reference = once([](FakeReply& reply) { reply.clock_ghz = 1.8, reply.milliseconds = 1.02; });
    }
    SUBCASE("before it, which then only gives the answers") {
        fake.machine->submission = once([](FakeReply& reply) { reply.clock_ghz = 1.86; });
        timed_runs_of_reference = 4;
    }
    const Timing timing = timing_of(fake.examine());
    CHECK(fake.timed_calls() == 5);
    CHECK(timing.samples == 5);
    CHECK(timing.ratio == 1);
    CHECK(std::ranges::count(fake.machine->reference_calls, true, &FakeCall::timed) == timed_runs_of_reference);
}

TEST_CASE("a call that throttles the card is still checked") {
    FakeCourse fake;
    fake.machine->submission = once([](FakeReply& reply) { reply.clock_ghz = 1.8, reply.output.back() = 7; });
    const Result result = fake.examine();
    CHECK_VERDICT(result, fail);
}

TEST_CASE("a time of the reference stands for one other run at most") {
    FakeCourse fake;
    fake.machine->submission = [](const FakeCall& call, FakeReply& reply) {
        if (call.timed()) reply.clock_ghz = 1.8;
    };
    CHECK(timing_of(fake.examine()).samples == 5);
    CHECK(std::ranges::count(fake.machine->reference_calls, true, &FakeCall::timed) == 3);
}

TEST_CASE("a reference that was throttled in its first run is timed again, and the submission is not") {
    FakeCourse fake;
    fake.machine->reference = [](const FakeCall& call, FakeReply& reply) {
        if (call.timed() && call.earlier_timed_calls == 0) reply.clock_ghz = 1.8, reply.milliseconds = 1.02;
    };
    const Timing timing = timing_of(fake.examine());
    CHECK(fake.timed_calls() == 5);
    CHECK(timing.samples == 5);
    CHECK(timing.ratio == 1);
    CHECK(std::ranges::count(fake.machine->reference_calls, true, &FakeCall::timed) == 6);
}

TEST_CASE("a slight dip of the clock is not throttling") {
    FakeCourse fake;
    fake.machine->submission = once([](FakeReply& reply) { reply.clock_ghz = 1.87; });
    CHECK(timing_of(fake.examine()).dropped == 0);
}

TEST_CASE("a kernel that is slow on most runs cannot have them dropped") {
    FakeCourse fake;
    fake.machine->submission = taking({5, 5, 1});
    CHECK(timing_of(fake.examine()).milliseconds == 5);
}

TEST_CASE("speed points follow the reference's time over the submission's") {
    FakeCourse fake;
    fake.machine->reference = taking({2});
    fake.machine->submission = taking({8});
    const Result slow = fake.examine();
    CHECK(slow.ratio.value_or(0) == doctest::Approx(0.25));
    CHECK(slow.score == 70);
    CHECK(slow.complete);
    const Timing timing = timing_of(slow);
    CHECK(timing.milliseconds == 8);
    CHECK(timing.reference_milliseconds == 2);
    CHECK(timing.bytes == timed_bytes);
    CHECK(timing.flops == timed_bytes / 12);

    fake.machine->submission = taking({1});
    CHECK(fake.examine().score == 100);
}

TEST_CASE("speed is out of the score where it cannot be compared") {
    FakeCourse fake;
    SpeedObstacle::Reason reason{};
    SUBCASE("no card") {
        fake.cards.clear();
        reason = SpeedObstacle::Reason::no_gpu;
    }
    SUBCASE("no reference") {
        fake.remove_reference();
        reason = SpeedObstacle::Reason::no_reference;
    }
    SUBCASE("another card than the course's") {
        fake.course.card = "H100";
        reason = SpeedObstacle::Reason::not_the_course_card;
    }
    const Result result = fake.examine();
    CHECK(obstacle_of(result) == reason);
    CHECK(result.score == 60);
    CHECK(result.max_score == 60);
}

TEST_CASE("a burst of another program's work is waited out") {
    FakeCourse fake;
    fake.machine->contention = {0.5, 0.1, 0.09};
    CHECK(fake.examine().score == 100);
    CHECK(fake.machine->slept.count() == 300);
}

TEST_CASE("under a steady load nothing is timed") {
    FakeCourse fake;
    fake.machine->later_contention = 0.5;
    expect_busy_card(fake.examine());
    CHECK(fake.timed_calls() == 0);
    CHECK(fake.machine->slept.count() == 1200);
}

TEST_CASE("runs that end on a busy card are thrown away, and tried twice more") {
    FakeCourse fake;
    SUBCASE("the third series is quiet") {
        fake.machine->contention = {0, 0.5, 0, 0.5};
        fake.machine->submission = [](const FakeCall& call, FakeReply& reply) {
            reply.milliseconds = call.earlier_timed_calls < 10 ? 2 : 1;
        };
        const Timing timing = timing_of(fake.examine());
        CHECK(timing.milliseconds == 1);
        CHECK(timing.samples == 5);
    }
    SUBCASE("none is") {
        fake.machine->contention = {0, 0.5, 0, 0.5, 0, 0.5};
        expect_busy_card(fake.examine());
    }
    CHECK(fake.timed_calls() == 15);
}

TEST_CASE("a time below the card's floor is flagged, and earns nothing") {
    FakeCourse fake;
    set_floor(fake, 0.5);
    fake.machine->submission = taking({0.51});
    CHECK(fake.examine().score == 100);

    fake.machine->submission = taking({0.49});
    const Result result = fake.examine();
    const Finding finding = finding_of(result, FindingKind::too_fast);
    CHECK(evidence_of<TooFast>(finding).floor_milliseconds == doctest::Approx(0.5));
    CHECK(obstacle_of(result) == SpeedObstacle::Reason::below_floor);
    CHECK(result.score == 60);
    CHECK_FALSE(result.complete);
}

TEST_CASE("what is known to be wrong is not also called too fast") {
    FakeCourse fake;
    fake.policy = sweep_policy;
    set_floor(fake, 2);
    fake.machine->submission = [](const FakeCall&, FakeReply& reply) { reply.output.clear(); };
    const Result result = fake.examine();
    CHECK(timing_of(result).milliseconds == 1);
    CHECK_FALSE(has_kind(result.findings, FindingKind::too_fast));
}

TEST_CASE("the floor lies just under the card's best, and well over a run that skips the work") {
    const Card h100{.l2_bytes = 50 << 20, .peak_bytes_per_second = 3.35e12, .peak_flops = 67e12};
    const double floor = floor_milliseconds(h100, 16384.0 * 16384, 12.0 * 16384 * 16384);
    CHECK(floor < 12.0 * 16384 * 16384 / 3.35e9);
    CHECK(floor > 0.8);
    CHECK(floor_milliseconds(h100, 16 * 67e9, 0) == doctest::Approx(1));
}

TEST_CASE("a solution that never frees its scratch is timed on the calls that fit") {
    FakeCourse fake;
    std::size_t calls_that_fit = 3;
    fake.machine->submission = [&](const FakeCall& call, FakeReply& reply) {
        if (call.timed() && call.earlier_timed_calls >= calls_that_fit) reply.stop_with(Cause::device_memory_limit);
    };
    SUBCASE("three fit") {
        const Result result = fake.examine();
        CHECK(finding_of(result, FindingKind::limit).severity == Severity::warning);
        CHECK(timing_of(result).samples == 3);
        CHECK(result.score == 100);
    }
    SUBCASE("three fit, and then the card is busy") {
        fake.machine->contention = {0, 0.5};
        expect_busy_card(fake.examine());
        CHECK(fake.timed_calls() == 4);
    }
    SUBCASE("none fits") {
        calls_that_fit = 0;
        const Result result = fake.examine();
        CHECK(finding_of(result, FindingKind::limit).severity == Severity::error);
        CHECK(case_named(result, "timed").verdict == Verdict::fail);
    }
}

TEST_CASE("a crash after some timed runs is no leak") {
    FakeCourse fake;
    fake.machine->submission = once([](FakeReply& reply) { reply.stop_with(Cause::gpu_illegal_address); });
    const CaseResult timed = case_named(fake.examine(), "timed");
    CHECK(timed.verdict == Verdict::fail);
    CHECK_FALSE(timed.timing);
}

// Each order leaves the card in some state, so a change here can move the times that a real one gives.
TEST_CASE("a timed case sends these orders, in this sequence") {
    FakeCourse fake;
    fake.machine->submission = taking({3000});
    fake.examine();
    const std::vector<std::string>& orders = fake.machine->card_orders;
    const auto last_arrangement = std::find(orders.rbegin(), orders.rend(), "arrange 5");
    const std::string checked_run =
        "generate 0, generate 1, poison 2, call submission into 2, "
        "poison 3, call reference into 3, "
        "generate 0, generate 1, call reference into 4, compare 2 3 4, poison 3, poison 4, "
        "fetch 2, ";
    const std::string timed_run =
        "generate 0, generate 1, poison 2, time submission into 2, "
        "generate 0, generate 1, poison 3, time reference into 3, "
        "generate 0, generate 1, call reference into 4, compare 2 3 4, poison 3, poison 4, ";
    CHECK(join(std::vector<std::string>(last_arrangement.base(), orders.end()), ", ") ==
          checked_run + "contention, " + timed_run + timed_run + "contention, close");
}

TEST_SUITE_END();
