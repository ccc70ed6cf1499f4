// How many blocks run at once.
#include <algorithm>
#include <cmath>

#include "estimate/model.hpp"
#include "protocol/limits.hpp"

namespace kgrade {

Residency residency_of(const CardLaunch& launch) {
    const CardDescription& card = launch.card;
    const LaunchCounts& counts = launch.counts;
    const DeviceLimits limits{.architecture = card.architecture,
                              .threads_per_multiprocessor = card.threads_per_multiprocessor,
                              .blocks_per_multiprocessor = card.blocks_per_multiprocessor,
                              .shared_per_multiprocessor = card.shared_per_multiprocessor,
                              .shared_reserved_per_block = card.shared_reserved_per_block};
    const int most = resident_blocks(limits, static_cast<int>(counts.block.volume()), counts.resources.registers,
                                     counts.resources.shared_bytes);
    const double blocks = std::max(std::round(counts.busy_blocks), 1.0);
    return {.most_blocks = most,
            .blocks = std::min<double>(most, std::ceil(blocks / card.multiprocessors)),
            .wave = std::min<double>(most * card.multiprocessors, blocks)};
}

}  // namespace kgrade
