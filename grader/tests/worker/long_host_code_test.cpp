// A real worker lends its card through kgrade. The emulator stands for the card.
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
    Descriptor reserve(const Card& /*card*/) override {
        ++turns;
        return make_pipe().ours;
    }
    void sleep(std::chrono::milliseconds /*duration*/) override {}

    int turns = 0;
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
