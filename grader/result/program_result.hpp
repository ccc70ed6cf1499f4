// What `kgrade run` learnt of a whole program. docs/programs.md describes its JSON.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "result/result.hpp"

namespace kgrade {

constexpr int run_format = 1;

/// Where a run passed the emulator's limit on work.
struct TooLarge {
    std::string kernel;
    std::uint64_t launch = 0;  ///< Counted from 1.
    std::uint64_t blocks = 0;
    double launch_seconds = 0;  ///< What all of that launch would take, at the pace of its start; 0 if unknown.
    int patience = 0;           ///< Enough to get past it.
};

struct ProgramResult {
    int format = run_format;
    std::vector<std::string> files;
    DeviceKind device = DeviceKind::emulator;
    std::string card;  ///< Its name, or the architecture that was emulated.
    std::string toolkit;
    /// `fail` for an error, or an exit status other than 0. Else `not_graded` if kgrade could not run it to its end.
    Verdict verdict = Verdict::not_graded;
    bool built = false;
    std::optional<int> exit_status;  ///< None if it did not get to its end.
    std::uint64_t launches = 0;
    std::vector<Finding> findings;
    std::vector<Check> checks;  ///< Those that ran to the end.
    std::optional<TooLarge> too_large;
    std::vector<Notice> notices;
};

}  // namespace kgrade
