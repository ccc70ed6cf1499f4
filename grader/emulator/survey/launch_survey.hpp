// Which blocks of a launch are run, and for how many each stands.
#pragma once

#include "emulator/survey/block_survey.hpp"

namespace kgrade::emulator {

/// In units of `Machine::work`.
struct SurveyBudget {
    std::uint64_t enough = 0;  ///< To spend on this launch. A few blocks run whatever they take.
    std::uint64_t limit = 0;   ///< The value that `work` may reach.
};

/// No block outside the corner `effective` has any effect. Throws what `survey_block` does.
LaunchCounts survey_launch(Machine& machine, SurveyedKernel& kernel, const Launch& launch, Dim3 effective,
                           SurveyBudget budget);

}  // namespace kgrade::emulator
