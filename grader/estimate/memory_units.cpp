// The three levels that data passes through.
#include <algorithm>

#include "estimate/model.hpp"

namespace kgrade {

double l1_cycles(const CardLaunch& launch, const Workload& workload, const L1Misses& misses) {
    const Fitted& fitted = launch.fitted;
    const double global = std::max(workload.load_passes, fitted.passes_per_line * workload.load_lines) +
                          std::max(workload.store_passes, workload.store_lines) + workload.atomic_rounds;
    const double fills = fitted.passes_per_fill * misses.lines(workload);
    const double shared = workload.shared_load_passes + workload.shared_store_passes + workload.shuffles +
                          fitted.shared_atomic_cost * workload.shared_atomic_passes;
    return (global + fills + shared + workload.local_passes) * cache_line_bytes / launch.card.shared_bytes_per_cycle;
}

double l2_cycles(const CardLaunch& launch, const Workload& workload, const L1Misses& misses) {
    const Fitted& fitted = launch.fitted;
    const double reads = std::max(misses.sectors(workload), fitted.l2_line_sectors * misses.lines(workload));
    const double stored = workload.store_sectors + workload.local_passes * sectors_per_line / 2;
    const double writes = fitted.l2_store_cost * stored + fitted.l2_partial_cost * workload.partial_sectors;
    const double updates = fitted.atomic_cost * workload.atomic_rounds;
    return (reads + writes + updates) * sector_bytes * launch.card.clock_ghz / launch.card.l2_read_gbs;
}

double dram_cycles(const CardDescription& card, const Fitted& fitted, const DramTraffic& traffic) {
    // Reads and writes that come together lose time when the bus turns round, which a copy measures.
    const double copied = std::min(traffic.read_bytes, traffic.written_bytes);
    const double read = traffic.read_bytes - copied + fitted.dram_run_bytes * traffic.runs;
    const double written = traffic.written_bytes - copied;
    return card.clock_ghz *
           (2 * copied / card.dram_copy_gbs + read / card.dram_read_gbs + written / card.dram_write_gbs);
}

}  // namespace kgrade
