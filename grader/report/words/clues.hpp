#pragma once

#include <optional>
#include <string>

#include "result/finding.hpp"

namespace kgrade {

struct ClueWords {
    std::string statement;  ///< The cause, as a message has it. Empty if the finding's own words name it well enough.
    std::string remedy;     ///< Whole sentences, in place of the finding's own advice.
};

// Each gives nothing for a sign of another's.
std::optional<ClueWords> memory_clue_words(const Finding& finding, const Clue& clue);
std::optional<ClueWords> ordering_clue_words(const Finding& finding, const Clue& clue);
std::optional<ClueWords> host_clue_words(const Clue& clue);
std::optional<ClueWords> code_clue_words(const Clue& clue);
std::optional<ClueWords> compiler_clue_words(const Clue& clue);

}  // namespace kgrade
