#pragma once

#include <optional>
#include <string>
#include <vector>

#include "problem/trial.hpp"
#include "result/result.hpp"

namespace kgrade {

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
    std::vector<Check> checks;
    std::optional<Timing> timing;
    std::optional<SpeedObstacle> speed_obstacle;
    std::vector<Technique> techniques;
    std::uint64_t launches = 0;
    bool has_gross_error = false;  ///< Some value is wrong by more than any number format would explain.
    Arrays got;                    ///< The outputs of a small trial that ran to its end and is wrong.
};

}  // namespace kgrade
