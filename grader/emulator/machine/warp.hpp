#pragma once

#include <array>
#include <memory>
#include <vector>

#include "emulator/machine/memory.hpp"
#include "emulator/program/program.hpp"

namespace kgrade::emulator {

struct Block;

/// Lanes that are at the same instruction, for the same reason.
struct Path {
    enum State : std::uint8_t {
        ready,
        polling,  ///< Ready again at the warp's next turn, once the others have had theirs.
        at_barrier,
        at_collective,
    };

    Pc pc = 0;
    LaneMask lanes = 0;
    State state = ready;
    std::uint8_t barrier = 0;
};

struct RowState {
    LaneMask unset = all_lanes;
    LaneMask traced = 0;  ///< Unset lanes that have an origin. The others were never written.
};

struct SavedWord {
    std::uint32_t value;
    Origin origin;
};

struct CallFrame {
    Pc call = 0;
    const Routine* routine = nullptr;
    std::uint32_t base = 0;
    std::uint32_t previous_top = 0;
    std::vector<SavedWord> saved;  ///< The routine's registers, if it was already running.
};

/// A `cp.async` whose data may not be used yet.
struct PendingCopy {
    Pc pc = 0;
    LaneMask lanes = 0;
    Row address;
    std::array<std::uint32_t, warp_size> group;
    std::array<std::array<Origin, warp_size>, 4> origins;
};

/// Finds a warp that comes back to the same state while nothing else changes, by Brent's method.
struct CycleWatch {
    std::uint64_t progress = ~std::uint64_t{0};
    std::uint64_t turns = 0;
    std::uint64_t state = 0;
    bool polled = false;
    bool stuck = false;
};

struct Warp {
    Warp(Grid& of_grid, Block& of_block, unsigned index);
    /// Puts the warp at the kernel's first instruction, for the block's current index.
    void start();

    [[nodiscard]] unsigned thread(unsigned lane) const { return number * warp_size + lane; }
    [[nodiscard]] LaneMask mask(Operand predicate) const {
        return rows[predicate.row][0] ^ (predicate.negated ? all_lanes : 0);
    }
    [[nodiscard]] std::uint64_t read(Operand operand, unsigned lane) const {
        if (operand.kind == Operand::predicate) return mask(operand) >> lane & 1;
        const std::uint64_t low = rows[operand.row][lane];
        return operand.kind == Operand::wide ? low | std::uint64_t{rows[operand.row + 1][lane]} << 32 : low;
    }
    /// Compilers move two floats as one 64-bit value, so one that is half set counts as set.
    [[nodiscard]] LaneMask unset(Operand operand) const {
        return states[operand.row].unset & states[operand.row + (operand.kind == Operand::wide ? 1 : 0)].unset;
    }
    void write(Operand operand, unsigned lane, std::uint64_t bits, Origin origin = is_set) {
        if (operand.kind == Operand::predicate) {
            rows[operand.row][0] = (rows[operand.row][0] & ~lane_bit(lane)) | LaneMask(bits & 1) << lane;
        } else {
            rows[operand.row][lane] = static_cast<std::uint32_t>(bits);
        }
        mark(operand.row, lane, origin);
        if (operand.kind != Operand::wide) return;
        rows[operand.row + 1][lane] = bits >> 32;
        mark(operand.row + 1, lane, origin);
    }
    void mark(RowId row, unsigned lane, Origin origin) {
        if (origin == is_set) {
            states[row].unset &= ~lane_bit(lane);
        } else {
            mark_unset(row, lane, origin);
        }
    }
    void mark_unset(RowId row, unsigned lane, Origin origin) {
        if (origins.empty()) origins.resize(rows.size());
        states[row].unset |= lane_bit(lane);
        states[row].traced |= lane_bit(lane);
        origins[row][lane] = origin;
    }
    /// A register that was never written gets `reader`'s line as its origin.
    Origin origin(Operand operand, unsigned lane, const Instruction& reader);
    /// The instruction's line in the student's files, or else that of the nearest call on the way there.
    [[nodiscard]] const SourceLine& where(const Instruction& instruction, unsigned lane) const;
    [[nodiscard]] Pc pc_of(const Instruction& instruction) const;
    void park(Path path);
    /// Notes a look at memory that another thread may change. The same answer again means the lanes are waiting.
    void poll(const Instruction& instruction, std::uint64_t answer);

    Grid& grid;
    Block& block;
    const unsigned number;
    LaneMask present = 0;
    LaneMask alive = 0;
    std::vector<Path> paths;  ///< All live lanes but those that are running.

    std::vector<Row> rows;
    std::vector<RowState> states;
    std::vector<RowState> first_states;
    std::vector<std::array<Origin, warp_size>> origins;  ///< Empty until a value is unset.

    std::unique_ptr<Region> stack;  ///< Each lane's stack, one after the other.
    std::array<std::uint32_t, warp_size> stack_top{};
    std::vector<std::vector<CallFrame>> calls;  ///< By lane. Empty in a kernel that calls nothing.

    std::vector<PendingCopy> copies;
    std::array<std::uint32_t, warp_size> copy_groups{};  ///< How many each lane has committed.

    std::array<std::uint64_t, 16> answers{};
    unsigned repeated_polls = 0;
    bool polled_this_turn = false;
    CycleWatch watch;
};

}  // namespace kgrade::emulator
