#include "analysis/line_costs.hpp"

#include "protocol/limits.hpp"

namespace kgrade {

double ratio_or_zero(double part, double total) { return total > 0 ? part / total : 0; }

LineCosts::LineCosts(const KernelProfile& kernel) {
    for (const LineCounts& line : kernel.lines) add(line);
}

double LineCosts::idle_lanes() const { return warp_size * instructions - active_lanes; }

double LineCosts::active_share() const { return ratio_or_zero(active_lanes, warp_size * instructions); }

void LineCosts::add(const LineCounts& line) {
    instructions += static_cast<double>(line.instructions);
    active_lanes += static_cast<double>(line.active_lanes);
    global_requests += static_cast<double>(line.global_loads + line.global_stores);
    sectors += static_cast<double>(line.load_sectors + line.store_sectors);
    ideal_sectors += static_cast<double>(line.ideal_sectors);
    cache_lines += static_cast<double>(line.cache_lines);
    shared_requests += static_cast<double>(line.shared_requests);
    bank_conflicts += static_cast<double>(line.bank_conflicts);
}

}  // namespace kgrade
