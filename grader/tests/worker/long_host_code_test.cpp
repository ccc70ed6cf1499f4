// A real worker lends its card through kgrade. Where there is no card, the emulator stands for it.
#include <functional>
#include <thread>

#include "execution/card_turn.hpp"
#include "execution/solve_caller.hpp"
#include "fixture.hpp"
#include "judge/judge_parts.hpp"
#include "system/installation.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

class CountedTurns final : public Machine {
public:
    std::unique_ptr<WorkerSession> start_worker(const SessionSetup& setup) override {
        return local_machine()->start_worker(setup);
    }
    Descriptor reserve(const Card& card) override {
        ++turns;
        if (before_turn) before_turn();
        return locks_card ? local_machine()->reserve(card) : make_pipe().ours;
    }
    void sleep(std::chrono::milliseconds /*duration*/) override {}

    bool locks_card = false;
    int turns = 0;
    std::function<void()> before_turn;
};

}  // namespace

TEST_CASE("long host code lends the card, and has it back when its call ends in any way") {
    const JudgeParts parts = find_judge_parts(Course::open(data_folder()), "add", DeviceChoice::cpu);
    const Assignment& add = parts.problem.assignment();
    const std::string source = add_solution(R"(usleep(500'000);
        if (rows == 2) pause();
        while (rows == 3) puts(std::string(1 << 20, 'x').c_str());
        launch(a, b, c);)",
                                            "#include <unistd.h>\n#include <cstdio>\n#include <string>");
    const Program program = parts.builder->build(add, Submission::from_text("kernel.cu", source)).program.value();

    for (const auto& [rows, end] : {std::pair(1, CallEnd::returned), {2, CallEnd::stalled}, {3, CallEnd::stopped}}) {
        const auto machine = std::make_shared<CountedTurns>();
        WorkerPool workers(machine);
        CardTurn turn(*machine, parts.hardware.model);
        const SessionSetup setup{.model = parts.hardware.model, .instruction_limit = 1'000'000, .turn = &turn};
        SolveCaller caller(workers, setup, add, {.submission = &program});
        const Trial trial = parts.problem.shape_trial({{"rows", rows}, {"cols", 4}});
        caller.arrange(trial, BufferSet::submission_only);
        const double seconds = end == CallEnd::stalled ? 0.6 : 30;
        CHECK(caller.call_submission(trial.inputs, CallMode::checked, seconds).end == end);
        CHECK(machine->turns == 2);
        if (end == CallEnd::returned) CHECK(trial.outputs.at(0).compare(caller.fetch("c")).unwritten == 0);
    }
}

TEST_CASE("a timed call lends the card before and after its launch, and is charged for nobody else's turn") {
    const DeviceChoice device = on_gpu() ? DeviceChoice::gpu : DeviceChoice::cpu;
    const JudgeParts parts = find_judge_parts(Course::open(data_folder()), "add", device);
    const Assignment& add = parts.problem.assignment();
    // Only a process's later calls pause. Each copy to the host makes the worker run what is queued.
    const std::string source = add_solution(R"(static int calls = 0;
        const bool pauses = calls++ > 0;
        float first = 0;
        cudaMemset(c, 0, count * sizeof(float));
        cudaMemcpy(&first, c, sizeof first, cudaMemcpyDeviceToHost);
        if (pauses) usleep(600'000);
        launch(a, b, c);
        cudaMemcpy(&first, c, sizeof first, cudaMemcpyDeviceToHost);
        if (pauses) usleep(400'000);)",
                                            "#include <unistd.h>");
    const Program program = parts.builder->build(add, Submission::from_text("kernel.cu", source)).program.value();
    const Trial trial = parts.problem.shape_trial({{"rows", 30}, {"cols", 40}});

    const auto machine = std::make_shared<CountedTurns>();
    machine->locks_card = on_gpu();
    WorkerPool workers(machine);
    const Card& card = parts.hardware.model;
    const auto caller_for = [&](CardTurn& turn) {
        SessionSetup setup{.model = card, .instruction_limit = 1'000'000, .turn = &turn};
        if (on_gpu()) setup.card = card;
        return SolveCaller(workers, setup, add, {.submission = &program});
    };
    const auto expect_right_call = [&](SolveCaller& caller, CallMode mode) {
        constexpr double seconds = 1.6;  // More than the pauses, and less than with the borrower's turns.
        caller.arrange(trial, BufferSet::submission_only);
        const CallResult result = caller.call_submission(trial.inputs, mode, seconds);
        REQUIRE(result.end == CallEnd::returned);
        const Comparison comparison = trial.outputs.at(0).compare(caller.fetch("c"));
        CHECK(comparison.wrong + comparison.unwritten == 0);
        if (!on_gpu() || mode != CallMode::timed) return;
        CHECK(result.seen.milliseconds.value() > 0);
        CHECK(result.seen.milliseconds.value() < 300);  // Less than any pause or turn.
        CHECK(result.seen.clock_ghz > 0);
    };

    CardTurn turn(*machine, card);
    SolveCaller lender = caller_for(turn);
    expect_right_call(lender, CallMode::checked);
    int loans = 0;
    machine->before_turn = [&] {
        ++loans;
        CountedTurns other_machine;
        other_machine.locks_card = on_gpu();
        CardTurn other_turn(other_machine, card);
        SolveCaller borrower = caller_for(other_turn);
        expect_right_call(borrower, CallMode::timed);
        std::this_thread::sleep_for(std::chrono::milliseconds(500));
    };
    expect_right_call(lender, CallMode::timed);
    CHECK(loans == 2);
}
