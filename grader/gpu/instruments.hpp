#pragma once

#include <string>

#include "device/device.hpp"
#include "gpu/driver.hpp"
#include "gpu/watched.hpp"
#include "protocol/limits.hpp"
#include "values/comparison.hpp"

namespace kgrade {

/// Launches the kernels of instruments.cu on one stream. What it holds lasts as long as the worker's process.
class Instruments {
public:
    Instruments(const std::string& image, const DeviceLimits& limits, CUstream stream);

    void generate(Range buffer, const Recipe& recipe);
    Comparison compare(ElementType type, Address got, Address want, Address scale, std::uint64_t count,
                       const Bound& bound);
    /// Words that no longer hold poison.
    std::uint64_t count_written(Range range);

    /// The share of the card's time that other processes take, over a few of their turns.
    double contention();
    double clock_ghz();
    /// A hungry kernel leaves the card throttled for a moment, which would slow the next one. This rests it, briefly.
    void await_full_clock();

    /// Changing a mapping's protection empties the address caches, which a program on the real runtime finds warm.
    void touch_pages(Range range);
    /// Queues enough reading to push everything else out of the L2 cache.
    void chill_cache();

    /// Work queued between these starts together, so that neither launch gaps nor a busy host count as its time.
    void close_gate();
    void open_gate();

private:
    Watched watch(std::uint64_t nanoseconds);
    template <class... Arguments>
    void launch(const char* name, unsigned blocks, unsigned threads, Arguments... arguments);
    template <class Tally>
    Address start_tally(const Tally& zero);
    template <class Tally>
    Tally read_tally();

    CUmodule module_ = nullptr;
    CUstream stream_;
    unsigned blocks_;
    CUdeviceptr tally_ = 0;
    Range ballast_;
    volatile unsigned* gate_ = nullptr;  ///< Pinned: the last ticket let through.
    unsigned ticket_ = 0;
    double full_clock_ghz_ = 0;
};

}  // namespace kgrade
