// What the rule `rounding` needs beside the answers: each one's scale, and how far plain float32 arithmetic errs.
#pragma once

#include "problem/trial.hpp"

namespace kgrade {

class Problem;

/// Sets the `scale` and the `sequential_units` of an expectation whose `want` is not yet rounded to its type.
void measure_scales(Expectation& expected, const Problem& problem, const Sizes& sizes, const Arrays& inputs);

/// The error of one long sum is a single draw, which may be tiny by chance, and a bound made from it would then fail
/// right kernels. For an output of a few such sums, this is the worst error on more values of the case; else 0.
double sequential_units_on_other_values(const Problem& problem, const Case& one, const Argument& output);
/// On how many sets of values that is measured, at most.
int most_other_values(const Assignment& assignment, const Sizes& sizes, const Argument& output);

}  // namespace kgrade
