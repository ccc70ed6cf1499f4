// Which reads hit in L1. The blocks on a multiprocessor share what their shared memory leaves of it.
#include <algorithm>
#include <cmath>

#include "estimate/model.hpp"

namespace kgrade {
namespace {

/// L1 and shared memory are one store, of which this much can never be shared memory.
constexpr double least_l1_bytes = 28 * 1024;

Cache l1_of(const CardLaunch& launch, const Residency& residency) {
    const double of_block =
        static_cast<double>(launch.counts.resources.shared_bytes) + launch.card.shared_reserved_per_block;
    const double left = launch.card.shared_per_multiprocessor - residency.most_blocks * of_block;
    return {.bytes = least_l1_bytes + left, .steepness = launch.fitted.l1_steepness};
}

double share_of_blocks_wanting_sector(const LaunchCounts& counts, const BufferUse& use) {
    return std::min(use.sectors * sector_bytes / (use.buffer_bytes * counts.busy_blocks), 1.0);
}

/// A sector stays from one wave to a later one that wants it, unless the waves' own lines push it out.
double share_unkept(const LaunchCounts& counts, const Residency& residency, double wanted_by, Cache l1) {
    double lines = 0;
    for (const BufferUse& use : counts.buffers) lines += use.lines;
    const double bytes_of_wave = residency.blocks * lines * cache_line_bytes / counts.busy_blocks;
    const double in_first_wave = std::min(residency.wave / counts.busy_blocks, 1.0);
    return std::lerp(share_evicted(bytes_of_wave / wanted_by, l1), 1.0, in_first_wave);
}

/// Blocks from all over the grid meet on a multiprocessor. Of those that want a sector, only one fetches it.
double share_fetched(double wanted_by, double neighbours) {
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
    const Cache l1 = l1_of(launch, residency);
    L1Misses misses{.local = share_evicted(local_bytes_of(counts, residency.blocks), l1)};

    double read = 0;
    double fetched = 0;
    for (const BufferUse& use : counts.buffers) {
        double& unkept = misses.unkept.emplace_back(1);
        if (use.kind != BufferUse::Kind::read || use.buffer_bytes == 0) continue;
        const double wanted_by = share_of_blocks_wanting_sector(counts, use);
        unkept = share_unkept(counts, residency, wanted_by, l1);
        read += use.sectors;
        fetched += use.sectors * unkept * share_fetched(wanted_by, residency.blocks);
    }
    if (read > 0) misses.first_reads = fetched / read;

    // Blocks that share lines take less room together.
    const double blocks = std::max(residency.blocks * misses.first_reads, 1.0);
    double reread = 0;
    double evicted = counts.workload.uncached_sectors;
    for (const BufferUse& use : counts.buffers) {
        if (use.kind != BufferUse::Kind::read) continue;
        reread += sectors_of(use.reuse);
        evicted += sectors_evicted(use.reuse, blocks, l1);
    }
    if (reread > 0) misses.rereads = std::min(evicted / reread, 1.0);
    return misses;
}

}  // namespace kgrade
