#include "problem/tolerance.hpp"

#include <algorithm>

#include "values/rounding.hpp"

namespace kgrade {
namespace {

/// One accumulator that grows far beyond its terms drops them, and errs without limit. That is a wrong answer, and to
/// allow for it would let others pass. With the margin, this comes to a thousandth of the scale.
constexpr double most_sequential_units = 4096;

/// Tensor cores cut each partial sum off, where other arithmetic rounds it, so their errors add up and do not cancel.
/// One step takes eight products or more, and loses a unit on average.
double tensor_core_share(double flops) {
    constexpr double flops_per_step = 16;
    return flops / flops_per_step * traits_of(ElementType::float32).rounding_unit;
}

bool has_short_float_input(const Assignment& assignment) {
    const auto is_short = [](const Argument* input) { return traits_of(input->type).is_short_float(); };
    return std::ranges::any_of(assignment.input_arrays(), is_short);
}

}  // namespace

bool is_scaled_by_magnitudes(const Assignment& assignment, const Argument& output) {
    if (traits_of(output.type).is_integer || output.any_order || !output.counted_by.empty()) return false;
    return assignment.tolerance_for(output).rule == Rule::rounding;
}

double flops_per_element(const Assignment& assignment, const Argument& output, const Sizes& sizes) {
    const auto flops = static_cast<double>(evaluate(assignment.work.flops, sizes));
    return flops / static_cast<double>(std::max<std::uint64_t>(element_count(output.shape_at(sizes)), 1));
}

Bound bound_for(const Assignment& assignment, const Argument& output, const Sizes& sizes, double sequential_units) {
    const Tolerance tolerance = assignment.tolerance_for(output);
    if (tolerance.rule == Rule::absolute_relative) {
        return {.absolute = tolerance.absolute, .relative = tolerance.relative};
    }
    const ElementTraits& stored = traits_of(output.type);
    if (tolerance.rule == Rule::exact || stored.is_integer) return {};

    const ElementType precision = tolerance.precision.value_or(output.type);
    Bound bound = rounding_bound(precision, tolerance.units, std::min(sequential_units, most_sequential_units));
    if (stored.rounding_unit > traits_of(precision).rounding_unit) {
        // The kernel's result and the answer may round apart.
        const double last_place = 2 * stored.rounding_unit;
        bound.relative = last_place;
        bound.absolute += last_place * stored.smallest_normal;
    }
    if (!tolerance.units && precision != ElementType::float64 && has_short_float_input(assignment)) {
        bound.per_scale = std::max(bound.per_scale, tensor_core_share(flops_per_element(assignment, output, sizes)));
    }
    return bound;
}

}  // namespace kgrade
