// Cards that fail, are small, or take one process at a time.
#include <cuda.h>

#include "execution/device_error.hpp"
#include "fake_course.hpp"
#include "function_oracle.hpp"
#include "protocol/limits.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

/// The timed case takes 10,240 bytes with the reference's answers, and the large one half as many.
constexpr std::uint64_t memory_for_the_large_case = 8000;

void refuse_to_open(const Card& /*card*/) { throw MachineError("no context"); }

void check_left_to_emulator(const Result& result, const std::string& reason) {
    CHECK(result.device == DeviceKind::emulator);
    CHECK(obstacle_of(result) == SpeedObstacle::Reason::no_gpu);
    REQUIRE(result.notices.size() == 1);
    CHECK_CONTAINS(words_for(result.notices[0]), reason);
}

}  // namespace

TEST_SUITE_BEGIN("judge");

TEST_CASE_FIXTURE(FakeCourse, "a card that will not open leaves the emulator's verdict, right or wrong") {
    machine->open_card = refuse_to_open;
    const Result right = examine();
    CHECK_VERDICT(right, pass);
    CHECK(right.needs_gpu == std::vector<std::string>{"large", "timed"});
    check_left_to_emulator(right, "no context");

    machine->submission = [](const FakeCall& call, FakeReply& reply) {
        if (call.rows == small_rows) reply.output.front() = 7;
    };
    const Result wrong = examine();
    CHECK_VERDICT(wrong, fail);
    check_left_to_emulator(wrong, "no context");
}

TEST_CASE_FIXTURE(FakeCourse, "so does one that fails at the very end") {
    machine->submission = [](const FakeCall& call, FakeReply&) {
        if (call.timed()) throw DeviceError("uncorrectable ECC error");
    };
    const Result result = examine();
    CHECK_VERDICT(result, pass);
    CHECK_FALSE(result.ratio);
    check_left_to_emulator(result, "ECC");
}

TEST_CASE_FIXTURE(FakeCourse, "the emulator does not stand in for a card that was asked for") {
    card_demanded = true;
    machine->open_card = refuse_to_open;
    const Result result = examine();
    REQUIRE(result.not_graded);
    CHECK(result.not_graded->error == "no context");
}

TEST_CASE_FIXTURE(FakeCourse, "another card stands in before the emulator does") {
    cards.push_back(cards.front());
    cards.back().uuid = "second";
    machine->open_card = [](const Card& card) {
        if (card.uuid == "first") refuse_to_open(card);
    };
    CHECK(examine().score == 100);
    CHECK(machine->reserved_cards.back() == "second");
}

TEST_CASE_FIXTURE(FakeCourse, "a driver that hangs is waited for once") {
    machine->open_card = [](const Card&) { throw DeviceStuck(); };
    for (int student = 0; student < 3; ++student) check_left_to_emulator(examine(), "stuck");
    CHECK(machine->card_workers_started == 1);
}

TEST_CASE_FIXTURE(FakeCourse, "on a card in exclusive mode, no worker outlives the lock") {
    std::vector<int>& attributes = cards.front().attributes;
    attributes.resize(attribute_count);
    attributes[CU_DEVICE_ATTRIBUTE_COMPUTE_MODE] = CU_COMPUTEMODE_EXCLUSIVE_PROCESS;
    CHECK(examine().score == 100);
    CHECK(machine->card_workers_alive == 0);
}

TEST_CASE("check, sweep and grade shrink a case to fit the card, and say so") {
    for (const RunPolicy policy : {check_policy, sweep_policy, grade_policy}) {
        FakeCourse fake;
        fake.policy = policy;
        fake.cards.front().memory_bytes = memory_for_the_large_case;
        const Result result = fake.examine();
        CHECK(result.score == 100);
        CHECK(case_named(result, "timed").sizes == "rows=16 cols=16");
        REQUIRE(result.notices.size() == 1);
        CHECK(result.notices[0].reason == Notice::Reason::smaller_shape);
        CHECK(result.notices[0].listed_sizes == "rows=32 cols=16");
        CHECK(result.notices[0].ran_sizes == "rows=16 cols=16");
    }
}

TEST_CASE_FIXTURE(FakeCourse, "a shrunk case keeps the whole tiles that the spec promises") {
    Assignment tiled = FakeCourse().judge().assignment();
    std::ranges::find(tiled.arguments, "rows", &Argument::name)->multiple_of = 32;
    std::erase_if(tiled.cases, [](const Case& one) { return one.name != "timed"; });
    const auto zero = [](const OracleQuery&, std::uint64_t) { return 0.0; };
    problem = [&] { return Problem(tiled, {.oracle = std::make_shared<FunctionOracle>(tiled, zero)}); };
    cards.front().memory_bytes = memory_for_the_large_case;
    CHECK(tiled.describe(judge().trials().front().info.sizes) == "rows=32 cols=8");
}

TEST_CASE_FIXTURE(FakeCourse, "a shrunk case on secret values keeps them secret") {
    secret = std::string(64, 's');
    write_file(course.root / "course.secret", "format = 1\nsecret = '" + secret + "'");
    cards.front().memory_bytes = memory_for_the_large_case / 2;
    std::vector<const Trial*> large;
    for (const Trial& trial : judge().trials()) {
        if (trial.info.name == "large") large.push_back(&trial);
    }
    REQUIRE(large.size() == 2);
    CHECK(large[1]->secret);
    CHECK(large[1]->info.sizes.at("rows") * large[1]->info.sizes.at("cols") == 128);
    CHECK(large[0]->inputs.at("a").at(0) != large[1]->inputs.at("a").at(0));
}

TEST_CASE_FIXTURE(FakeCourse, "a case whose imported inputs may have a structure is not shrunk") {
    cards.front().memory_bytes = memory_for_the_large_case;
    std::vector<Trial> trials = judge().problem().public_trials();
    trials.back().kept_inputs = {"a"};
    judge().set_trials(std::move(trials), grade_policy);
    CHECK(judge().trials().back().info.sizes.at("rows") == timed_rows);
    CHECK(examine().device == DeviceKind::emulator);
}

TEST_CASE_FIXTURE(FakeCourse, "a card that nothing fits is passed over, unless it was asked for") {
    cards.front().memory_bytes = 16;
    SUBCASE("by default") { check_left_to_emulator(examine(), "too little memory"); }
    SUBCASE("asked for") {
        card_demanded = true;
        CHECK_THROWS_AS(judge(), MachineError);
    }
}

TEST_SUITE_END();
