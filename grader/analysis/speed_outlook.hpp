// Sets an estimate against the reference, the points and the ladder.
#pragma once

#include <mutex>
#include <vector>

#include "execution/card_file.hpp"
#include "judge/submission_judge.hpp"

namespace kgrade {

/// For one judge's trials, on one card. It serves many threads.
class SpeedOutlook {
public:
    /// `card` has a description, and the judge has been told to `survey_for` it.
    SpeedOutlook(const SubmissionJudge& judge, CardFile card) : judge_(judge), card_(std::move(card)) {}

    /// Gives a passing result its estimate, if one can be made. Nothing else in it changes.
    void add_to(Result& result, const Submission& submission, const std::vector<Outcome>& outcomes) const;

private:
    [[nodiscard]] std::optional<double> reference_time(const CaseResult* ran, const Trial& trial) const;
    [[nodiscard]] std::optional<double> ratio_of(const Result& result) const;

    const SubmissionJudge& judge_;
    CardFile card_;
    mutable std::once_flag references_sought_;
    mutable std::vector<ReferenceOnCard> references_;
};

/// The fields of a result's estimate that follow from the spec. They can be worked out again at any time.
void apply_spec_to_estimate(Result& result, const Assignment& assignment);

}  // namespace kgrade
