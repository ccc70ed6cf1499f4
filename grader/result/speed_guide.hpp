// What a student is told about speed where there is no reference to run. None of it enters a score.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spec/rate.hpp"

namespace kgrade {

struct CaseTime {
    std::string case_name;
    double milliseconds = 0;
};

/// A number of speed points, and the ratio to the reference that earns it.
struct SpeedTarget {
    double points = 0;
    double ratio = 0;
};

/// How near a case comes to what the card's clocks allow.
struct CeilingShare {
    std::string case_name;
    Rate rate = Rate::bytes;  ///< The one that limits it.
    double ceiling_per_second = 0;
    double share = 0;
    std::optional<double> reference_share;  ///< Of the grading card's ceiling.
};

/// With no card it has the target for full points. On the grading card's model it has `likely_points`, and the
/// targets above them. On any other card it has `ceilings`.
struct SpeedGuide {
    std::string grading_card;
    std::vector<CaseTime> reference_times;  ///< On the grading card.
    std::vector<SpeedTarget> targets;
    double speed_points = 0;
    std::optional<double> likely_points;
    std::vector<CeilingShare> ceilings;
};

}  // namespace kgrade
