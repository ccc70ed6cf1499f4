// Tells how far each launch has come: at its start, now and then, and at its end.
#include "emulator/checks/progress.hpp"

#include <utility>

#include "system/clock.hpp"
#include "system/text.hpp"

namespace kgrade::emulator {
namespace {

class ProgressWatch final : public Observer {
public:
    ProgressWatch(const Machine& machine, std::function<void(const LaunchProgress&)> tell)
        : machine_(machine), tell_(std::move(tell)) {}

    void launch_began(const Grid& grid) override {
        progress_ = {.launch = progress_.launch + 1, .blocks = grid.extents.volume(), .earlier_work = machine_.work};
        readable_symbol(grid.launch.kernel).copy(progress_.kernel, sizeof progress_.kernel - 1);
        began_ = Clock::now();
        tell_now();
    }

    void block_ended(const Block& /*block*/) override {
        constexpr double seconds_between_reports = 0.1;
        ++progress_.finished_blocks;
        if (seconds_since(began_) > progress_.seconds + seconds_between_reports) tell_now();
    }

    void launch_ended(const Grid& /*grid*/) override { tell_now(); }

private:
    void tell_now() {
        progress_.work = machine_.work - progress_.earlier_work;
        progress_.seconds = seconds_since(began_);
        tell_(progress_);
    }

    const Machine& machine_;
    std::function<void(const LaunchProgress&)> tell_;
    LaunchProgress progress_;
    Clock::time_point began_;
};

}  // namespace

std::unique_ptr<Observer> watch_progress(const Machine& machine, std::function<void(const LaunchProgress&)> tell) {
    return std::make_unique<ProgressWatch>(machine, std::move(tell));
}

}  // namespace kgrade::emulator
