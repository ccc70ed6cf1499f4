// What crosses between L2 and device memory. A sector that an earlier block touched is still there, unless the blocks
// in between have pushed it out.
#include <algorithm>

#include "estimate/model.hpp"
#include "estimate/traits.hpp"

namespace kgrade {
namespace {

Cache l2_of(const CardDescription& card, double share = 1) {
    constexpr double steepness = 6;
    return {.bytes = share * card.l2_bytes, .steepness = steepness};
}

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

/// The room that so many neighbouring blocks take in L2, which keeps whole lines.
double room_of_blocks(const CardLaunch& launch, double blocks) {
    double bytes = 0;
    for (const BufferUse& use : launch.counts.buffers) {
        const double lines = sectors_of_blocks(launch, use, blocks) * use.lines / use.sectors;
        bytes += std::min(lines * cache_line_bytes, use.buffer_bytes);
    }
    return bytes;
}

struct Fetched {
    double sectors = 0;   ///< That cross.
    double followed = 0;  ///< That cross for another block of the same wave.
};

Fetched fetched_for(const CardLaunch& launch, const Residency& residency, const BufferUse& use) {
    // L2 is in two halves, and what blocks from all over the card share is held in both.
    const Cache half = l2_of(launch.card, 0.5);
    Fetched fetched{.sectors = own_sectors(use)};
    for (const Overlap& overlap : use.overlaps) {
        // What every block of a wave reads is never pushed out.
        const double between = room_of_blocks(launch, std::max(overlap.distance, residency.wave));
        const double evicted = overlap.share * use.sectors * share_evicted(std::min(between, use.buffer_bytes), half);
        // Blocks of one wave run side by side. The first to want a sector misses, and the others catch up with it.
        const double leading = std::min(overlap.distance / residency.wave, 1.0);
        fetched.sectors += evicted * leading;
        // The first wave finds nothing there.
        const double cold = (overlap.share * use.sectors - evicted) * residency.wave /
                            std::max(launch.counts.busy_blocks, residency.wave);
        fetched.followed += (evicted + cold) * (1 - leading);
    }
    fetched.sectors = std::max(fetched.sectors, fewest_sectors(launch, use));
    return fetched;
}

/// Device memory takes as long for a short run of bytes as for one of some length.
void add_sectors(const CardLaunch& launch, double sectors, double runs, double& bytes, DramTraffic& traffic) {
    constexpr double softness = 3;
    bytes += sectors * sector_bytes;
    traffic.lost_bytes +=
        overlapped(softness, {sectors * sector_bytes, runs * launch.fitted.shortest_dram_run}) - sectors * sector_bytes;
}

/// A block loses its own lines when its wave touches too many. Blocks that share lines take less room together, and
/// one of them fetches a lost line for all.
void add_lost_reuse(const CardLaunch& launch, const Residency& residency, DramTraffic& traffic) {
    const LaunchCounts& counts = launch.counts;
    const Workload& work = counts.workload;
    // The schedulers favour some warps, so not all of the others get a turn between one's use of a line and its next.
    constexpr double share_in_step = 0.85;
    const double blocks = room_of_blocks(launch, residency.wave) / std::max(room_of_blocks(launch, 1), 1.0);
    double reread = 0;
    double missed = 0;
    for (const BufferUse& use : counts.buffers) {
        if (use.reuse.empty()) continue;
        const double in_wave = residency.wave * use.sectors / counts.busy_blocks;
        const double unshared = std::min(sectors_of_blocks(launch, use, residency.wave) / in_wave, 1.0);
        const double lost = unshared * sectors_evicted(use.reuse, share_in_step * blocks, l2_of(launch.card));
        if (use.kind == BufferUse::Kind::read) {
            add_sectors(launch, lost, lost * work.load_lines / work.load_sectors, traffic.read_bytes, traffic);
            reread += sectors_of(use.reuse);
            missed += lost;
            continue;
        }
        const double runs = lost * work.store_lines / work.store_sectors;
        add_sectors(launch, lost, runs, traffic.written_bytes, traffic);
        // The rest of a sector has to be read before a part of it can be written.
        const double partial = work.partial_sectors / work.store_sectors;
        add_sectors(launch, partial * lost, partial * runs, traffic.read_bytes, traffic);
    }
    if (reread > 0) traffic.rereads = missed / reread;
}

/// A row of stores that starts inside a sector leaves the rest of it to another. In a long loop with no barrier the
/// warps drift apart, so that L2 has to complete the sector from device memory.
double half_written_sectors(const LaunchCounts& counts) {
    constexpr double rounds_to_drift_apart = 8;
    const Workload& work = counts.workload;
    if (work.partial_sectors == 0) return 0;
    const double straddled = std::min(work.partial_sectors / 2, work.store_sectors - work.partial_sectors);
    const double different = summed(counts, BufferUse::Kind::write, &BufferUse::sectors) / work.store_sectors;
    const double rounds = work.global_stores / (all_warps(counts) + work.barriers);
    return straddled * different * rounds / (rounds + rounds_to_drift_apart);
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
        const Fetched fetched = fetched_for(launch, residency, use);
        const double runs = use.runs * fetched.sectors / use.sectors;
        if (use.kind != BufferUse::Kind::write) add_sectors(launch, fetched.sectors, runs, traffic.read_bytes, traffic);
        if (use.kind != BufferUse::Kind::read)
            add_sectors(launch, fetched.sectors, runs, traffic.written_bytes, traffic);
        // A block that follows another finds the sector, on average, half way.
        traffic.first_reads.push_back(std::min((fetched.sectors + fetched.followed / 2) / use.sectors, 1.0));
    }
    traffic.first_reads.resize(counts.buffers.size());
    if (launch.starts_cold)
        traffic.lost_bytes += half_written_sectors(counts) * launch.fitted.half_written_sector_bytes;

    add_lost_reuse(launch, residency, traffic);

    const double local_bytes = with_local_memory(counts, counts.workload).local_passes * cache_line_bytes;
    const double evicted = share_evicted(local_bytes_of(counts, residency.wave), l2_of(launch.card));
    traffic.read_bytes += evicted * local_bytes / 2;
    traffic.written_bytes += evicted * local_bytes / 2;
    return traffic;
}

}  // namespace kgrade
