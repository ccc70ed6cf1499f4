// The events that the machine tells its observers of.
#pragma once

#include <span>

#include "device/device.hpp"
#include "emulator/machine/region.hpp"
#include "emulator/program/program.hpp"

namespace kgrade::emulator {

struct Block;
struct Grid;

enum class AccessKind : std::uint8_t {
    load,
    store,
    update,   ///< An atomic read-modify-write.
    landing,  ///< The end of an asynchronous copy, whose start was a store.
};

/// One warp's memory instruction, with generic addresses.
struct Request {
    Warp& warp;
    const Instruction& instruction;
    AccessKind kind;
    unsigned bytes;  ///< For each lane. A power of two.
    LaneMask lanes;
    // The two words of each lane's address.
    Row low;
    Row high;

    [[nodiscard]] Address address(unsigned lane) const { return join_words(low[lane], high[lane]); }
    void set_address(unsigned lane, Address to) {
        low[lane] = low_word(to);
        high[lane] = high_word(to);
    }
};

/// The lanes of a request that fall, in bounds, on one page.
struct Access {
    const Request& request;
    Region* region = nullptr;
    Page* page = nullptr;
    LaneMask lanes = 0;
    std::span<const RowId> values;  ///< The words of a store.
    Row offsets;                    ///< Into the page.

    /// Where in the page a lane's `word` lies, counting from the first that it accesses.
    [[nodiscard]] std::uint32_t offset_of(unsigned lane, unsigned word) const {
        return offsets[lane] + word * word_bytes;
    }
};

/// A check or a counter. It watches one call of `solve` and may add findings, but never changes or stops what runs.
class Observer {
public:
    virtual ~Observer() = default;

    /// Of every launch, copy and fill, even one that a sampled call then leaves out.
    virtual void operation_began(const Operation& /*operation*/) {}
    /// The student's own read-back, even one at which a sampled call ends.
    virtual void download_began(const CopyToHost& /*copy*/) {}
    /// A check sets `contested` if this is no race, but a like touch nearby would be.
    virtual void host_touched(const HostTouch& /*touch*/, bool& /*contested*/) {}
    virtual void launch_began(const Grid& /*grid*/) {}
    /// Also after a launch that was cut short.
    virtual void launch_ended(const Grid& /*grid*/) {}
    virtual void block_began(const Block& /*block*/) {}
    virtual void block_ended(const Block& /*block*/) {}
    /// `lanes` ran the instructions from `begin` up to `end`.
    virtual void ran(const Warp& /*warp*/, Pc /*begin*/, Pc /*end*/, LaneMask /*lanes*/) {}

    virtual void requested(const Request& /*request*/) {}
    /// Before the access takes effect.
    virtual void accessing(const Access& /*access*/) {}
    virtual void unset_stored(const Access& /*access*/, unsigned /*lane*/, unsigned /*word*/, Origin /*origin*/) {}

    /// While the warps' paths still wait at it.
    virtual void barrier_opening(const Block& /*block*/, unsigned /*barrier*/) {}
    virtual void grid_barrier_opened() {}
    /// `lanes` run this instruction. They may meet lanes that run another.
    virtual void came_to_meet(const Warp& /*warp*/, const Instruction& /*instruction*/, LaneMask /*lanes*/) {}
    /// `absent` lanes were named in the mask and are alive, but wait elsewhere for good.
    virtual void lanes_met(const Warp& /*warp*/, const Instruction& /*instruction*/, LaneMask /*lanes*/,
                           LaneMask /*absent*/) {}
    virtual void fenced(const Warp& /*warp*/) {}
    /// A write to, and a read of, a word or a barrier that can carry a signal. Unless it is releasing, a write
    /// vouches only for what came before a fence.
    virtual void signalled(const Warp& /*warp*/, Address /*object*/, Ordering /*ordering*/) {}
    virtual void observed(const Warp& /*warp*/, Address /*object*/) {}

    /// Its addresses may be given out again.
    virtual void buffer_released(const Region& /*region*/) {}

    /// `complete` is false when the call was cut short.
    virtual void call_ended(Observations& /*observations*/, bool /*complete*/) {}
};

}  // namespace kgrade::emulator
