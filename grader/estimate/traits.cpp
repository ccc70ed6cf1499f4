#include "estimate/traits.hpp"

#include <algorithm>

#include "protocol/limits.hpp"
#include "system/arithmetic.hpp"

namespace kgrade {
namespace {

double accesses_in(const Workload& work) {
    return work.global_loads + work.global_stores + work.shared_loads + work.shared_stores;
}

}  // namespace

double warps_in(const LaunchCounts& counts) { return static_cast<double>(divide_up(counts.block.volume(), warp_size)); }

double all_warps(const LaunchCounts& counts) { return warps_in(counts) * counts.busy_blocks; }

double summed(const LaunchCounts& counts, BufferUse::Kind kind, double BufferUse::*field) {
    double sum = 0;
    for (const BufferUse& use : counts.buffers) sum += use.kind == kind ? use.*field : 0;
    return sum;
}

double arithmetic_in(const Workload& work) {
    if (work.float32 + work.float64 > 0) return work.float32 + work.float64;
    return std::max(work.instructions - work.logic - accesses_in(work), 0.0);
}

double overhead_in(const Workload& work) {
    return std::max(work.instructions - arithmetic_in(work) - accesses_in(work), 0.0);
}

bool sums_share_values(const LaunchCounts& counts) {
    constexpr double least_uses = 3;
    constexpr double least_loads_of_integer = 32;
    const Workload& work = counts.workload;
    const double bytes = summed(counts, BufferUse::Kind::read, &BufferUse::buffer_bytes);
    const double words = bytes / sizeof(float);
    if (work.load_bytes <= least_uses * bytes && work.shared_load_lanes <= least_uses * warp_size * work.shared_stores)
        return false;
    const double floats = work.float32 + work.float64;
    if (floats == 0) return work.load_lanes + work.shared_load_lanes > least_loads_of_integer * words;
    return floats * work.thread_instructions / work.instructions > least_uses * words;
}

bool most_threads_have_no_output(const LaunchCounts& counts) {
    constexpr double least_threads_for_output = 4;
    constexpr double least_inputs_for_output = 32;
    const double outputs = counts.workload.store_lanes + counts.workload.atomic_lanes;
    const double inputs = summed(counts, BufferUse::Kind::read, &BufferUse::buffer_bytes) / sizeof(float);
    return least_threads_for_output * outputs <= all_warps(counts) * warp_size &&
           least_inputs_for_output * outputs <= inputs;
}

bool has_uncombined_atomics(const LaunchCounts& counts) {
    return counts.workload.atomic_rounds > least_excess * summed(counts, BufferUse::Kind::update, &BufferUse::sectors);
}

bool is_short_reduction(const LaunchCounts& counts) {
    constexpr double few = 8;
    const Workload& work = counts.workload;
    const double warps = all_warps(counts);
    const double writes = work.store_lanes + work.atomic_lanes;
    if (work.global_loads <= few * warps)
        return few * writes <= warps * warp_size && work.barriers + work.shuffles > warps / 2;
    // A block may make one result after another.
    return work.global_loads < work.barriers && few * few * writes <= work.load_lanes && !sums_share_values(counts);
}

}  // namespace kgrade
