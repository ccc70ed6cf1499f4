// Kernels that never finish. Both functions throw Halt.
#pragma once

#include "emulator/machine/grid.hpp"

namespace kgrade::emulator {

enum class Endless : std::uint8_t {
    proven,      ///< The warp came back to the very same state.
    waiting,     ///< It polls memory, and so does every other warp that could write it.
    starved,     ///< The same, while more blocks wait for room on the card.
    over_limit,  ///< Its block has run far longer than any honest one.
};

[[noreturn]] void report_endless(const Warp& warp, Endless reason);
/// Every live thread of the block waits at a barrier that cannot open.
[[noreturn]] void report_deadlock(const Block& block);

}  // namespace kgrade::emulator
