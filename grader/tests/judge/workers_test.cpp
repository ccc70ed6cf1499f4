// When a card's worker is kept, and when a submission is tried again on a new one.
#include <thread>

#include "fake_course.hpp"
#include "sandbox/lasting_child.hpp"
#include "system/error.hpp"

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

TEST_CASE("a lasting child outlives the thread that asked for it") {
    const DescriptorPair output = make_pipe();
    std::optional<LastingChild> child;
    std::thread([&] { child.emplace(Command{{"/bin/sleep", "60"}}, output.theirs.get()); }).join();
    CHECK_FALSE(child->get().wait_for(0.05));
    CHECK_THROWS_AS(LastingChild(Command{{"/no/such/program"}}, output.theirs.get()), MachineError);
}

TEST_SUITE_END();
