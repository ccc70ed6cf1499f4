// What the race check remembers about memory.
#pragma once

#include "emulator/checks/causality.hpp"

namespace kgrade::emulator {

struct Touch {
    Time time = 0;
    std::uint32_t block = 0;
    Pc pc = 0;
    std::uint16_t thread = 0;
    std::uint8_t bytes : 4 = 0;      ///< Which of the word's four.
    std::uint8_t unchanged : 1 = 0;  ///< A store of what was there already, which no reader can notice.
    std::uint8_t dispute = 0;        ///< One more than an index into the disputes, or zero.

    [[nodiscard]] Moment moment() const { return {time, block, thread}; }
};

struct History {
    Touch store, update;
    Touch reader, far_reader;  ///< The latest, and the one least likely to be synchronised with it.
};

/// How much synchronisation it takes to order two threads.
inline int distance(const Touch& a, const Touch& b) {
    if (a.block != b.block) return 3;
    return a.thread / warp_size != b.thread / warp_size ? 2 : a.thread != b.thread ? 1 : 0;
}

/// A warp's read that has not been entered into the words' histories.
struct DeferredRead {
    Row offsets;
    Touch touch;  ///< Of lane 0.
    LaneMask lanes;
    unsigned words;
};

/// Most shared memory is only read between two barriers. Such reads can conflict with nothing yet, so they are merely
/// listed, and the list is dropped unused unless a store comes before the next barrier.
struct PageHistory {
    std::vector<History> words;
    std::vector<DeferredRead> deferred;
    Time last_change = 0;
    bool has_disputes = false;
};

}  // namespace kgrade::emulator
