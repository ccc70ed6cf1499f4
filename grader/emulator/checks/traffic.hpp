// What a card's memory system makes of one warp's request.
#pragma once

#include "emulator/machine/observer.hpp"

namespace kgrade::emulator {

struct GlobalTraffic {
    unsigned sectors = 0;
    unsigned cache_lines = 0;
    unsigned ideal_sectors = 0;  ///< If the same bytes lay side by side.
};

GlobalTraffic global_traffic(const Request& request);

/// Through shared memory. Wide accesses go half or a quarter of a warp at a time.
unsigned fewest_passes(const Request& request);
/// The passes through shared memory beyond the fewest possible.
unsigned bank_conflicts(const Request& request);

}  // namespace kgrade::emulator
