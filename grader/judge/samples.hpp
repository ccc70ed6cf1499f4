// From timed runs to a time.
#pragma once

#include <vector>

#include "result/result.hpp"

namespace kgrade {

/// One run of the submission, and the reference's run on the same values straight after it.
struct Sample {
    double milliseconds = 0;
    double reference_milliseconds = 0;
};

/// The stop rule: few samples for a steady kernel or a very slow one, more for one that varies.
bool enough(const std::vector<Sample>& samples);

Timing summarise(const std::vector<Sample>& samples);

}  // namespace kgrade
