// A compiler's words are the only form in which it gives its findings, so they are read.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "result/finding.hpp"

namespace kgrade::clues {

struct Phrase {
    std::string_view words;
    Sign sign;
};

const std::string& words_of(const Finding& finding);
/// The first name that the message has in quotes.
std::string quoted_name(const Finding& finding);
std::optional<Clue> clue_by_phrase(const Finding& finding, std::span<const Phrase> phrases);

}  // namespace kgrade::clues
