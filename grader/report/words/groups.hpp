// One function for each file of result/causes. Each gives nothing for a cause of another group.
#pragma once

#include <optional>

#include "report/words.hpp"

namespace kgrade {

std::optional<FindingWords> building_words(const Finding& finding);
std::optional<FindingWords> host_words(const Finding& finding);
std::optional<FindingWords> host_array_words(const Finding& finding);
std::optional<FindingWords> runtime_call_words(const Finding& finding);
std::optional<FindingWords> access_words(const Finding& finding);
std::optional<FindingWords> ordering_words(const Finding& finding);
std::optional<FindingWords> stopped_kernel_words(const Finding& finding);
std::optional<FindingWords> card_words(const Finding& finding);
std::optional<FindingWords> output_words(const Finding& finding);

}  // namespace kgrade
