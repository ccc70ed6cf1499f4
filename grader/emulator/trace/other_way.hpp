// What a thread would have read and written, had it gone the other way at a branch. That side is run for the one lane,
// on copies of its registers, up to where the two ways join. Memory is read, and never changed.
#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "emulator/machine/grid.hpp"
#include "emulator/trace/meaning.hpp"

namespace kgrade::emulator {

/// The two ways out of a branch.
struct Fork {
    Pc join = 0;
    bool has_accesses = false;     ///< Or calls, before the join.
    bool skips_past_loop = false;  ///< One way returns from within a loop, and so passes over a store after it.
};

Fork fork_at(const Program& program, Pc branch);

struct WouldAccess {
    const Region* region = nullptr;
    std::uint64_t offset = 0;
    unsigned bytes = 0;
    bool writes = false;
    bool is_later = false;  ///< Than the round in which the way began.
    Indices indices = 0;
    const SourceLine* where = nullptr;
};

struct OtherWay {
    std::vector<WouldAccess> accesses;  ///< Those in bounds, of global, constant and shared memory.
    bool comes_round = false;           ///< To the same branch, which so ends a loop.
    bool is_whole = true;               ///< If not, it was given up on the way.
    std::uint64_t instructions = 0;
};

/// For one program.
class OtherWays {
public:
    using IndicesOfRow = std::function<Indices(RowId)>;

    OtherWays(const Program& program, const std::vector<Meaning>& meanings);

    OtherWay walk(Warp& warp, unsigned lane, Pc branch, Pc start, const Fork& fork, const IndicesOfRow& indices_of);

private:
    struct Held {
        Word word = 0;
        Indices indices = 0;
        std::uint32_t walk = 0;  ///< The one that wrote it. In any other, the real row counts.
    };

    struct Call {
        Pc at;
        const Routine* routine;
        Address frame;
        Address callers_frame;
    };

    [[nodiscard]] Held row(RowId id, bool is_predicate) const;
    [[nodiscard]] Bits read(Operand operand) const;
    [[nodiscard]] Indices indices_of(Operand operand) const;
    void write(Operand operand, Bits bits, Indices indices);
    Held load_word(Address address, unsigned bytes);
    void copy_slots(Address to, const std::vector<Slot>& targets, Address from, const std::vector<Slot>& sources);
    void note_access(const Instruction& in, Address address, unsigned bytes, bool writes);
    void access(const Instruction& in, const Meaning& meaning);
    /// Each gives the next instruction.
    Pc call(const Instruction& in, Pc pc);
    Pc come_back();
    Pc perform(const Instruction& in, Pc pc);

    const Program& program_;
    const std::vector<Meaning>& meanings_;
    std::vector<Held> rows_;
    std::uint32_t walks_ = 0;

    // Of the walk at hand.
    Warp* warp_ = nullptr;
    unsigned lane_ = 0;
    const IndicesOfRow* real_indices_ = nullptr;
    std::unordered_map<Address, Held> stack_;  ///< The words that it has stored in its own memory.
    std::vector<Call> calls_;
    OtherWay way_;
};

}  // namespace kgrade::emulator
