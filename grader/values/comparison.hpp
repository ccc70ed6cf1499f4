#pragma once

#include <cmath>

#include "values/bound.hpp"
#include "values/element.hpp"

namespace kgrade {

/// How an output differs from what is wanted. The host and the GPU both fill it in.
struct Comparison {
    using Count = unsigned long long;  // The type of CUDA's atomics.
    static constexpr Count none = ~Count{0};
    /// No number format explains an error above this share of the element's scale.
    static constexpr double gross_share = 1.0 / 64;

    Count unwritten = 0;
    Count wrong = 0;  ///< Written, but out of bounds.
    Count gross = 0;  ///< Of the wrong ones.
    Count first_unwritten = none;
    Count first_wrong = none;
    double error_squares = 0;  ///< Over the wrong elements that are not gross.
    double want_squares = 0;

    /// Returns whether the element passes.
    template <class Element, class Want>
    KGRADE_PORTABLE bool add(Count index, Element got, Want want, double scale, const Bound& bound) {
        if (within(bound, got, want, scale)) return true;
        if (is_poison(got)) {
            add_unwritten(index);
        } else {
            add_wrong(index, error_between(got, want), static_cast<double>(want), scale);
        }
        return false;
    }

    KGRADE_PORTABLE void add_unwritten(Count index) {
        ++unwritten;
        if (index < first_unwritten) first_unwritten = index;
    }

    KGRADE_PORTABLE void add_wrong(Count index, double error, double want, double scale) {
        ++wrong;
        if (index < first_wrong) first_wrong = index;
        if (error <= gross_share * fabs(scale)) {
            error_squares += error * error;
            want_squares += want * want;
        } else {
            ++gross;
        }
    }
};

}  // namespace kgrade
