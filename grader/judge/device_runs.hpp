// Which trials run on each device, and which of them are timed.
#pragma once

#include <optional>
#include <vector>

#include "estimate/card_description.hpp"
#include "execution/device_error.hpp"
#include "execution/hardware.hpp"
#include "execution/solve_caller.hpp"
#include "judge/outcome.hpp"
#include "judge/run_policy.hpp"
#include "judge/unseen_values.hpp"
#include "problem/problem.hpp"

namespace kgrade {

/// One built submission, and what it is to run.
struct DeviceRun {
    const Problem& problem;
    const std::vector<Trial>& trials;
    RunPolicy policy;
    WorkerPool& workers;
    SessionSetup setup;
    SolvePrograms programs;
    SharedDraws* draws = nullptr;  ///< For timed runs, if other submissions will get them too.
    std::optional<CardDescription> surveyed_card;
    bool only_small = false;  ///< The larger trials are left out.
};

/// One outcome for each trial. After a first MachineError, such as a kill from outside, all are tried again.
std::vector<Outcome> run_on_emulator(const DeviceRun& run);

/// Holds the setup's card, but for long spells of host code. Nobody is blamed on the word of a worker that another
/// submission has used: a failure there is tried again on a new worker, and so is a first MachineError. If the card
/// itself fails, the other `cards` are tried, and a DeviceError means that all did.
///
/// A trial that can change no grade has no outcome: a large one of a case that has failed, and every large one where a
/// finding voids all cases.
std::vector<Outcome> run_on_card(DeviceRun run, const std::vector<Outcome>& emulated,
                                 const std::vector<Card>& cards = {});

/// Makes the result one of the emulator alone, which says why. A later `grade` then tries the card again.
void leave_to_emulator(Result& result, const Hardware& hardware, const DeviceError& error);

}  // namespace kgrade
