// The one rule that decides whether an element is right. The host and the GPU both compile it.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "values/element.hpp"

namespace kgrade {

/// An element passes only if |got - want| <= absolute + relative * |want| + per_scale * S, where S is the sum of the
/// magnitudes of its terms.
struct Bound {
    double absolute = 0;
    double relative = 0;
    double per_scale = 0;

    [[nodiscard]] bool is_exact() const { return absolute == 0 && relative == 0 && per_scale == 0; }
};

KGRADE_PORTABLE inline double allowed_error(const Bound& bound, double want, double scale) {
    double allowed = bound.absolute + bound.relative * fabs(want);
    // A scale that is not finite must not spoil a rule that has no use for it.
    if (bound.per_scale > 0) allowed += bound.per_scale * fabs(scale);
    return allowed;
}

/// |got - want|, rounded only after the subtraction, so that it is zero only for equal values.
template <class Got, class Want>
KGRADE_PORTABLE double error_between(Got got, Want want) {
    if constexpr (std::is_integral_v<Got> && std::is_same_v<Got, Want>) {
        const auto larger = static_cast<std::uint64_t>(got > want ? got : want);
        const auto smaller = static_cast<std::uint64_t>(got > want ? want : got);
        return static_cast<double>(larger - smaller);
    } else {
        using Wide = decltype(got + 0.0 + want);
        const auto wide_got = static_cast<Wide>(got);
        const auto wide_want = static_cast<Wide>(want);
        return wide_got == wide_want ? 0 : fabs(static_cast<double>(wide_got - wide_want));
    }
}

/// Written so that a NaN, on either side, fails. An infinity passes only where it is the answer. 64-bit integers are
/// compared exactly if both are of their own type, or either is a `Number`.
template <class Got, class Want>
KGRADE_PORTABLE bool within(const Bound& bound, Got got, Want want, double scale) {
    const double error = error_between(got, want);
    return error == 0 || (error < HUGE_VAL && error <= allowed_error(bound, static_cast<double>(want), scale));
}

}  // namespace kgrade
