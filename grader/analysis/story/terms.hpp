// A value as a sum of products of input elements: the form in which a kernel's work and the formula are compared.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <vector>

#include "device/trace.hpp"

namespace kgrade {

struct InputElement {
    std::uint32_t argument = 0;  ///< Its place in the assignment.
    std::int64_t index = 0;

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the implied comparison with 0 for a pointer
    friend auto operator<=>(const InputElement&, const InputElement&) = default;
};

/// Rising. With none, the term is a constant.
using Factors = std::vector<InputElement>;

struct Weight {
    double factor = 0;
    bool is_count = false;  ///< The elements are not multiplied: they are why `factor` was added.
    // Of a term that a kernel made.
    std::uint32_t times = 1;     ///< That it was added.
    StepId constant = no_step;   ///< The last that went into `factor`, as an operand.
    StepId scaled_at = no_step;  ///< The step that brought that one in.
};

using Products = std::map<Factors, Weight>;

}  // namespace kgrade
