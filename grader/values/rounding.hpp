#pragma once

#include <optional>

#include "values/bound.hpp"

namespace kgrade {

/// How many of its own rounding units an output may err by, where the spec names none.
double default_units(ElementType type);

/// What rounding can do to an output of `type`. `sequential_units` is the worst error of the plain formula in float32,
/// in a float's rounding units. An integer must be exact.
Bound rounding_bound(ElementType type, std::optional<double> units, double sequential_units);

}  // namespace kgrade
