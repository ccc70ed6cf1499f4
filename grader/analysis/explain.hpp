#pragma once

#include "analysis/story/stories.hpp"
#include "judge/submission_judge.hpp"

namespace kgrade {

/// The judgement's result, with a story, a diagnosis and an error map for each wrong output that has one. No verdict in
/// it changes, and an analysis that fails is left out. `stories` were told of the same submission.
Result explain(const Problem& problem, const Judgement& judgement, const Stories& stories);
/// The same, for one who has not yet told them.
Result explain(const Problem& problem, const Judgement& judgement, const StoryWishes& wishes = {});

}  // namespace kgrade
