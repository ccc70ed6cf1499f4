// The three levels that data passes through.
#include <algorithm>
#include <cmath>

#include "estimate/model.hpp"

namespace kgrade {

namespace {

// What L2 takes for each, where reading a sector is 1. From times on an H100 and an H200.
constexpr double least_for_line_read = 1.8;
constexpr double for_sector_written = 2;
constexpr double more_for_partial_sector = 0.5;
constexpr double least_for_line_written = 5;
constexpr double for_atomic_round = 2.7;

/// What is left of a write's cost when it follows close on another to its sector.
constexpr double share_for_following_write = 0.72;
constexpr double most_lines_before_following_write = 16;

constexpr double cycles_per_constant_read = 2;

double share_of_following_writes(const LaunchCounts& counts) {
    double sectors = 0;
    for (const BufferUse& use : counts.buffers) {
        if (use.kind != BufferUse::Kind::write) continue;
        for (const Reuse& reuse : use.reuse) {
            if (reuse.lines_between < most_lines_before_following_write) sectors += reuse.sectors;
        }
    }
    return sectors == 0 ? 0 : std::min(sectors / counts.workload.store_sectors, 1.0);
}

double cost_of_writes(const LaunchCounts& counts, const Workload& workload) {
    const double apart =
        std::max(for_sector_written * workload.store_sectors + more_for_partial_sector * workload.partial_sectors,
                 least_for_line_written * workload.store_lines);
    return apart * std::lerp(1.0, share_for_following_write, share_of_following_writes(counts));
}

/// Half of the passes through local memory are stores, each of a whole line.
double cost_of_local_writes(const Workload& workload) {
    return for_sector_written * sectors_per_line * workload.local_passes / 2;
}

/// A round of a single lane travels alone, and costs what a line of writes does.
double cost_of_atomics(const Workload& workload) {
    if (workload.atomic_rounds == 0) return 0;
    const double alone = std::min(workload.atomic_rounds / workload.atomic_lanes, 1.0);
    return workload.atomic_rounds * std::lerp(for_atomic_round, least_for_line_written, alone);
}

}  // namespace

double l1_cycles(const CardLaunch& launch, const Workload& workload) {
    const double global = workload.load_passes + workload.store_passes + workload.atomic_rounds;
    const double shared =
        workload.shared_load_passes + workload.shared_store_passes + workload.shuffles + workload.shared_atomic_passes;
    const double passes = global + shared + workload.local_passes;
    // The constant cache works beside it.
    return std::max(passes * cache_line_bytes / launch.card.shared_bytes_per_cycle,
                    cycles_per_constant_read * workload.constant_reads);
}

double l2_cycles(const CardLaunch& launch, const Workload& workload, const L1Misses& misses) {
    const double reads = std::max(misses.sectors(workload), least_for_line_read * misses.lines(workload));
    const double sectors =
        reads + cost_of_writes(launch.counts, workload) + cost_of_local_writes(workload) + cost_of_atomics(workload);
    return sectors * sector_bytes * launch.card.clock_ghz / launch.card.l2_read_gbs;
}

double dram_cycles(const CardDescription& card, const DramTraffic& traffic) {
    // Reads and writes that come together lose time when the bus turns round, which a copy measures.
    const double copied = std::min(traffic.read_bytes, traffic.written_bytes);
    const double read = traffic.read_bytes - copied + traffic.lost_bytes;
    const double written = traffic.written_bytes - copied;
    return card.clock_ghz *
           (2 * copied / card.dram_copy_gbs + read / card.dram_read_gbs + written / card.dram_write_gbs);
}

}  // namespace kgrade
