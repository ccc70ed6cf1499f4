// Puts the limits together. Blocks run in waves, and a wave lasts until its busiest unit is done, or its blocks have
// got through their chains of waits, and somewhat longer when several of these are close.
#include <algorithm>
#include <cmath>

#include "estimate/model.hpp"
#include "estimate/traits.hpp"

namespace kgrade {
namespace {

/// What an average busy block asks for.
struct BlockDemand {
    // Of its own multiprocessor.
    double l1 = 0;
    double issue = 0;
    double float64 = 0;
    double special = 0;
    double tensor = 0;
    double starts = 0;  ///< Its own, and those of the idle blocks beside it.

    // Of what all share.
    double l2 = 0;
    double dram = 0;
    double atomics = 0;

    double waits = 0;
    double chain = 0;  ///< Of those, the part for its own instructions.
};

/// Of the launch's instructions. Idle blocks run all over the card, also where no busy one does. A busy block's warp
/// issues at most one in each cycle of its path.
double share_beside_busy_blocks(const CardLaunch& launch) {
    const LaunchCounts& counts = launch.counts;
    const double multiprocessors_in_use = std::max(counts.busy_blocks, 1.0) / launch.card.multiprocessors;
    const double of_busy_blocks = all_warps(counts) * counts.path.cycles;
    if (multiprocessors_in_use >= 1 || of_busy_blocks >= counts.workload.instructions) return 1;
    if (counts.busy_blocks >= static_cast<double>(counts.grid.volume())) return 1;
    return std::lerp(of_busy_blocks / counts.workload.instructions, 1.0, multiprocessors_in_use);
}

BlockDemand demand_of(const CardLaunch& launch, const LaunchTime& time) {
    const LaunchCounts& counts = launch.counts;
    const Workload workload = with_local_memory(counts, counts.workload);
    const double blocks = std::max(counts.busy_blocks, 1.0);
    const auto all_blocks = static_cast<double>(counts.grid.volume());
    const double places = time.residency.most_blocks * launch.card.multiprocessors;
    // An idle block holds a place too, until its warps have started and ended.
    const double turns = 1 + (all_blocks - blocks) / std::max(blocks, places);
    const double turnaround =
        turns * (launch.fitted.block_turnaround_cycles + warps_in(counts) * launch.fitted.warp_turnaround_cycles);
    const double chain = launch.fitted.chain_slack * counts.path.cycles;
    const double beside = share_beside_busy_blocks(launch);
    return {
        .l1 = l1_cycles(launch, workload) / blocks,
        .issue = beside * issue_cycles(launch, workload) / blocks,
        .float64 = float64_cycles(launch, workload) / blocks,
        .special = beside * special_cycles(workload) / blocks,
        .tensor = tensor_cycles(launch, workload) / blocks,
        .starts = launch.card.block_start_cycles * all_blocks / blocks,
        .l2 = l2_cycles(launch, workload, time.misses) / blocks,
        .dram = dram_cycles(launch.card, time.traffic) / blocks,
        .atomics = atomic_cycles(launch, time.residency) / blocks,
        .waits = turnaround + chain + counts.path.load_waits * time.load_latency,
        .chain = chain,
    };
}

/// How far a block's warps wait together and then work together, so that only other blocks can fill their waits.
/// Barriers make them, and so do lines that one warp fetches for the others.
double lockstep_of(const CardLaunch& launch) {
    const Workload& work = launch.counts.workload;
    const double by_barriers = work.barriers > 0 ? launch.fitted.barrier_lockstep : 0;
    if (work.cold_batches == 0) return by_barriers;
    const double fetching_loads = work.first_lines * work.global_loads / work.load_lines;
    return by_barriers + std::max(1 - fetching_loads / work.cold_batches, 0.0);
}

/// Adds `waves` of `blocks` blocks each.
void add_waves(const CardLaunch& launch, const BlockDemand& block, double waves, double blocks, LaunchTime& time) {
    const Fitted& fitted = launch.fitted;
    const double multiprocessors = launch.card.multiprocessors;
    const double together = std::ceil(blocks / multiprocessors);

    const double units =
        overlapped(fitted.unit_overlap, {block.l1, block.issue, block.float64, block.special, block.tensor});
    // A few multiprocessors cannot draw all that L2 can give.
    const double l2 = block.l2 * std::max(blocks, together * multiprocessors / fitted.l2_port_share);
    const double memory =
        overlapped(fitted.memory_overlap, {l2, blocks * block.dram / fitted.dram_headroom, blocks * block.atomics});
    const double held_up = std::min(block.chain + fitted.lockstep_reach * (block.waits - block.chain), units);
    const double alone = block.waits + lockstep_of(launch) * held_up;
    const double queued = overlapped(fitted.queue_overlap, {memory, alone});
    const double starts = block.starts * blocks / multiprocessors;
    const double free_warps = launch.counts.workload.barriers > 0 ? 1 : warps_in(launch.counts);
    const double overlap = fitted.latency_overlap * std::pow(together, fitted.overlap_of_more_blocks) *
                           std::pow(free_warps, fitted.overlap_of_free_warps);
    const double working = overlapped(overlap, {together * units, queued});
    time.cycles += waves * std::max({working, starts, blocks * block.dram});

    const auto add = [&](SpeedLimit limit, double cycles) {
        time.by_limit[static_cast<std::size_t>(limit)] += waves * cycles;
    };
    add(SpeedLimit::l1, together * block.l1);
    add(SpeedLimit::issue, together * block.issue);
    add(SpeedLimit::float64, together * block.float64);
    add(SpeedLimit::special, together * block.special);
    add(SpeedLimit::tensor, together * block.tensor);
    add(SpeedLimit::block_starts, starts);
    add(SpeedLimit::l2, l2);
    add(SpeedLimit::dram, blocks * block.dram);
    add(SpeedLimit::atomics, blocks * block.atomics);
    add(SpeedLimit::latency, block.waits);
}

}  // namespace

LaunchTime time_of(const CardLaunch& launch) {
    LaunchTime time{.residency = residency_of(launch)};
    time.misses = l1_misses_of(launch, time.residency);
    time.traffic = dram_traffic_of(launch, time.residency);
    time.load_latency = load_latency(launch, time.misses, time.traffic);
    const BlockDemand block = demand_of(launch, time);

    const double blocks = std::max(std::round(launch.counts.busy_blocks), 1.0);
    const double full_waves = std::floor(blocks / time.residency.wave);
    add_waves(launch, block, full_waves, time.residency.wave, time);
    const double left_over = blocks - full_waves * time.residency.wave;
    if (left_over > 0) add_waves(launch, block, 1, left_over, time);

    LaunchTime longest_alone;
    add_waves(launch, block, launch.counts.longest_block, 1, longest_alone);
    if (longest_alone.cycles > time.cycles) {
        time.cycles = longest_alone.cycles;
        time.by_limit = longest_alone.by_limit;
    }

    const double fixed = launch_cycles(launch.card) + launch.fitted.launch_ramp_cycles;
    time.by_limit[static_cast<std::size_t>(SpeedLimit::launches)] = fixed;
    time.cycles += fixed;
    return time;
}

}  // namespace kgrade
