#pragma once

#include <vector>

#include "dataset/dataset.hpp"
#include "result/finding.hpp"

namespace kgrade {

enum class WantedOutputs { checked_elements, all_elements };

/// One call of the course's own code on a trial. There are no outputs if the call did not return.
struct TrustedRun {
    std::vector<Finding> findings;  ///< The device's, and then where the outputs disagree with the trial.
    Arrays checked_elements;        ///< Of each output, those that the trial has values for.
    Arrays all_elements;            ///< Only if they were wanted.
};

}  // namespace kgrade
