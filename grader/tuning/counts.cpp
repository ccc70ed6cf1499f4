#include "tuning/counts.hpp"

#include "protocol/limits.hpp"

namespace kgrade {
namespace {

constexpr double sectors_per_cache_line = 4;

/// Each kernel weighs as much as its full grid would.
double weighted_total(const std::vector<KernelProfile>& kernels, std::uint64_t LineCounts::*count) {
    double sum = 0;
    for (const KernelProfile& kernel : kernels) {
        if (kernel.threads == 0) continue;
        const double weight = launched_threads(kernel) / static_cast<double>(kernel.threads);
        for (const LineCounts& line : kernel.lines) sum += weight * static_cast<double>(line.*count);
    }
    return sum;
}

std::optional<double> quotient(double dividend, double divisor) {
    if (divisor <= 0) return std::nullopt;
    return dividend / divisor;
}

}  // namespace

CountRatios count_ratios(const std::vector<KernelProfile>& kernels) {
    const auto total = [&](std::uint64_t LineCounts::*count) { return weighted_total(kernels, count); };
    const double requests = total(&LineCounts::global_loads) + total(&LineCounts::global_stores);
    const double sectors = total(&LineCounts::load_sectors) + total(&LineCounts::store_sectors);
    const double sectors_needed = total(&LineCounts::ideal_sectors);
    return {
        .sectors_per_request = quotient(sectors, requests),
        .sector_use = quotient(sectors_needed, sectors),
        .line_use = quotient(sectors_needed, sectors_per_cache_line * total(&LineCounts::cache_lines)),
        .conflicts_per_request = quotient(total(&LineCounts::bank_conflicts), total(&LineCounts::shared_requests)),
        .active_lanes = quotient(total(&LineCounts::active_lanes), warp_size * total(&LineCounts::instructions)),
    };
}

double launched_threads(const KernelProfile& kernel) {
    return static_cast<double>(kernel.grid.volume()) * static_cast<double>(kernel.block.volume() * kernel.launches);
}

}  // namespace kgrade
