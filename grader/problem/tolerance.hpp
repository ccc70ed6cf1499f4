#pragma once

#include "problem/trial.hpp"
#include "spec/assignment.hpp"
#include "values/bound.hpp"

namespace kgrade {

/// How far an element of `output` may lie from the oracle's.
Bound bound_for(const Assignment& assignment, const Expectation& output);

}  // namespace kgrade
