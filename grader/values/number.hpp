#pragma once

#include <limits>

#include "values/element.hpp"

namespace kgrade {

/// One element of any type, exactly: a double would merge neighbouring integers above 2^53. For the host alone.
using Number = long double;

static_assert(std::numeric_limits<Number>::digits >= 64, "a long double must hold every 64-bit integer");

// The ends of a type's finite values.
constexpr Number highest_of(ElementType type) {
    const ElementTraits& traits = traits_of(type);
    return traits.is_integer ? Number{power_of_two(traits.digits)} - 1 : traits.largest;
}

constexpr Number lowest_of(ElementType type) {
    const ElementTraits& traits = traits_of(type);
    if (!traits.is_integer) return -traits.largest;
    return traits.is_signed ? -power_of_two(traits.digits) : 0;
}

}  // namespace kgrade
