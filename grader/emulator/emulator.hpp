#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "device/device.hpp"
#include "device/launch_progress.hpp"

namespace kgrade {

struct EmulatorOptions {
    int multiprocessors = 108;
    int warps_per_multiprocessor = 64;
    std::uint64_t memory_bytes = 0;  ///< The card's. The emulator has room for at least this.
    /// The work, in about warp instructions, that one block may take before it counts as endless.
    std::uint64_t instruction_limit = 200'000'000;
    std::function<void(const LaunchProgress&)> tell_progress;  ///< If anyone waits to hear.
    /// A whole program, which a user waits for. What it copies back stands for its outputs, a hopeless launch is given
    /// up sooner, and the limit on printing holds between two waits, as on a card.
    bool is_users_own = false;
};

/// A device that interprets PTX on the CPU, a warp at a time.
std::unique_ptr<Device> make_emulator(const EmulatorOptions& options);

}  // namespace kgrade
