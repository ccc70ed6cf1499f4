#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "emulator/machine/finding_log.hpp"
#include "emulator/machine/follower.hpp"
#include "emulator/machine/memory.hpp"
#include "emulator/machine/observer.hpp"

namespace kgrade::emulator {

/// Thrown to end the call. A finding in the log says why.
struct Halt {};
/// Thrown to end a sampled launch, which has used its share or needs a value that the emulator cannot know.
struct SampleEnd {};

/// What lasts from one launch to the next.
struct Machine {
    /// Logs the finding, and throws Halt.
    [[noreturn]] void halt(Finding finding, const Topic& topic = {}) {
        log.add(std::move(finding), topic);
        throw Halt{};
    }

    Memory memory;
    std::vector<std::unique_ptr<Module>> modules;  ///< By their `ModuleId`.
    Origins origins;
    std::uint64_t operations = 0;  ///< How many launches, copies and fills have begun.
    bool work_skipped = false;     ///< Writable memory may differ from what a card would hold.

    // Of the current call.
    FindingLog log;
    std::vector<std::unique_ptr<Observer>> observers;
    Follower* follower = nullptr;  ///< The one observer of a traced call.
    bool sampled = false;
    /// One unit is a plain warp instruction. Whatever takes the emulator longer counts for more, so that a limit on
    /// work is roughly one on time, and yet does not depend on the computer's speed or load.
    std::uint64_t work = 0;
    std::uint64_t printed_bytes = 0;
};

}  // namespace kgrade::emulator
