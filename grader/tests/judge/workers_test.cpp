// When a card's worker is kept, and when a case or a submission is tried again on a new one.
#include <cuda.h>
#include <pthread.h>

#include <thread>

#include "../system/in_own_process.hpp"
#include "device/card_limits.hpp"
#include "execution/card_turn.hpp"
#include "fake_course.hpp"
#include "sandbox/lasting_child.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

void fail_on_card(const FakeCall& call, FakeReply& reply) {
    if (call.on_card && call.rows == small_rows) reply.output.front() = 7;
}

void fail_on_used_worker(const FakeCall& call, FakeReply& reply) {
    if (call.on_used_worker) fail_on_card(call, reply);
}

/// Leaves a worker in the pool, and forgets the calls.
void use_a_worker(FakeCourse& fake) {
    CHECK(fake.examine().score == 100);
    fake.machine->submission_calls.clear();
}

/// The first `times` calls at these rows end with the cause.
Script stopping_at(int rows, Cause cause, int times) {
    return [=](const FakeCall& call, FakeReply& reply) mutable {
        if (call.rows != rows || times == 0) return;
        --times;
        reply.stop_with(cause);
    };
}

std::vector<int> rows_called(const FakeCourse& fake) {
    std::vector<int> rows;
    for (const FakeCall& call : fake.machine->submission_calls) rows.push_back(call.rows);
    return rows;
}

}  // namespace

TEST_SUITE_BEGIN("judge");

TEST_CASE("one worker serves one right submission after another, until it is released") {
    FakeCourse fake;
    use_a_worker(fake);
    std::thread([&] { fake.examine(); }).join();
    CHECK(fake.calls_on_card(small_rows).at(0).on_used_worker);
    CHECK(fake.machine->card_workers_started == 1);
    CHECK(fake.machine->card_workers_alive == 1);
    fake.judge().release_workers();
    CHECK(fake.machine->card_workers_alive == 0);
}

TEST_CASE("each card has its own worker, and is reserved only while a submission is on it") {
    FakeCourse fake;
    fake.cards.push_back(fake.cards.front());
    fake.cards.back().uuid = "second";
    for (const std::size_t card : {0, 1, 0, 1}) {
        Examination examination = fake.judge().begin(Submission::from_text("mine.cu", ""));
        CHECK(fake.judge().finish(std::move(examination), card).result.score == 100);
    }
    CHECK(fake.machine->card_workers_started == 2);
    CHECK(fake.machine->reserved_cards == std::vector<std::string>{"first", "second", "first", "second"});
    for (const FakeCall& call : fake.machine->submission_calls) CHECK(call.card_reserved == call.on_card);
    CHECK_FALSE(fake.machine->card_reserved());
}

TEST_CASE("a worker that has met a fault is not kept") {
    FakeCourse fake;
    fake.machine->submission = [](const FakeCall& call, FakeReply& reply) {
        if (call.on_card && call.rows == timed_rows) reply.result.seen.findings.push_back({Cause::gpu_writes_past_end});
    };
    const Result result = fake.examine();
    CHECK_VERDICT(result, fail);
    CHECK(fake.machine->card_workers_alive == 0);
}

TEST_CASE("workers that were open at one time are all kept, until one meets a fault") {
    FakeCourse fake;
    WorkerPool pool(fake.machine);
    const SessionSetup setup{.card = fake.cards.front()};
    const Program program;
    {
        const WorkerLease lender(pool, setup, {&program});
        const WorkerLease borrower(pool, setup, {&program});
    }
    CHECK(fake.machine->card_workers_alive == 2);
    WorkerLease(pool, setup, {&program}).retire();
    CHECK_FALSE(WorkerLease(pool, setup, {&program}).worker_was_used());
    CHECK(fake.machine->card_workers_started == 3);
}

TEST_CASE("a turn on a card is lent and taken back, except in exclusive mode") {
    FakeCourse fake;
    Card& card = fake.cards.front();
    for (const int mode : {CU_COMPUTEMODE_DEFAULT, CU_COMPUTEMODE_EXCLUSIVE_PROCESS}) {
        card.attributes.resize(attribute_count);
        card.attributes[CU_DEVICE_ATTRIBUTE_COMPUTE_MODE] = mode;
        CardTurn turn(*fake.machine, card);
        turn.lend();
        CHECK(fake.machine->card_reserved() == (mode == CU_COMPUTEMODE_EXCLUSIVE_PROCESS));
        turn.take();
        CHECK(fake.machine->card_reserved());
    }
}

TEST_CASE("a reference that does not build is thrown for each submission, even one that does not build either") {
    FakeCourse fake;
    write_file(fake.course.reference_file("sum"), "#error");
    CHECK_THROWS_AS(fake.examine(), InputError);
    CHECK_THROWS_AS(fake.examine("#error"), InputError);
    CHECK(fake.machine->card_workers_started == 0);
}

