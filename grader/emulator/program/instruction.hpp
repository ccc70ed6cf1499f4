// The decoded form. A warp's registers are rows of 32 words, one word per lane. A 64-bit register is two rows, low
// words first, and a predicate is a lane mask in its row's first word. Constants have rows too, so no handler has to
// tell them from registers.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

#include "emulator/program/lanes.hpp"
#include "ptx/syntax.hpp"

namespace kgrade::emulator {

using ptx::Space;
using ptx::Type;

using RowId = std::uint32_t;
/// An index into a program's instructions.
using Pc = std::uint32_t;

/// This row and the next hold zero, which is what an absent operand reads.
constexpr RowId zero_row = 0;

struct Operand {
    enum Kind : std::uint8_t { absent, word, wide, predicate };

    RowId row = zero_row;
    Kind kind = absent;
    bool negated = false;

    explicit operator bool() const { return kind != absent; }
    [[nodiscard]] RowId last_row() const { return row + (kind == wide ? 1 : 0); }
    [[nodiscard]] Operand low() const { return {row, word}; }
    /// Zero, unless the operand is wide.
    [[nodiscard]] Operand high() const { return {kind == wide ? row + 1 : zero_row, word}; }
};

constexpr Operand word_in(RowId row) { return {row, Operand::word}; }

/// Where an instruction's lanes go afterwards.
enum class Flow : std::uint8_t {
    next,
    branch,
    pause,  ///< The handler decides when they go on to the next instruction.
    meet,  ///< On to the next, but the handler runs only once the lanes of mask `e` have come. See machine/meeting.hpp.
    leave,  ///< The next instruction never follows.
};

/// When unset operands make a result unset.
enum class Spread : std::uint8_t {
    any,
    chosen,       ///< A selection: the condition, and the operand that it picks.
    all,          ///< Packing: a word that is partly set counts as set.
    unless_zero,  ///< `and`: an operand that is set and zero decides alone.
    unless_ones,  ///< `or`
};

enum class Rounding : std::uint8_t { nearest, zero, down, up, away };

/// What an access promises other threads. From `relaxed` on it is atomic.
enum class Ordering : std::uint8_t { plain, is_volatile, relaxed, releasing };

/// What only one family of instructions needs: an enum or a small struct, which that family declares. It must be read
/// as the type that it was made from.
class Detail {
public:
    Detail() = default;

    template <class T>
    Detail(T value) {
        static_assert(sizeof value <= sizeof bytes_ && std::is_trivially_copyable_v<T>);
        std::memcpy(&bytes_, &value, sizeof value);
    }

    template <class T>
    [[nodiscard]] T as() const {
        T value;
        std::memcpy(static_cast<void*>(&value), &bytes_, sizeof value);
        return value;
    }

    /// For enums. A struct's padding would be compared too.
    friend bool operator==(Detail, Detail) = default;

private:
    std::uint64_t bytes_ = 0;
};

struct Warp;
struct Instruction;

/// One lane's source operands.
struct Values {
    Bits a = 0;
    Bits b = 0;
    Bits c = 0;
    Bits e = 0;
};

/// Runs an instruction for some lanes of a warp.
using Handler = void (*)(Warp&, const Instruction&, LaneMask);
/// One lane's result. Bits above the destination's width are ignored.
using Formula = Bits (*)(const Instruction&, Values);

struct Instruction {
    Handler run = nullptr;
    Flow flow = Flow::next;
    Operand guard;

    // As in the PTX manual, `d` is the destination and the sources start at `a`.
    Operand d;
    Operand a;
    Operand b;
    Operand c;
    Operand e;

    // Arithmetic.
    Formula formula = nullptr;
    Type type;
    Type from;  ///< The sources' type, where it is not `type`.
    Spread spread = Spread::any;
    Rounding rounding = Rounding::nearest;
    bool flush = false;     ///< `.ftz`
    bool saturate = false;  ///< `.sat`
    bool relu = false;

    // Memory accesses, which go to `a + offset`.
    bool sets_rows = false;    ///< As a load does; a store reads them.
    bool speculative = false;  ///< A load that the compiler may have added. See linker/speculation.hpp.
    bool is_flag = false;      ///< A volatile access that carries a signal, and no data. See linker/flags.hpp.
    bool system_wide = false;  ///< An atomic that is so against host code's too.
    Space space = Space::generic;
    Ordering ordering = Ordering::plain;
    std::uint8_t bytes = 0;    ///< For each lane.
    ByteMask added_bytes = 0;  ///< Those of a load that the source does not read. See linker/widening.hpp.
    std::uint64_t offset = 0;

    Detail detail;
    Pc target = 0;            ///< Of a branch.
    std::uint32_t line = 0;   ///< Into `Module::lines`.
    std::vector<RowId> rows;  ///< Operands beyond the five above, such as the words that a load or a store moves.
    /// What it was decoded from. Of several instructions, the access has it, or else the last.
    const ptx::Statement* statement = nullptr;
};

}  // namespace kgrade::emulator
