// How far a warp's loads have to go. It waits for the slowest, so one miss among them is as bad as many.
#include <algorithm>
#include <cmath>

#include "estimate/model.hpp"
#include "protocol/limits.hpp"

namespace kgrade {

double load_latency(const CardLaunch& launch, const L1Misses& misses, const DramTraffic& traffic) {
    const CardDescription& card = launch.card;
    const LaunchCounts& counts = launch.counts;
    const Workload& work = counts.workload;
    if (counts.path.load_waits == 0) return 0;
    if (work.load_batches == 0) return card.l2_latency_cycles;  // It waits only for atomics.

    // At a barrier, and at its end, a block waits for the slowest load of all its warps.
    const double warps = std::ceil(static_cast<double>(counts.block.volume()) / warp_size);
    const double meetings = 1 + work.barriers / warps / counts.busy_blocks;
    const double warps_awaited = std::pow(warps, std::min(meetings / counts.path.load_waits, 1.0));
    const auto latency_of = [&](double missed_lines, double share_from_dram, double share_followed) {
        const double lines = missed_lines * warps_awaited;
        const double reaches_l2 = std::min(lines, 1.0);
        const double reaches_dram = std::min(share_from_dram + share_followed, 1.0) * reaches_l2;
        const double usual = card.l1_latency_cycles + reaches_l2 * (card.l2_latency_cycles - card.l1_latency_cycles) +
                             reaches_dram * (card.dram_latency_cycles - card.l2_latency_cycles);
        return usual * (1 + launch.fitted.latency_spread * std::log2(std::max(lines, 1.0)));
    };

    const double cold = work.cold_batches / work.load_batches;
    const double first_lines = std::max(misses.first_reads * work.first_lines / std::max(work.cold_batches, 1.0), 1.0);
    const double other_lines = misses.rereads * (work.load_lines - work.first_lines) / work.load_batches;
    return cold * latency_of(first_lines + other_lines, traffic.first_reads, traffic.followed_reads) +
           (1 - cold) * latency_of(other_lines, traffic.rereads, 0);
}

}  // namespace kgrade
