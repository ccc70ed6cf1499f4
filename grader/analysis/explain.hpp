#pragma once

#include "judge/submission_judge.hpp"

namespace kgrade {

/// The judgement's result, with a diagnosis and an error map for each wrong output that has
/// one. Nothing else in it changes, and an analysis that fails is left out.
Result explain(const Problem& problem, const Judgement& judgement);

}  // namespace kgrade
