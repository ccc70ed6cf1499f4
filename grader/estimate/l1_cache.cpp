// Which reads hit in L1. The blocks on a multiprocessor share what their shared memory leaves of it.
#include <algorithm>
#include <cmath>

#include "estimate/model.hpp"

namespace kgrade {
namespace {

/// L1 and shared memory are one store, of which this much can never be shared memory.
constexpr double least_l1_bytes = 28 * 1024;

double l1_bytes_of(const CardLaunch& launch, const Residency& residency) {
    const double of_block =
        static_cast<double>(launch.counts.resources.shared_bytes) + launch.card.shared_reserved_per_block;
    const double left = launch.card.shared_per_multiprocessor - residency.most_blocks * of_block;
    return least_l1_bytes + left;
}

/// Blocks from all over the grid meet on a multiprocessor. Of those that want a sector, only one fetches it.
double share_fetched(const BufferUse& use, double busy_blocks, double neighbours) {
    const double wanted_by = std::min(use.sectors * sector_bytes / (use.buffer_bytes * busy_blocks), 1.0);
    return (1 - std::pow(1 - wanted_by, neighbours)) / (wanted_by * neighbours);
}

}  // namespace

double L1Misses::sectors(const Workload& workload) const {
    return first_reads * workload.first_sectors + rereads * (workload.load_sectors - workload.first_sectors) +
           local * workload.local_passes * sectors_per_line;
}

double L1Misses::lines(const Workload& workload) const {
    return first_reads * workload.first_lines + rereads * (workload.load_lines - workload.first_lines) +
           local * workload.local_passes;
}

L1Misses l1_misses_of(const CardLaunch& launch, const Residency& residency) {
    const LaunchCounts& counts = launch.counts;
    const double capacity = l1_bytes_of(launch, residency);
    L1Misses misses{.local = share_evicted(local_bytes_of(counts, residency.blocks), capacity)};

    double read = 0;
    double fetched = 0;
    for (const BufferUse& use : counts.buffers) {
        if (use.kind != BufferUse::Kind::read || use.buffer_bytes == 0) continue;
        read += use.sectors;
        fetched += use.sectors * share_fetched(use, counts.busy_blocks, residency.blocks);
    }
    if (read > 0) misses.first_reads = fetched / read;

    // Blocks that share lines take less room together.
    if (const double reread = sectors_of(counts.rereads); reread > 0) {
        const double evicted =
            sectors_evicted(counts.rereads, std::max(residency.blocks * misses.first_reads, 1.0), capacity);
        misses.rereads = std::min((evicted + counts.workload.uncached_sectors) / reread, 1.0);
    }
    return misses;
}

}  // namespace kgrade
