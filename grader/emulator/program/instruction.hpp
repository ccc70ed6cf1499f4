// The decoded form. A warp's registers are rows of 32 words, one word per lane. A 64-bit register is two rows, low
// words first, and a predicate is a lane mask in its row's first word. Constants have rows too, so no handler has to
// tell them from registers.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "ptx/syntax.hpp"

namespace kgrade::emulator {

using ptx::Space;
using ptx::Type;

constexpr unsigned warp_size = 32;
using LaneMask = std::uint32_t;
using RowId = std::uint32_t;
using Pc = std::uint32_t;

constexpr LaneMask all_lanes = ~LaneMask{0};
constexpr LaneMask lane_bit(unsigned lane) { return LaneMask{1} << lane; }
constexpr unsigned first_lane(LaneMask lanes) { return std::countr_zero(lanes); }

/// `lane_bit` as a table, which loops over all lanes can use and still be vectorised.
inline constexpr auto lane_bits = [] {
    std::array<LaneMask, warp_size> bits{};
    for (unsigned lane = 0; lane < warp_size; ++lane) bits[lane] = lane_bit(lane);
    return bits;
}();

/// The numbers of a mask's lanes, for a range-based loop.
struct EachLane {
    LaneMask rest;

    [[nodiscard]] EachLane begin() const { return *this; }
    [[nodiscard]] static EachLane end() { return {0}; }
    unsigned operator*() const { return first_lane(rest); }
    void operator++() { rest &= rest - 1; }
    friend bool operator==(EachLane, EachLane) = default;
};

struct alignas(64) Row : std::array<std::uint32_t, warp_size> {};

struct Operand {
    enum Kind : std::uint8_t { absent, word, wide, predicate };

    RowId row = 0;  ///< Rows 0 and 1 hold zero, which is what an absent operand reads.
    Kind kind = absent;
    bool negated = false;

    explicit operator bool() const { return kind != absent; }
    [[nodiscard]] Operand low() const { return {row, word}; }
    [[nodiscard]] Operand high() const { return {kind == wide ? row + 1 : 0, word}; }
};

enum class Flow : std::uint8_t {
    next,
    branch,
    pause,  ///< The handler decides when its lanes go on to the next instruction.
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

struct Warp;
struct Instruction;

/// One lane's operands as raw bits.
struct Values {
    std::uint64_t a, b, c, e;
};

using Handler = void (*)(Warp&, const Instruction&, LaneMask);
using Formula = std::uint64_t (*)(const Instruction&, Values);

struct Instruction {
    Handler run = nullptr;
    Flow flow = Flow::next;
    Operand guard;
    Operand d, a, b, c, e;  ///< The destination, then the sources.
    Formula formula = nullptr;
    Type type;
    Type from;
    Spread spread = Spread::any;
    Rounding rounding = Rounding::nearest;
    bool flush = false;
    bool saturate = false;
    bool relu = false;
    bool speculative = false;  ///< A load that the compiler may have added. See speculation.hpp.
    std::uint8_t mode = 0;     ///< Its meaning belongs to the instruction's family.
    Space space = Space::generic;
    Ordering ordering = Ordering::plain;
    std::uint8_t bytes = 0;
    std::uint32_t target = 0;  ///< A branch's destination, or an index into one of the program's tables.
    std::uint32_t line = 0;    ///< Into `Program::lines`.
    std::uint64_t offset = 0;
    std::vector<RowId> rows;  ///< The words that a load, a store or a matrix instruction moves.
};

}  // namespace kgrade::emulator
