#pragma once

#include <string>

#include "report/words.hpp"
#include "result/story.hpp"

namespace kgrade {

/// The cause as a finding's message, and what to do about it. The story must have a slip.
FindingWords slip_words(const Story& story);

/// Preformatted lines: who wrote the element, from what, by which way, and what the formula has for it.
std::string story_text(const Story& story);

/// The story that the user asked for, or why there is none.
std::string element_text(const Result& result, const std::string& asked);

// For the files of these words.
std::string spot_name(const Spot& spot);
std::string doer_name(const Deed& deed);
/// "2 * a[0][3] * b[3][1]", or the same with the elements' values.
std::string term_text(const Term& term, bool as_values = false);
/// "255 * (7 - 2) / 12".
std::string working_text(const Working& working);
/// Its first terms, and dots for the rest.
std::string sum_text(const Sum& sum, std::size_t most_terms, bool as_values = false);

}  // namespace kgrade
