// Why a kernel is slow, from what the emulator counted. Counts are not times, so the order is an estimate.
#pragma once

#include <vector>

#include "analysis/line_costs.hpp"
#include "result/result.hpp"

namespace kgrade {

enum class Slowdown {
    scattered_access,
    narrow_blocks,
    short_lived_blocks,
    too_few_threads,
    idle_threads,
    divergence,
    bank_conflicts,
    spills,
    low_occupancy,
};

struct SpeedAdvice {
    Slowdown slowdown = Slowdown::scattered_access;
    double weight = 0;  ///< Roughly, the share of the kernel's cost that it stands for.
    SourceLine where;   ///< The line that shows it most. Empty when it is about the launch.
    LineCosts line;
    KernelProfile kernel;
};

/// About the kernel that does most of the work; the weightiest first.
std::vector<SpeedAdvice> speed_advice(const Result& result);

double threads_per_launch(const KernelProfile& kernel);
double instructions_per_block(const KernelProfile& kernel);
/// The share of the threads that store to global memory.
double storing_share(const KernelProfile& kernel);
/// What a request's bytes would fill, were they packed.
double ideal_cache_lines(const LineCosts& line);

}  // namespace kgrade
