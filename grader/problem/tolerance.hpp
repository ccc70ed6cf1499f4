#pragma once

#include "spec/assignment.hpp"
#include "values/bound.hpp"

namespace kgrade {

/// Whether the output's bound grows with the oracle's answer on the inputs' magnitudes. That answer says nothing of
/// rows that are selected, or that come in any order.
bool is_scaled_by_magnitudes(const Assignment& assignment, const Argument& output);

/// What the spec says that one element of `output` takes.
double flops_per_element(const Assignment& assignment, const Argument& output, const Sizes& sizes);

/// How far an element may lie from the oracle's. `sequential_units` is the plain formula's worst error in float32.
Bound bound_for(const Assignment& assignment, const Argument& output, const Sizes& sizes, double sequential_units);

}  // namespace kgrade
