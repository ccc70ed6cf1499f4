// What crosses between L2 and device memory. A sector that an earlier block touched is still there, unless the blocks
// in between have pushed it out.
#include <algorithm>

#include "estimate/model.hpp"

namespace kgrade {
namespace {

/// Overlap with blocks that the survey did not run shows as more sectors than the buffer has. It is taken to be near.
double own_sectors(const BufferUse& use) {
    double share = 1;
    for (const Overlap& overlap : use.overlaps) share -= overlap.share;
    return std::clamp(share * use.sectors, 0.0, use.buffer_bytes / sector_bytes);
}

/// Of a grid's first row or plane, which has no neighbour before it, only the buffer's size tells.
double fewest_sectors(const CardLaunch& launch, const BufferUse& use) {
    return std::min(use.sectors, use.buffer_bytes / sector_bytes / static_cast<double>(launch.series));
}

double bytes_of_blocks(const CardLaunch& launch, double blocks) {
    double sectors = 0;
    for (const BufferUse& use : launch.counts.buffers) sectors += sectors_of_blocks(launch, use, blocks);
    return sectors * sector_bytes;
}

double usable_l2_bytes(const CardLaunch& launch) { return launch.fitted.usable_l2 * launch.card.l2_bytes; }

double sectors_moved(const CardLaunch& launch, const Residency& residency, const BufferUse& use) {
    double sectors = own_sectors(use);
    for (const Overlap& overlap : use.overlaps) {
        // Blocks of one wave run side by side, and only the first of them can miss.
        const double leading = std::min(overlap.distance / residency.wave, 1.0);
        const double between = bytes_of_blocks(launch, std::max(overlap.distance, residency.wave));
        sectors += overlap.share * use.sectors * leading * share_evicted(between, usable_l2_bytes(launch));
    }
    return std::max(sectors, fewest_sectors(launch, use));
}

}  // namespace

double sectors_of_blocks(const CardLaunch& launch, const BufferUse& use, double blocks) {
    double sectors = own_sectors(use) * blocks;
    for (const Overlap& overlap : use.overlaps)
        sectors += overlap.share * use.sectors * std::min(blocks, overlap.distance);
    sectors = std::max(sectors, fewest_sectors(launch, use) * blocks);
    return std::min(sectors / launch.counts.busy_blocks, use.buffer_bytes / sector_bytes);
}

DramTraffic dram_traffic_of(const CardLaunch& launch, const Residency& residency) {
    const LaunchCounts& counts = launch.counts;
    DramTraffic traffic;
    for (const BufferUse& use : counts.buffers) {
        if (!launch.starts_cold) break;
        const double sectors = sectors_moved(launch, residency, use);
        if (use.kind != BufferUse::Kind::write) traffic.read_bytes += sectors * sector_bytes;
        if (use.kind != BufferUse::Kind::read) traffic.written_bytes += sectors * sector_bytes;
        traffic.runs += std::min(use.runs * sectors / use.sectors, sectors);
    }

    const double local_bytes = with_local_memory(counts, counts.workload).local_passes * cache_line_bytes;
    const double evicted = share_evicted(local_bytes_of(counts, residency.wave), usable_l2_bytes(launch));
    traffic.read_bytes += evicted * local_bytes / 2;
    traffic.written_bytes += evicted * local_bytes / 2;
    return traffic;
}

}  // namespace kgrade
