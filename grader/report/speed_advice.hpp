// Why a kernel is slow, from what the emulator counted. Counts are not times, so the order is an estimate.
#pragma once

#include <string>
#include <vector>

#include "result/result.hpp"
#include "system/page.hpp"

namespace kgrade {

struct SpeedAdvice {
    SourceLine where;  ///< Empty when it is about the launch.
    std::string text;
    double weight = 0;  ///< Roughly, the share of the kernel's cost that it stands for.
};

/// About the kernel that does most of the work; the weightiest first.
std::vector<SpeedAdvice> speed_advice(const Result& result);

/// Every kernel's resources, and every line's counts.
void put_counts(Page& page, const Result& result);

}  // namespace kgrade
