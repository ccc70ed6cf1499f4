#pragma once

#include <functional>
#include <string>

#include "author/datasets/reference_solution.hpp"
#include "judge/submission_judge.hpp"

namespace kgrade {

/// Told what is being made, and the share of it that is done.
using ShowStep = std::function<void(const std::string& step, double share)>;

/// Makes datasets from an assignment's reference solution.
class Generator {
public:
    explicit Generator(const SubmissionJudge& judge) : judge_(judge), reference_(judge) {}

    /// The expected values are the reference's, and agree with the oracle. They are the oracle's own where there are
    /// many right answers, and for a large case with no GPU; its provenance says so. A small case with long arrays has
    /// only its recipes, and leaves its outputs to the oracle. Throws an InputError if the reference fails or
    /// disagrees. `show` hears only of large cases.
    [[nodiscard]] Dataset generate(
        const Case& one, const ShowStep& show = [](const std::string&, double) {}) const;
    /// The same with every element; a large case has them beside its recipes and samples.
    [[nodiscard]] Dataset generate_full(const Case& one, const ShowStep& show) const;

private:
    [[nodiscard]] Dataset make(const Case& one, WantedOutputs wanted, const ShowStep& show) const;

    const SubmissionJudge& judge_;
    ReferenceSolution reference_;
};

}  // namespace kgrade
