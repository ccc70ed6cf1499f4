// The barrier behind `grid.sync()`. The driver gives a cooperative launch a word, whose address the kernel finds in
// special registers. One thread of each block adds to it, and waits until its top bit flips. Here the word is no part
// of memory, so no check takes the library's signals for the student's, and a sample's blocks can pass it together.
#pragma once

#include <cstdint>

#include "emulator/machine/observer.hpp"

namespace kgrade::emulator {

struct GridBarrier {
    Word word = 0;
    std::uint64_t arrivals = 0;  ///< Since it last opened.
    bool was_sought = false;     ///< The kernel has asked for its address.
};

/// What the special registers hold: null in a plain launch.
Address find_grid_workspace(Grid& grid);

bool is_at_grid_barrier(const Request& request);
/// For an atomic update there. Returns the word as it was.
Word arrive_at_grid_barrier(Grid& grid);

}  // namespace kgrade::emulator
