#include "values/rounding.hpp"

#include <algorithm>

namespace kgrade {
namespace {

/// A kernel may err by this many times the worst error of the plain sequential sum.
constexpr double sequential_margin = 4;

/// Kernels sum in floats and round the result, or take a few steps in the short type itself. So the long sum's error
/// counts in a float's units: in the type's own, it would hide whole terms.
Bound short_float_bound(const ElementTraits& traits, double units, double sequential_units) {
    constexpr double forgiven_subnormal_steps = 32;
    const double last_place = 2 * traits.rounding_unit;
    const double sum_in_floats = rounding_bound(ElementType::float32, std::nullopt, sequential_units).per_scale;
    return {
        .absolute = forgiven_subnormal_steps * last_place * traits.smallest_normal,
        .relative = last_place,  // The kernel's result and the answer may round apart.
        .per_scale = units * traits.rounding_unit + sum_in_floats,
    };
}

}  // namespace

double default_units(ElementType type) {
    constexpr double of_short_floats = 4;
    constexpr double of_others = 32;
    return traits_of(type).is_short_float() ? of_short_floats : of_others;
}

Bound rounding_bound(ElementType type, std::optional<double> units, double sequential_units) {
    const ElementTraits& traits = traits_of(type);
    if (traits.is_integer) return {};
    const double stated = units.value_or(default_units(type));
    if (traits.is_short_float()) return short_float_bound(traits, stated, sequential_units);
    const double allowed = std::max(stated, sequential_margin * sequential_units);
    // The absolute part forgives results and terms that are flushed to zero.
    return {.absolute = allowed * traits.smallest_normal, .per_scale = allowed * traits.rounding_unit};
}

}  // namespace kgrade
