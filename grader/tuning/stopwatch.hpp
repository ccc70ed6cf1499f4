#pragma once

#include <memory>

#include "device/card.hpp"
#include "problem/trial.hpp"
#include "result/result.hpp"
#include "tuning/native.hpp"

namespace kgrade {

class Track;

struct Contender {
    const NativeCode* code = nullptr;  ///< From `NativeCode::of_solve`.
    bool solves = true;                ///< Whether its output is to be checked.
};

/// Measured, per second.
struct Ceilings {
    double read_bytes = 0;
    double copy_bytes = 0;  ///< Read and written.
    double flops = 0;       ///< In float32.
};

/// Times trusted code in this process, since a library needs the real runtime. The buffers, the gate, the cold cache
/// and the stop rule are those that submissions get. It holds the card's lock while it lives, and the process keeps
/// its context afterwards, so make it after any submission has run.
class Stopwatch {
public:
    explicit Stopwatch(const Card& card);
    ~Stopwatch();

    /// One or two contenders, taking turns on fresh values. The second is the Timing's "reference". Throws a
    /// MachineError if one fails, or disagrees with the oracle's samples.
    Timing time(const Assignment& assignment, const Oracle& oracle, const Sizes& sizes,
                const std::vector<Contender>& contenders);

    /// `code` is ceilings.cu.
    Ceilings measure_ceilings(const NativeCode& code);

private:
    Card card_;
    Descriptor lock_;
    std::unique_ptr<Track> track_;
};

}  // namespace kgrade
