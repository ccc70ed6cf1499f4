// One run of a user's own program, which nobody grades. It has kgrade's standard streams and environment, and the files
// that it is given. It is confined otherwise, and its host code may take as long as it likes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "device/launch_progress.hpp"
#include "execution/worker_session.hpp"

namespace kgrade {

struct OwnRunSetup {
    SessionSetup session;
    std::string name;  ///< What the program is told that it is called.
    std::vector<fs::path> writable;
    double gpu_seconds = 0;  ///< For all of its work on a card.
    bool shows_progress = true;
};

struct OwnRun {
    Observations seen;
    std::uint64_t launches = 0;
    std::optional<int> exit_status;  ///< None if it did not get to its end. A finding then says why.
    LaunchProgress last_launch;      ///< On the emulator.
};

/// Standard error is left at the start of a line. Throws a MachineError.
OwnRun run_own_program(const Program& program, const OwnRunSetup& setup);

}  // namespace kgrade
