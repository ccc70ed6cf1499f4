#include "analysis/next_step.hpp"

namespace kgrade {

std::string idea_above(const std::vector<Rung>& ladder, double ratio) {
    // A rung that is hardly faster is most likely the one that the student has just reached.
    constexpr double least_gain = 1.05;
    for (const Rung& rung : ladder) {
        if (rung.ratio > least_gain * ratio) return rung.idea;
    }
    return {};
}

void add_next_step(Result& result, const Assignment& assignment) {
    result.next_step.clear();
    if (!result.ratio || result.speed_obstacle || result.speed.score >= result.speed.max_score) return;
    result.next_step = idea_above(assignment.ladder, *result.ratio);
}

}  // namespace kgrade
