// From timed runs to a time.
#pragma once

#include <vector>

#include "device/card.hpp"
#include "result/result.hpp"

namespace kgrade {

/// One run of the submission, and the reference's run on the same values straight after it.
struct Sample {
    double milliseconds = 0;
    double clock_ghz = 0;
    double reference_milliseconds = 0;
    double reference_clock_ghz = 0;
};

/// The stop rule: few samples for a steady kernel or a very slow one, more for one that varies.
bool enough(const std::vector<Sample>& samples);

/// Samples that were throttled or disturbed are left out, and counted.
Timing summarise(const std::vector<Sample>& samples);

/// No honest kernel does the work in less.
double floor_milliseconds(const Card& card, double flops, double bytes);

}  // namespace kgrade
