// The one rule that decides whether an element is right. The host and the GPU both compile it.
#pragma once

#include <cmath>

#include "values/element.hpp"

namespace kgrade {

/// An element passes only if |got - want| <= absolute + relative * |want| + per_scale * S, where S is the sum of the
/// magnitudes of its terms.
struct Bound {
    double absolute = 0;
    double relative = 0;
    double per_scale = 0;
};

KGRADE_PORTABLE inline double allowed_error(const Bound& bound, double want, double scale) {
    double allowed = bound.absolute + bound.relative * fabs(want);
    // A scale that is not finite must not spoil a rule that has no use for it.
    if (bound.per_scale > 0) allowed += bound.per_scale * fabs(scale);
    return allowed;
}

/// Written so that a NaN, on either side, fails. An infinity passes only where it is the answer.
KGRADE_PORTABLE inline bool within(const Bound& bound, double got, double want, double scale) {
    if (got == want) return true;
    const double error = fabs(got - want);
    return error < HUGE_VAL && error <= allowed_error(bound, want, scale);
}

}  // namespace kgrade
