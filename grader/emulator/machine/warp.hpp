#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "emulator/machine/lineage.hpp"
#include "emulator/machine/region.hpp"
#include "emulator/program/program.hpp"

namespace kgrade::emulator {

struct Block;
struct Grid;

/// Lanes that are at the same instruction, for the same reason.
struct Path {
    enum State : std::uint8_t {
        ready,
        polling,  ///< Ready again at the warp's next turn, once the others have had theirs.
        at_barrier,
        at_meeting,
        stranded,  ///< For good. See `Stranded`.
    };

    Pc pc = 0;
    LaneMask lanes = 0;
    State state = ready;
    std::uint8_t barrier = 0;
};

/// Thrown for lanes whose way depends on a load that was refused. Nothing says where they would go, so they stay at the
/// instruction, as very slow threads might, and what the others do meanwhile is still checked. The call then ends.
struct Stranded {
    Pc pc;
    LaneMask lanes;
};

struct RowState {
    LaneMask unset = all_lanes;
    LaneMask traced = 0;       ///< Unset lanes that have an origin. The others were never written.
    bool has_lineage = false;  ///< In any lane. If not, the row of lineages is stale.
};

/// What a value is about to decide.
enum class Use : std::uint8_t { branch, address };

struct SavedWord {
    Word value;
    Origin origin;
};

struct CallFrame {
    Pc call = 0;
    const Routine* routine = nullptr;
    std::uint32_t base = 0;  ///< Within the lane's stack.
    std::uint32_t previous_top = 0;
    std::vector<SavedWord> saved;  ///< The routine's registers, if it was already running.
};

/// A `cp.async` whose data may not be used yet.
struct PendingCopy {
    static constexpr unsigned most_words = 4;

    Pc pc = 0;
    LaneMask lanes = 0;
    Row address;                                 ///< Of the target, in shared memory.
    std::array<std::uint32_t, warp_size> group;  ///< The number of the group that it belongs to, in each lane.
    std::array<OriginRow, most_words> origins;   ///< Of the words that were copied.
};

/// Finds a warp that comes back to the same state while nothing else changes, by Brent's method.
struct CycleWatch {
    std::uint64_t progress = ~std::uint64_t{0};  ///< The grid's, when the watch began.
    std::uint64_t turns = 0;
    std::uint64_t digest = 0;  ///< Of the state that the warp may come back to.
    bool polled = false;
    bool stuck = false;
};

struct Warp {
    Warp(Grid& of_grid, Block& of_block, unsigned index);
    /// Puts the warp at the kernel's first instruction, for the block's current index.
    void start();

    /// The lane's number within the block.
    [[nodiscard]] unsigned thread(unsigned lane) const { return number * warp_size + lane; }

    /// The lanes in which the predicate holds.
    [[nodiscard]] LaneMask mask(Operand predicate) const { return rows[predicate.row][0] ^ ones_if(predicate.negated); }

    [[nodiscard]] Bits read(Operand operand, unsigned lane) const {
        if (operand.kind == Operand::predicate) return has_lane(mask(operand), lane);
        const Word low = rows[operand.row][lane];
        if (operand.kind == Operand::wide) return join_words(low, rows[operand.row + 1][lane]);
        return low;
    }

    void write(Operand operand, unsigned lane, Bits bits, Origin origin = is_set) {
        if (operand.kind == Operand::predicate) {
            LaneMask& holds = rows[operand.row][0];
            holds = (holds & ~lane_bit(lane)) | (low_word(bits & 1) << lane);
        } else {
            rows[operand.row][lane] = low_word(bits);
        }
        mark(operand.row, lane, origin);
        if (operand.kind == Operand::wide) {
            rows[operand.row + 1][lane] = high_word(bits);
            mark(operand.row + 1, lane, origin);
        }
    }

    /// Compilers move two floats as one 64-bit value, so one that is half set counts as set.
    [[nodiscard]] LaneMask unset(Operand operand) const {
        return states[operand.row].unset & states[operand.last_row()].unset;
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

    [[nodiscard]] Lineage lineage(RowId row, unsigned lane) const {
        return states[row].has_lineage ? lineages[row][lane] : no_lineage;
    }

    /// Before an operand decides a branch or makes an address. Throws Halt, SampleEnd or Stranded if it is unset.
    void require_set(const Instruction& instruction, Operand operand, LaneMask lanes, Use use) {
        if (states[operand.row].has_lineage) steered |= lanes;
        const LaneMask unset_lanes = unset(operand) & lanes;
        if (unset_lanes != 0) use_unset(instruction, operand, unset_lanes, use);
    }

    /// The instruction's line in the student's files, or else that of the nearest call on the way there.
    [[nodiscard]] const SourceLine& where(const Instruction& instruction, unsigned lane) const;
    /// Where in the lane's stack an access at a generic address falls. Empty if any of it is outside the stack, or
    /// outside the local array that the address names.
    [[nodiscard]] std::optional<std::uint32_t> stack_offset(unsigned lane, Address address, unsigned bytes) const;
    [[nodiscard]] Pc pc_of(const Instruction& instruction) const;
    [[nodiscard]] const Instruction& instruction_at(Pc pc) const;

    /// Adds to `paths`.
    void park(Path path);
    [[nodiscard]] bool has_path(Path::State state) const;
    /// Notes a look at memory that another thread may change. The same answer again means the lanes are waiting.
    void poll(const Instruction& instruction, Address address, Bits value);

    Grid& grid;
    Block& block;
    const unsigned number;  ///< Within the block.
    LaneMask present = 0;   ///< All but those past the end of the block.
    LaneMask alive = 0;
    /// Lanes whose way the inputs have decided. A test or an index can force values of any lineage to be equal.
    LaneMask steered = 0;
    std::vector<Path> paths;  ///< All live lanes but those that are running.

    // By row.
    std::vector<Row> rows;
    std::vector<RowState> states;
    std::vector<RowState> first_states;
    std::vector<OriginRow> origins;  ///< Empty until a value is unset.
    std::vector<LineageRow> lineages;

    std::unique_ptr<Region> stack;  ///< Each lane's stack, one after the other. Null in a kernel that needs none.
    std::array<std::uint32_t, warp_size> stack_top{};
    std::vector<std::vector<CallFrame>> calls;  ///< By lane. Empty in a kernel that calls nothing.

    std::vector<PendingCopy> copies;
    std::array<std::uint32_t, warp_size> copy_groups{};  ///< How many each lane has committed.

    static constexpr unsigned poll_places = 16;
    std::array<std::uint64_t, poll_places> poll_answers{};  ///< Digests of the latest. Instructions share the places.
    unsigned repeated_polls = 0;
    bool polled_this_turn = false;
    CycleWatch watch;

private:
    void apply(const Preset& preset);
    /// For lanes that are known to be unset. It returns only if all hold a NaN from the source.
    void use_unset(const Instruction& instruction, Operand operand, LaneMask lanes, Use use);
};

}  // namespace kgrade::emulator
