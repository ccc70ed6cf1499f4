// What a hopeless submission costs of the card, and that its grade is the same for it.
#include <algorithm>

#include "device/card_models.hpp"
#include "device/counts.hpp"
#include "execution/grading_card.hpp"
#include "fake_course.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

using Seconds = std::vector<double>;

struct Hopeless : FakeCourse {
    Hopeless() { secret = "secret"; }

    /// Of each call on the card at these rows.
    [[nodiscard]] Seconds limits_at(int rows) const {
        Seconds limits;
        for (const FakeCall& call : calls_on_card(rows)) limits.push_back(call.seconds);
        return limits;
    }
};

/// On the card, a call at these rows takes so long, if its limit lets it.
Script needing(int rows, double seconds) {
    return [=](const FakeCall& call, FakeReply& reply) {
        if (!call.on_card || call.rows != rows) return;
        reply.milliseconds = 1e3 * seconds;
        if (seconds > call.seconds) reply.stop_with(Cause::gpu_time_limit);
        if (seconds > call.seconds) reply.result.seen.findings.back().evidence = TimeLimit{call.seconds};
    };
}

/// A submission whose calls on the card take so long, and whose survey shows one warp with a chain of instructions.
struct Crawling : Hopeless {
    Crawling() {
        const CardDescription card = card_to_estimate_for(course).description.value();
        model = typical_card(card.architecture);
        judge().survey_for(card);
        machine->submission = [this, card](const FakeCall& call, FakeReply& reply) {
            for (const int rows : {small_rows, other_small_rows}) needing(rows, small_seconds)(call, reply);
            needing(large_rows, large_seconds)(call, reply);
            needing(timed_rows, timed_seconds)(call, reply);
            if (call.rows == large_rows && is_wrong_when_large && call.on_card) reply.output.at(77) = 7;
            if (call.mode != CallMode::surveyed) return;
            LaunchCounts launch{
                .grid = {1, 1, 1}, .block = {32, 1, 1}, .resources = {.registers = 32}, .busy_blocks = 1};
            launch.path.cycles = surveyed_seconds * card.clock_ghz * 1e9;
            launch.workload.instructions = launch.path.cycles / 8;
            reply.result.seen.counts = std::make_shared<CallCounts>(CallCounts{.launches = {launch}});
        };
    }

    double small_seconds = 0.1;
    double large_seconds = 20;
    double timed_seconds = 200;
    double surveyed_seconds = 200;
    bool is_wrong_when_large = false;
};

}  // namespace

TEST_SUITE_BEGIN("judge");

TEST_CASE_FIXTURE(Hopeless, "a slow kernel is checked on its own values and on new ones, and earns its hundredths") {
    machine->submission = needing(timed_rows, 4);
    const Result result = examine();
    CHECK(calls_on_card(timed_rows).size() == 2);
    CHECK(timing_of(result).milliseconds == 4000);
    CHECK(result.score == 60.01);

    machine->submission = [](const FakeCall& call, FakeReply& reply) {
        needing(timed_rows, 4)(call, reply);
        if (call.timed()) reply.output.back() = 7;
    };
    CHECK(case_named(examine(), "timed").verdict == Verdict::fail);
}

