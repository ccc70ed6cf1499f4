#pragma once

#include <optional>
#include <vector>

#include "result/profile.hpp"

namespace kgrade {

/// The emulator's counts over all of a call's kernels, as ratios, since a large shape has only some blocks run. Each is
/// empty where there was nothing to count.
struct CountRatios {
    std::optional<double> sectors_per_request;
    std::optional<double> sector_use;  ///< Of the 32-byte sectors that requests touch, the share that they need.
    std::optional<double> line_use;    ///< The same of 128-byte cache lines.
    std::optional<double> conflicts_per_request;
    std::optional<double> active_lanes;  ///< A share of the warp.
};

CountRatios count_ratios(const std::vector<KernelProfile>& kernels);

double launched_threads(const KernelProfile& kernel);

}  // namespace kgrade
