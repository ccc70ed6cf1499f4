#pragma once

#include <cstdint>
#include <cstring>

#include "values/bound.hpp"

namespace kgrade {

/// How an output differs from what is wanted. The host and the GPU both fill it in.
struct Comparison {
    using Count = unsigned long long;  // The type of CUDA's atomics.
    static constexpr Count none = ~Count{0};

    Count unwritten = 0;
    Count wrong = 0;  ///< Written, but out of bounds.
    Count gross = 0;  ///< Wrong by more than any number format would explain.
    Count first_unwritten = none;
    Count first_wrong = none;
    double error_squares = 0;  ///< Over the wrong elements that are not gross.
    double want_squares = 0;

    /// Returns whether the element passes.
    template <class Element>
    KGRADE_PORTABLE bool add(Count index, Element got, double want, double scale, const Bound& bound) {
        if (within(bound, got, want, scale)) return true;
        std::uint32_t bits = 0;
        memcpy(&bits, &got, sizeof bits);
        if (bits == poison_word) {
            ++unwritten;
            first_unwritten = index < first_unwritten ? index : first_unwritten;
            return false;
        }
        ++wrong;
        first_wrong = index < first_wrong ? index : first_wrong;
        const double error = fabs(got - want);
        if (error <= fabs(scale) / 64) {
            error_squares += error * error;
            want_squares += want * want;
        } else {
            ++gross;
        }
        return false;
    }
};

}  // namespace kgrade