TEST_CASE_FIXTURE(Hopeless, "a kernel whose large case was slow too gets one call, on new values") {
    Script at_timed_shape = needing(timed_rows, 2.5);
    machine->submission = [&](const FakeCall& call, FakeReply& reply) {
        needing(large_rows, 0.3)(call, reply);
        if (call.on_card && call.rows == timed_rows) at_timed_shape(call, reply);
    };
    SUBCASE("which gives its time") {
        const Result result = examine();
        CHECK(timing_of(result).milliseconds == 2500);
        CHECK(result.score == 60.01);
        CHECK(calls_on_card(timed_rows).size() == 1);
    }
    SUBCASE("and is checked in every element") {
        at_timed_shape = [](const FakeCall& call, FakeReply& reply) {
            needing(timed_rows, 2.5)(call, reply);
            reply.output.at(77) = 7;
        };
        CHECK(case_named(examine(), "timed").verdict == Verdict::fail);
    }
    SUBCASE("or passes the limit") {
        at_timed_shape = needing(timed_rows, 21);
        CHECK(case_named(examine(), "timed").too_slow);
        CHECK(limits_at(timed_rows) == Seconds{20, 2});
    }
    SUBCASE("unless it is fast at that shape") {
        at_timed_shape = needing(timed_rows, 0.001);
        const Result result = examine();
        CHECK(result.score == 100);
        CHECK(timing_of(result).samples == 5);
    }
    SUBCASE("or may have been trying out its kernels") {
        at_timed_shape = [&](const FakeCall&, FakeReply& reply) {
            if (calls_on_card(timed_rows).size() > 1) return;
            reply.milliseconds = 2500;
            reply.result.operations = 20;
        };
        CHECK(examine().score == 100);
    }
    SUBCASE("or another program came meanwhile") {
        machine->contention = {0, 0.5};
        examine();
        CHECK(calls_on_card(timed_rows).size() == 2);
    }
}

TEST_CASE_FIXTURE(Hopeless, "a kernel of tens of milliseconds is checked by its timed calls alone") {
    Script change = [](const FakeCall&, FakeReply&) {};
    machine->submission = [&](const FakeCall& call, FakeReply& reply) {
        needing(large_rows, 0.01)(call, reply);
        needing(timed_rows, 0.02)(call, reply);
        if (call.on_card && call.rows == timed_rows) change(call, reply);
    };
    SUBCASE("of which two agree") {
        CHECK(timing_of(examine()).samples == 2);
        CHECK(calls_on_card(timed_rows).size() == 2);
    }
    SUBCASE("the first of which may set things up") {
        change = [](const FakeCall& call, FakeReply& reply) {
            if (call.earlier_timed_calls == 0) reply.milliseconds = 900;
        };
        CHECK(timing_of(examine()).milliseconds == 20);
    }
    SUBCASE("each of which must be right") {
        for (const std::size_t wrong_call : {0, 1}) {
            change = [&, before = timed_calls()](const FakeCall& call, FakeReply& reply) {
                if (call.earlier_timed_calls >= before + wrong_call) reply.output.at(77) = 7;
            };
            CHECK(case_named(examine(), "timed").verdict == Verdict::fail);
        }
    }
    SUBCASE("unless the card is too busy for any") {
        machine->later_contention = 0.5;
        const Result result = examine();
        CHECK(case_named(result, "timed").verdict == Verdict::pass);
        CHECK(obstacle_of(result) == SpeedObstacle::Reason::card_busy);
        CHECK_FALSE(calls_on_card(timed_rows).at(0).timed());
    }
}

TEST_CASE_FIXTURE(Crawling, "a very slow large case runs once, on new values") {
    SUBCASE("and earns no speed points by it") {
        CHECK(examine().score == 60);
        CHECK(calls_on_card(large_rows).size() == 1);
    }
    SUBCASE("and is checked in every element") {
        is_wrong_when_large = true;
        CHECK(case_named(examine(), "large").verdict == Verdict::fail);
        CHECK(calls_on_card(large_rows).size() == 1);
    }
    SUBCASE("but on its own too if it turns out to be quick") {
        large_seconds = 0.01;
        examine();
        CHECK(calls_on_card(large_rows).size() == 2);
    }
    CHECK(calls_on_card(large_rows).front().timed());
}

