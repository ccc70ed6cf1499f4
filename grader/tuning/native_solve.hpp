#pragma once

#include <vector>

#include "problem/problem.hpp"
#include "result/result.hpp"
#include "tuning/native_code.hpp"

namespace kgrade {

class NativeCard;

struct NativeSolve {
    const NativeCode* code = nullptr;  ///< From `NativeCode::of_solve`.
    bool solves = true;                ///< Whether its output is to be checked.
};

/// Times one `solve`, or two that take turns, on the trial's kind of values. The second is the Timing's "reference".
/// Throws a MachineError if one fails, or disagrees with the oracle on some sampled outputs.
Timing check_and_time(NativeCard& card, const Problem& problem, const Trial& trial,
                      const std::vector<NativeSolve>& solves);

}  // namespace kgrade
