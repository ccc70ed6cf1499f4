// How long an assignment's reference takes on a card.
#pragma once

#include <string>
#include <vector>

#include "execution/card_file.hpp"
#include "judge/submission_judge.hpp"

namespace kgrade {

/// For `ReferenceOnCard::source`. Empty where the course has no reference for the assignment.
std::string reference_source(const Course& course, const std::string& assignment);

/// From the result of the reference itself. A case that was shrunk to fit the card is left out.
std::vector<ReferenceOnCard> measured_references(const SubmissionJudge& judge, const Result& result);

/// For the judge's timed trials: what the handout or the card's file records, or else an estimate, which is cached.
/// Empty where there is neither. The judge has been told to `survey_for` the card.
std::vector<ReferenceOnCard> references_on(const CardFile& card, const SubmissionJudge& judge);

}  // namespace kgrade