TEST_CASE_FIXTURE(Crawling, "a timed case is cut short only if the pace, the estimate and a short try all agree") {
    SUBCASE("as they do") {
        const Result result = examine();
        CHECK(limits_at(timed_rows) == Seconds{2});
        CHECK(case_named(result, "timed").too_slow);
        CHECK(finding_of(result, FindingKind::timeout).costs_speed_only);
        CHECK(result.score == 60);
    }
    SUBCASE("the estimate sees a faster path at that shape") {
        surveyed_seconds = timed_seconds = 4;
        CHECK(examine().score == 60.01);
    }
    SUBCASE("the estimate is wrong") {
        large_seconds = 2;
        timed_seconds = 4;
        CHECK(examine().score == 60.01);
    }
    SUBCASE("both are wrong") {
        timed_seconds = 0.001;
        CHECK(examine().score == 100);
    }
    SUBCASE("the pace alone spares the repeat") {
        surveyed_seconds = 30;
        CHECK(case_named(examine(), "timed").too_slow);
        CHECK(limits_at(timed_rows) == Seconds{20});
    }
}

TEST_CASE_FIXTURE(Hopeless, "the short repeat of a time-out does not serve the earlier cases again") {
    machine->submission = needing(timed_rows, 21);
    examine();
    CHECK(limits_at(timed_rows) == Seconds{20, 2});
    CHECK(calls_on_card(large_rows).size() == 2);
}

TEST_CASE_FIXTURE(Hopeless, "a hang that comes of an earlier case stands, though the short repeat ends") {
    machine->submission = [&](const FakeCall& call, FakeReply& reply) {
        const std::vector<FakeCall> large = calls_on_card(large_rows);
        if (!large.empty() && large.back().session == call.session) needing(timed_rows, 21)(call, reply);
    };
    CHECK(case_named(examine(), "timed").too_slow);
    CHECK(limits_at(timed_rows) == Seconds{20, 2, 20});
}

TEST_CASE_FIXTURE(Hopeless, "host code that runs out of time is tried again, unless a smaller case foretold it") {
    double seconds_when_large = 0;
    machine->submission = [&](const FakeCall& call, FakeReply& reply) {
        if (call.rows == large_rows) reply.result.host_seconds = seconds_when_large;
        if (call.rows == timed_rows && call.on_card) reply.stop_with(Cause::host_time_limit);
    };
    SUBCASE("by a wide margin") {
        seconds_when_large = 20;
        CHECK(examine().score == 60);
        CHECK(limits_at(timed_rows) == Seconds{20});
    }
    SUBCASE("and not by a narrow one") {
        seconds_when_large = 12;
        CHECK(examine().score == 60);
        CHECK(limits_at(timed_rows) == Seconds{20, 20});
    }
}

TEST_CASE_FIXTURE(Hopeless, "a storm of launches that the emulator has counted is not waited for on the card") {
    machine->submission = [&](const FakeCall& call, FakeReply& reply) {
        if (call.rows == timed_rows) reply.stop_with(Cause::operation_limit);
    };
    CHECK(examine().score == 60);
    CHECK(limits_at(timed_rows) == Seconds{2});
}

TEST_CASE_FIXTURE(Hopeless, "a kernel that varies gets no more runs than fit in two seconds") {
    machine->submission = [](const FakeCall& call, FakeReply& reply) {
        if (call.rows == timed_rows) reply.milliseconds = 390 + 4 * static_cast<double>(call.earlier_timed_calls);
    };
    examine();
    CHECK(calls_on_card(timed_rows).size() == 5);
}

TEST_CASE_FIXTURE(Hopeless, "beside a reference that is slow too, one run is not enough") {
    machine->submission = needing(timed_rows, 4);
    machine->reference = taking({3000});
    CHECK(timing_of(examine()).samples == 2);
}

TEST_CASE_FIXTURE(Hopeless, "one slow call does not make a kernel slow") {
    SUBCASE("the first, which may set things up") {
        machine->submission = [](const FakeCall& call, FakeReply& reply) {
            reply.milliseconds = call.timed() ? 1 : 4000;
        };
    }
    SUBCASE("the first timed one, which was held up") { machine->submission = taking({4000, 1, 1, 1, 1, 1}); }
    const Result result = examine();
    CHECK(result.score == 100);
    CHECK(timing_of(result).samples >= 4);
}

