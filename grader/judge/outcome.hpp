#pragma once

#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "problem/trial.hpp"
#include "result/result.hpp"

namespace kgrade {

struct CallCounts;

/// From the weakest evidence to the strongest: of two runs of one case, the later in this list stands.
enum class Status {
    launches_only,  ///< Too large for the emulator; nothing was found.
    unsupported,
    too_slow,
    passed,
    failed,
};

/// What became of one trial on one device.
struct Outcome {
    const Trial* trial = nullptr;
    Status status = Status::passed;
    std::vector<Finding> findings;
    std::string printed;
    std::vector<KernelProfile> profiles;
    std::vector<WarpRequest> warp_requests;
    std::vector<Check> checks;
    std::optional<Timing> timing;
    std::optional<SpeedObstacle> speed_obstacle;
    std::vector<Technique> techniques;
    std::uint64_t launches = 0;
    std::uint64_t operations = 0;              ///< Launches, copies and fills that were queued.
    std::vector<std::string> grossly_wrong;    ///< Outputs with an error that no number format would explain.
    Arrays got;                                ///< The outputs of a small trial that ran to its end and is wrong.
    std::shared_ptr<const CallCounts> counts;  ///< Of a timed case, if the emulator could survey it.
};

/// A finding speaks of the first case that shows it: a public one with elements, made for reading, and the smallest.
inline bool makes_better_example(const Outcome& left, const Outcome& right) {
    const auto rank = [](const Trial& trial) {
        const bool hard_to_read = !trial.info.whole;  // Its values are not whole numbers.
        return std::tuple(trial.secret, trial.size_of_zero().has_value(), hard_to_read, trial.bytes);
    };
    return rank(*left.trial) < rank(*right.trial);
}

}  // namespace kgrade
