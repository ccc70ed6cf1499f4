// Which earlier accesses a thread is sure to come after, whatever the order in which warps happen to run.
//
// The emulator runs one thing at a time, so one counter serves as every thread's clock, and "B comes after all that
// A did before time t" is a single number. Barriers keep one per block and warp-wide operations one per warp (or per
// pair of lanes, when only some take part). Signals through memory or named barriers carry a short list of them. Those
// are kept per warp and not per lane, which can hide a race between lanes but never invents one.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <vector>

#include "emulator/machine/grid.hpp"

namespace kgrade::emulator {

using Time = std::uint32_t;

/// A thread, and when it did something. Time zero is before everything.
struct Moment {
    Time time = 0;
    std::uint32_t block = 0;
    std::uint16_t thread = 0;
};

class Causality {
public:
    /// For some warps and blocks, the time before which all that they did is known. Sorted by the key, which names a
    /// block and one of its warps or all of them.
    using Entries = std::vector<std::pair<std::uint64_t, Time>>;
    /// Null for none. Never changed once shared.
    using Knowledge = std::shared_ptr<const Entries>;

    struct WarpClock {
        Time met = 0;  ///< When all its live lanes last did.
        Time fenced = 0;
        std::vector<std::array<Time, warp_size>> lanes_met;  ///< By knowing lane, then known lane. Often empty.
        Knowledge known;
    };

    struct BlockClock {
        std::uint32_t serial = 0;
        Time barrier = 0;     ///< The latest that all warps passed, or the block's start.
        bool fenced = false;  ///< Any of its warps has.
        std::vector<WarpClock> warps;
        std::map<Address, Knowledge> signals;  ///< Those in shared memory.
    };

    void begin_launch();
    void begin_block(const Block& block);
    void open_barrier(const Block& block, unsigned id);
    /// What a block does between arriving there and waiting counts as done before, which can only hide a race.
    void open_grid_barrier() { phase_start_ = tick(); }
    void meet(const Warp& warp, LaneMask lanes);
    void fence(const Warp& warp);
    void signal(const Warp& warp, Address object, Ordering ordering);
    void observe(const Warp& warp, Address object);

    [[nodiscard]] Time now() const { return now_; }
    /// Of the launch, or of its part since the last `grid.sync()`. Every thread comes after all that is older.
    [[nodiscard]] Time phase_start() const { return phase_start_; }
    [[nodiscard]] const BlockClock& clock_of(const Block& block) const { return blocks_[block.slot]; }
    /// True once signals have cost too much to follow. From then on no answer can be trusted.
    [[nodiscard]] bool overwhelmed() const { return effort_ > effort_limit; }

    /// Whether `thread` of `block` comes after a moment of the same launch.
    [[nodiscard]] static bool follows(const BlockClock& block, unsigned thread, const Moment& earlier) {
        const WarpClock& warp = block.warps[thread / warp_size];
        if (earlier.block == block.serial) {
            if (earlier.thread == thread || earlier.time < block.barrier) return true;
            const bool in_same_warp = earlier.thread / warp_size == thread / warp_size;
            if (in_same_warp && met_since(warp, thread % warp_size, earlier)) return true;
        }
        return warp.known && covers(warp.known, earlier);
    }

private:
    static constexpr std::uint64_t effort_limit = 60'000'000;

    Time tick() { return ++now_; }

    static bool met_since(const WarpClock& warp, unsigned lane, const Moment& earlier) {
        if (earlier.time < warp.met) return true;
        return !warp.lanes_met.empty() && earlier.time < warp.lanes_met[lane][earlier.thread % warp_size];
    }

    static bool covers(const Knowledge& known, const Moment& moment);
    Knowledge join(const Knowledge& a, const Knowledge& b);
    /// All that the warp comes after, and what it did itself before `until`.
    Knowledge vouched_by(const Warp& warp, Time until);
    std::map<Address, Knowledge>& signals_at(const Warp& warp, Address object);

    Time now_ = 1;
    Time phase_start_ = 1;
    std::vector<BlockClock> blocks_;        ///< By slot.
    std::map<Address, Knowledge> signals_;  ///< Those in global memory.
    std::uint64_t effort_ = 0;              ///< In entries merged.
};

}  // namespace kgrade::emulator