TEST_CASE("a user with no room for the thread that builds the reference is told which limit to look at") {
    FakeCourse fake;
    const Ending ending = in_own_process([&] {
        constexpr std::size_t more_than_fits = std::size_t{1} << 60;
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, more_than_fits);
        pthread_setattr_default_np(&attributes);
        try {
            fake.judge();
        } catch (const MachineError& error) {
            return contains(error.what(), "ulimit -u");
        }
        return false;
    });
    CHECK(ending.succeeded());
}

TEST_CASE("a failure on a used worker counts only if it repeats on a new one") {
    FakeCourse fake;
    use_a_worker(fake);
    SUBCASE("it does not") {
        fake.machine->submission = fail_on_used_worker;
        const Result result = fake.examine();
        CHECK(result.score == 100);
        CHECK(result.findings.empty());
    }
    SUBCASE("it does") {
        fake.machine->submission = fail_on_card;
        CHECK(fake.examine().score == 45);
    }
    const std::vector<FakeCall> calls = fake.calls_on_card(small_rows);
    REQUIRE(calls.size() == 2);
    CHECK_FALSE(calls[1].on_used_worker);
}

TEST_CASE("a failure on a new worker counts at once") {
    FakeCourse fake;
    fake.machine->submission = fail_on_card;
    CHECK(fake.examine().score == 45);
    CHECK(fake.calls_on_card(small_rows).size() == 1);
}

TEST_CASE("a sweep takes a used worker's word") {
    FakeCourse fake;
    fake.policy = sweep_policy;
    use_a_worker(fake);
    fake.machine->submission = fail_on_used_worker;
    const Result result = fake.examine();
    CHECK_VERDICT(result, fail);
}

TEST_CASE("a fault of the machine is tried again once, on a new worker") {
    FakeCourse fake;
    int faults_left = 1;
    fake.machine->submission = [&](const FakeCall& call, FakeReply&) {
        if (!call.timed() || faults_left == 0) return;
        --faults_left;
        throw MachineError("the card fell off the bus");
    };
    SUBCASE("one fault") { CHECK(fake.examine().score == 100); }
    SUBCASE("two") {
        faults_left = 2;
        const Result result = fake.examine();
        REQUIRE(result.not_graded);
        CHECK(result.not_graded->error == "the card fell off the bus");
        CHECK_FALSE(result.score);
        CHECK(fake.machine->card_workers_alive == 0);
    }
    CHECK(fake.machine->card_workers_started == 2);
}

TEST_CASE("a failure in doubt does not stand if the second attempt meets a fault of the machine") {
    FakeCourse fake;
    use_a_worker(fake);
    fake.machine->submission = [](const FakeCall& call, FakeReply& reply) {
        if (call.on_card && !call.on_used_worker) throw MachineError("the card fell off the bus");
        fail_on_card(call, reply);
    };
    const Result result = fake.examine();
    CHECK_VERDICT(result, not_graded);
    CHECK(result.findings.empty());
}

TEST_CASE("what the machine could have caused counts only if it repeats in a new process") {
    for (const Cause cause : {Cause::host_time_limit, Cause::queued_work_limit, Cause::host_memory_limit,
                              Cause::host_null_pointer, Cause::host_abort, Cause::program_ends, Cause::thread_limit}) {
        CAPTURE(static_cast<int>(cause));
        FakeCourse fake;
        fake.machine->submission = stopping_at(small_rows, cause, 1);
        const Result once = fake.examine();
        CHECK(once.score == 100);
        CHECK(once.findings.empty());
        const std::vector<FakeCall>& calls = fake.machine->submission_calls;
        CHECK(calls.at(1).session != calls.at(0).session);
        CHECK(calls.at(2).seconds == 5);

        fake.machine->submission = stopping_at(small_rows, cause, 2);
        const Result twice = fake.examine();
        CHECK(twice.score == 45);
        CHECK(twice.findings.at(0).cause == cause);
    }
}

TEST_CASE("one time-out on a large or a timed shape costs nothing") {
    for (const int rows : {large_rows, timed_rows}) {
        for (const Cause cause : {Cause::gpu_time_limit, Cause::host_time_limit}) {
            FakeCourse fake;
            const Script stop_once = stopping_at(rows, cause, 1);
            fake.machine->submission = [&](const FakeCall& call, FakeReply& reply) {
                if (call.on_card) stop_once(call, reply);
            };
            CHECK(fake.examine().score == 100);
        }
    }
}

TEST_CASE("what is counted in units of work is not repeated") {
    FakeCourse fake;
    fake.cards.clear();
    fake.machine->submission = stopping_at(small_rows, Cause::instruction_limit, 1);
    const Result result = fake.examine();
    CHECK_VERDICT(result, fail);
    CHECK(rows_called(fake) == std::vector{small_rows, other_small_rows, large_rows, timed_rows});
}

