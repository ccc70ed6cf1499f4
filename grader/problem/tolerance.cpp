#include "problem/tolerance.hpp"

#include <algorithm>

namespace kgrade {

Bound bound_for(const Assignment& assignment, const Expectation& output) {
    constexpr double usual_units = 32;
    // A kernel may err by this many times the worst error of the plain sequential sum.
    constexpr double sequential_margin = 4;
    const Tolerance tolerance = assignment.tolerance_for(assignment.argument(output.name));
    if (tolerance.rule == Rule::absolute_relative) {
        return {.absolute = tolerance.absolute, .relative = tolerance.relative};
    }
    const ElementTraits& traits = traits_of(output.type);
    if (tolerance.rule == Rule::exact || traits.is_integer) return {};
    const double units = std::max(tolerance.units.value_or(usual_units), sequential_margin * output.sequential_units);
    // The absolute part forgives results and terms that are flushed to zero.
    return {.absolute = units * traits.smallest_normal, .per_scale = units * traits.rounding_unit};
}

}  // namespace kgrade
