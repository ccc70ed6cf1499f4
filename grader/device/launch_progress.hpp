#pragma once

#include <cstdint>

namespace kgrade {

/// How far the emulator has come. It crosses a pipe as it lies in memory.
struct LaunchProgress {
    std::uint64_t launch = 0;  ///< Counted from 1.
    std::uint64_t blocks = 0;
    std::uint64_t finished_blocks = 0;
    std::uint64_t work = 0;          ///< Of this launch so far, in the units of the emulator's limits.
    std::uint64_t earlier_work = 0;  ///< Of the launches before it.
    double seconds = 0;              ///< Since this launch began.
    char kernel[64] = {};            ///< As in the source, and cut if it is longer.

    [[nodiscard]] bool is_running() const { return finished_blocks < blocks; }
    [[nodiscard]] double share() const { return static_cast<double>(finished_blocks) / static_cast<double>(blocks); }
};

}  // namespace kgrade