TEST_CASE("a crash that needs what an earlier case left behind repeats too") {
    FakeCourse fake;
    fake.cards.clear();
    int spoiled_session = 0;
    fake.machine->submission = [&](const FakeCall& call, FakeReply& reply) {
        if (call.rows == small_rows) spoiled_session = call.session;
        if (call.rows == other_small_rows && call.session == spoiled_session) reply.stop_with(Cause::host_abort);
    };
    const Result result = fake.examine();
    CHECK_VERDICT(result, fail);
    CHECK(rows_called(fake) ==
          std::vector{small_rows, other_small_rows, small_rows, other_small_rows, large_rows, timed_rows});
}

TEST_CASE("host code that hangs in every case is repeated in the first, and in a large one") {
    FakeCourse fake;
    fake.cards.clear();
    fake.machine->submission = [](const FakeCall&, FakeReply& reply) { reply.stop_with(Cause::host_time_limit); };
    CHECK(fake.examine().score == 0);
    std::vector<double> seconds;
    for (const FakeCall& call : fake.machine->submission_calls) seconds.push_back(call.seconds);
    CHECK(seconds == std::vector<double>{5, 5, 1, 20, 20, 2});
}

TEST_CASE("a large case that is slow and right passes, even after another has run out of time") {
    FakeCourse fake;
    fake.secret = "secret";
    std::vector<Trial> trials = fake.judge().trials();
    for (Trial& trial : trials) {
        if (trial.info.scale == Scale::timed) trial.info.scale = Scale::large;
    }
    fake.judge().set_trials(trials, grade_policy);
    fake.machine->submission = [](const FakeCall& call, FakeReply& reply) {
        constexpr double needed_seconds = 19;
        const bool is_late = call.rows == large_rows || (call.rows == timed_rows && call.seconds < needed_seconds);
        if (call.on_card && is_late) reply.stop_with(Cause::gpu_time_limit);
    };
    const Result result = fake.examine();
    CHECK(case_named(result, "large").verdict == Verdict::fail);
    CHECK(case_named(result, "timed").verdict == Verdict::pass);

    // The repeat is short, and the failed case's other trial would decide nothing.
    std::vector<double> seconds;
    for (const FakeCall& call : fake.calls_on_card(large_rows)) seconds.push_back(call.seconds);
    CHECK(seconds == std::vector<double>{20, 2});
}

TEST_CASE("a wrong output after a refused request is in doubt, and the refusal is no finding") {
    FakeCourse fake;
    int wrong_calls_left = 1;
    fake.machine->submission = [&](const FakeCall& call, FakeReply& reply) {
        reply.result.seen.findings.push_back({Cause::host_request_refused});
        if (call.rows == small_rows && wrong_calls_left-- > 0) reply.output.front() = 7;
    };
    const Result once = fake.examine();
    CHECK(once.score == 100);
    CHECK(once.findings.empty());
    wrong_calls_left = 2;
    const Result twice = fake.examine();
    CHECK(twice.score == 45);
    CHECK_FALSE(has_kind(twice.findings, FindingKind::limit));
}

TEST_CASE("a kill on the emulator is tried again once") {
    FakeCourse fake;
    int kills_left = 1;
    fake.machine->submission = [&](const FakeCall&, FakeReply&) {
        if (kills_left-- > 0) throw MachineError("killed");
    };
    CHECK(fake.examine().score == 100);
    kills_left = 2;
    const Result result = fake.examine();
    CHECK_VERDICT(result, not_graded);
}

TEST_CASE("a display's watchdog is not our limit") {
    FakeCourse fake;
    fake.machine->submission = [](const FakeCall& call, FakeReply& reply) {
        if (call.on_card && call.rows == small_rows) reply.stop_with(Cause::gpu_watchdog);
    };
    const Result result = fake.examine();
    REQUIRE(result.not_graded);
    CHECK_CONTAINS(result.not_graded->error, "watchdog");
}

TEST_CASE("a time-out on a used worker is repeated once, not twice") {
    FakeCourse fake;
    use_a_worker(fake);
    fake.machine->submission = [](const FakeCall& call, FakeReply& reply) {
        if (call.on_card && call.rows == small_rows) reply.stop_with(Cause::gpu_time_limit);
    };
    CHECK(fake.examine().score == 45);
    CHECK(fake.calls_on_card(small_rows).size() == 2);
}

TEST_CASE("a lasting child outlives the thread that asked for it") {
    const DescriptorPair output = make_pipe();
    std::optional<LastingChild> child;
    std::thread([&] { child.emplace(Command{{"/bin/sleep", "60"}}, output.theirs.get()); }).join();
    CHECK_FALSE(child->get().wait_for(0.05));
    CHECK_THROWS_AS(LastingChild(Command{{"/no/such/program"}}, output.theirs.get()), MachineError);
}

TEST_SUITE_END();
