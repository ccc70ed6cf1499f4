// How far a warp's loads have to go. It waits for the slowest, so one miss among them is as bad as many.
#include <algorithm>
#include <cmath>

#include "estimate/model.hpp"

namespace kgrade {

double load_latency(const CardLaunch& launch, const L1Misses& misses, const DramTraffic& traffic) {
    const CardDescription& card = launch.card;
    const Workload& workload = launch.counts.workload;
    if (workload.load_waits == 0) return 0;
    const double missed_sectors = std::max(misses.sectors(workload), 1.0);
    const double lines_from_l2 = (misses.lines(workload) + workload.atomics) / workload.load_waits;
    const double lines_from_dram = lines_from_l2 * std::min(traffic.read_bytes / sector_bytes / missed_sectors, 1.0);
    return card.l1_latency_cycles + std::min(lines_from_l2, 1.0) * (card.l2_latency_cycles - card.l1_latency_cycles) +
           std::min(lines_from_dram, 1.0) * (card.dram_latency_cycles - card.l2_latency_cycles);
}

}  // namespace kgrade
