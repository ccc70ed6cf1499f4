// Cases that a wrong kernel would pass, or a right one fail.
#pragma once

#include <vector>

#include "author/validation/remark.hpp"
#include "device/card.hpp"
#include "problem/problem.hpp"

namespace kgrade {

/// Sizes that are always equal, always fill whole tiles or never reach their max, shapes that never come twice in a
/// row, and cases that are slow to emulate.
std::vector<Remark> weak_shapes(const Assignment& assignment);

/// Inputs that are constant, symmetric or equal to each other, or that hold a NaN.
std::vector<Remark> weak_inputs(const Problem& problem, const std::vector<Trial>& trials);

/// Values and answers that a student can know beforehand, where grading counts on new ones.
std::vector<Remark> weak_secrets(const Problem& problem, const std::vector<Trial>& trials);

/// Answers that pass with no work done or far off the mark, a tolerance that plain float32 misses, and answers that
/// their type cannot hold.
std::vector<Remark> weak_outputs(const Problem& problem, const std::vector<Trial>& trials);

/// A checker that passes garbage, or that itself fails on it.
std::vector<Remark> weak_checker(const std::vector<Trial>& trials);

/// What would show only on the grading card: a case too large for it, and speed points that a right kernel cannot earn.
std::vector<Remark> weak_on_card(const Assignment& assignment, const Card& card);

}  // namespace kgrade
