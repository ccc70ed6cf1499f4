// What a trial's outputs must hold, from the oracle and from what a dataset stores.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "problem/trial.hpp"

namespace kgrade {

class Problem;

/// `trial` has all but its outputs, and `stored` all but its inputs. Of a large output that can be sampled, it holds
/// `samples` elements unless some are stored. Throws an InputError if the inputs are unfit to grade with.
Expectation make_expectation(const Problem& problem, const Trial& trial, const Argument& output, const Dataset& stored,
                             std::size_t samples);

/// How often the oracle is asked for all the expectations of a case with finite inputs, at most.
int most_oracle_passes(const Problem& problem, const Case& one);

/// The same output at other elements, under the same bound.
Expectation moved_expectation(const Problem& problem, const Trial& trial, Expectation output,
                              std::vector<std::uint64_t> indices);

/// Throws an InputError unless the whole outputs that a dataset stores are right. Where the oracle's answer is only one
/// of those that rounding allows, they then take its place.
void adopt_stored_outputs(Trial& trial, const Arrays& stored);

/// Throws an OracleError if staff's checker rejects the oracle's own answer, as it then would a right submission's.
void require_checker_accepts_oracle(const Problem& problem, const Trial& trial);

}  // namespace kgrade
