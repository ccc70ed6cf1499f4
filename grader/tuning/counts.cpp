#include "tuning/counts.hpp"

#include "protocol/limits.hpp"

namespace kgrade {

Counts counts_of(const std::vector<KernelProfile>& kernels) {
    const auto total = [&](std::uint64_t LineCounts::*count) {
        double sum = 0;
        for (const KernelProfile& kernel : kernels) {
            if (kernel.threads == 0) continue;
            // Each kernel weighs as much as its whole grid would.
            const double weight = launched_threads(kernel) / static_cast<double>(kernel.threads);
            for (const LineCounts& line : kernel.lines) sum += weight * static_cast<double>(line.*count);
        }
        return sum;
    };
    const auto ratio = [](double part, double whole) { return whole > 0 ? std::optional(part / whole) : std::nullopt; };
    const double sectors = total(&LineCounts::load_sectors) + total(&LineCounts::store_sectors);
    const double needed = total(&LineCounts::ideal_sectors);
    return {ratio(sectors, total(&LineCounts::global_loads) + total(&LineCounts::global_stores)),
            ratio(needed, sectors), ratio(needed, 4 * total(&LineCounts::cache_lines)),
            ratio(total(&LineCounts::bank_conflicts), total(&LineCounts::shared_requests)),
            ratio(total(&LineCounts::active_lanes), warp_size * total(&LineCounts::instructions))};
}

double launched_threads(const KernelProfile& kernel) {
    return static_cast<double>(kernel.grid.volume()) * static_cast<double>(kernel.block.volume() * kernel.launches);
}

}  // namespace kgrade
