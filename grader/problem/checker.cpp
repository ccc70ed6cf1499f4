#include "problem/checker.hpp"

#include <algorithm>

#include "problem/trial.hpp"

namespace kgrade {
namespace {

/// A kernel may err by this many times the worst error of the plain sequential sum.
constexpr double sequential_margin = 4;

class ToleranceChecker : public Checker {
public:
    [[nodiscard]] Bound bound_for(const Assignment& assignment, const Expectation& output) const override {
        const Tolerance& tolerance = assignment.tolerance;
        if (tolerance.rule == Rule::absolute_relative) {
            return {.absolute = tolerance.absolute, .relative = tolerance.relative};
        }
        const ElementTraits& traits = traits_of(output.type);
        if (tolerance.rule == Rule::exact || traits.is_integer) return {};
        const double units = std::max(tolerance.units, sequential_margin * output.sequential_units);
        // The absolute part forgives results and terms that are flushed to zero.
        return {.absolute = units * traits.smallest_normal, .per_scale = units * traits.rounding_unit};
    }

    [[nodiscard]] Comparison check(const Trial& /*trial*/, const Expectation& output, const Array& got) const override {
        return output.compare(got);
    }
};

}  // namespace

std::shared_ptr<const Checker> tolerance_checker() {
    static const auto checker = std::make_shared<const ToleranceChecker>();
    return checker;
}

}  // namespace kgrade