TEST_CASE_FIXTURE(Hopeless, "a time-out on a quiet card takes its whole limit once") {
    machine->submission = needing(large_rows, 21);
    const Result result = examine();
    CHECK(limits_at(large_rows) == Seconds{20, 2});
    CHECK(result.score == 45);
    CHECK(evidence_of<TimeLimit>(finding_of(result, FindingKind::timeout)).seconds == 20);
}

TEST_CASE_FIXTURE(Hopeless, "a slow case that another program pushed over its limit gets all of it again") {
    machine->contention = {0.5};
    machine->submission = [&](const FakeCall& call, FakeReply& reply) {
        needing(large_rows, machine->contention.empty() ? 15 : 30)(call, reply);
    };
    CHECK(examine().score == 100);
    CHECK(limits_at(large_rows) == Seconds{20, 20, 20});
}

TEST_CASE_FIXTURE(Hopeless, "so does one whose pace foretells a slow finish, though the other program has left") {
    machine->submission = [&](const FakeCall& call, FakeReply& reply) {
        for (const int rows : {small_rows, other_small_rows}) needing(rows, 0.8)(call, reply);
        needing(large_rows, calls_on_card(large_rows).size() == 1 ? 28 : 14)(call, reply);
    };
    CHECK(case_named(examine(), "large").verdict == Verdict::pass);
    CHECK(limits_at(large_rows) == Seconds{20, 20});
}

TEST_CASE_FIXTURE(Hopeless, "so does one that has finished before") {
    machine->submission = [&](const FakeCall& call, FakeReply& reply) {
        needing(large_rows, calls_on_card(large_rows).size() == 2 ? 21 : 19)(call, reply);
    };
    CHECK(examine().score == 100);
}

TEST_CASE_FIXTURE(Hopeless, "a hang that the emulator has seen is not waited for on the card") {
    int hanging_rows = 0;
    machine->submission = [&](const FakeCall& call, FakeReply& reply) {
        if (call.rows == hanging_rows) reply.stop_with(call.on_card ? Cause::gpu_time_limit : Cause::endless_loop);
    };
    SUBCASE("in a large case") {
        hanging_rows = large_rows;
        CHECK(examine().score == 45);
        CHECK(limits_at(large_rows).empty());
    }
    SUBCASE("in a timed case") {
        hanging_rows = timed_rows;
        const Result result = examine();
        CHECK(result.score == 60);
        CHECK(case_named(result, "timed").too_slow);
        CHECK(finding_of(result, FindingKind::timeout).cause == Cause::endless_loop);
        CHECK(limits_at(timed_rows) == Seconds{2});
    }
}

TEST_CASE_FIXTURE(Hopeless, "a hang that the card does not share costs nothing") {
    machine->submission = [](const FakeCall& call, FakeReply& reply) {
        if (call.rows == timed_rows && !call.on_card) reply.stop_with(Cause::host_time_limit);
    };
    CHECK(examine().score == 100);
    CHECK(limits_at(timed_rows).back() == 20);
}

TEST_CASE_FIXTURE(Hopeless, "where no case can earn points, the card runs only the small ones") {
    required_techniques = {Technique::shared_memory};
    const Result result = examine();
    CHECK(result.score == 0);
    CHECK(result.max_score == 100);
    CHECK(result.complete);
    CHECK(result.needs_gpu.empty());
    CHECK(limits_at(small_rows).size() == 2);
    CHECK(limits_at(large_rows).empty());
    CHECK(limits_at(timed_rows).empty());
}

TEST_CASE_FIXTURE(Hopeless, "the large cases run after all if the small ones show that points can be earned") {
    // Serial work is not held against a submission that fails more cases than it passes.
    required_techniques = {Technique::parallel_threads};
    machine->submission = [](const FakeCall& call, FakeReply& reply) {
        const bool is_wrong = call.rows == small_rows || (call.on_card && call.rows == other_small_rows);
        if (is_wrong) reply.output.front() = 7;
    };
    const Result result = examine();
    CHECK_FALSE(has_kind(result.findings, FindingKind::missing_technique));
    CHECK(result.score == 30);
}

TEST_SUITE_END();
