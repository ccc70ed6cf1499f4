// How long a warp would take alone. Within a region of code that has no real branch or barrier, ptxas starts each load
// as soon as its address is known and a register is free, so a region waits once for all loads that fit in flight.
#pragma once

#include <deque>
#include <vector>

#include "device/counts.hpp"
#include "emulator/assembler/assembly.hpp"

namespace kgrade::emulator {

class WarpClock {
public:
    WarpClock(const Dataflow& flow, const Assembly& assembly, int registers);

    /// The time that the instruction adds. `space` is the one that an access turned out to go to.
    CriticalPath advance(Pc pc, Space space);
    /// The load that the latest wait was for.
    [[nodiscard]] Pc awaited() const { return awaited_; }
    /// When the latest instruction started, in trips to global memory since the phase began.
    [[nodiscard]] unsigned turn() const;
    void begin_phase() { phase_start_ = now_; }

private:
    /// When a value can be used.
    struct Arrival {
        double ready = 0;
        double loaded = 0;  ///< When the last global load that it comes from is back.
        Pc load = 0;

        void include(const Arrival& other);
    };

    /// Loads of one kind that hold registers.
    struct Window {
        std::deque<Arrival> words;
        Arrival latest_store;  ///< Which they may alias, and so cannot pass.
    };

    Arrival start_load(Pc pc, Space space, Arrival start);
    Arrival wait_for_copies(Pc pc);
    Window& window_of(Space space) { return space == Space::global ? global_ : on_chip_; }

    const Dataflow& flow_;
    const Assembly& assembly_;
    int registers_;

    double now_ = 0;
    double region_start_ = 0;
    double phase_start_ = 0;
    double latest_start_ = 0;
    unsigned rounds_in_region_ = 0;
    Pc awaited_ = 0;
    std::vector<Arrival> rows_;
    Window global_;
    Window on_chip_;
    Arrival open_copies_;
    std::deque<Arrival> copy_groups_;
};

/// For comparing two.
double usual_cycles(const CriticalPath& path);

}  // namespace kgrade::emulator
