#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "device/device.hpp"
#include "gpu/driver.hpp"
#include "gpu/watched.hpp"
#include "protocol/limits.hpp"
#include "values/comparison.hpp"
#include "values/recipe.hpp"

namespace kgrade {

/// Launches the kernels of instruments.cu on one stream. Those that give a result wait for it, and the others only
/// queue their work. What it holds lasts as long as the process.
class Instruments {
public:
    /// What one thread reads at once.
    static constexpr std::uint64_t piece_bytes = 16;

    Instruments(const std::string& image, const DeviceLimits& limits, CUstream stream);

    [[nodiscard]] CUstream stream() const { return stream_; }

    void generate(Range buffer, const Recipe& recipe);
    Comparison compare(ElementType type, Address got, Address want, Address scale, std::uint64_t count,
                       const Bound& bound);
    /// The elements at these indices, one after another. None is wider than an index.
    Bytes gather(Address elements, std::size_t element_bytes, std::span<const std::uint64_t> indices);

    /// The range ends on a word. After an array of narrow elements, it may start within one.
    void poison(Range range);
    /// Follows `poison`, for the buffer between the margins: narrow elements have a word of their own.
    void poison_elements(Range buffer, ElementType type);
    /// Bytes that no longer hold poison.
    std::uint64_t count_written(Range range);

    Watched watch(std::uint64_t nanoseconds);
    /// The share of the card's time that other processes take, over a few of their turns.
    double contention();

    /// Reads the first piece of every `step_bytes`. The range starts on a piece.
    void read_pieces(Range range, std::uint64_t step_bytes);
    /// Holds the stream until `opened`, in pinned memory, is the ticket, or its patience ends.
    void hold(const volatile unsigned* opened, unsigned ticket, std::uint64_t patience_ns);

private:
    struct Grid {
        unsigned blocks = 1;
        unsigned threads = 1;
    };

    template <class... Arguments>
    void launch(const char* name, Grid grid, Arguments... arguments);
    template <class Tally>
    void start_tally(const Tally& zero);
    template <class Tally>
    Tally read_tally();

    CUmodule module_ = nullptr;
    CUstream stream_;
    Grid full_card_;
    CUdeviceptr tally_ = 0;  ///< Where a kernel leaves its result.
    CUdeviceptr slots_ = 0;  ///< For `gather`.
};

}  // namespace kgrade
