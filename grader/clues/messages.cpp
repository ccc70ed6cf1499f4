#include "clues/messages.hpp"

#include "system/text.hpp"

namespace kgrade::clues {

const std::string& words_of(const Finding& finding) { return evidence_of<Quote>(finding).text; }

std::string quoted_name(const Finding& finding) {
    const std::string_view quoted = between(words_of(finding), "\"", "\"");
    std::string_view name = quoted.substr(0, quoted.find('('));
    // A template of the standard library comes with its return type and its arguments.
    if (const std::size_t last = name.rfind(" ::std::"); last != std::string_view::npos) {
        name.remove_prefix(last + std::string_view(" ::").size());
        name = name.substr(0, name.find('<'));
    }
    return std::string(name);
}

std::optional<Clue> clue_by_phrase(const Finding& finding, std::span<const Phrase> phrases) {
    for (const Phrase& phrase : phrases) {
        if (contains(words_of(finding), phrase.words)) return Clue{phrase.sign, finding.where, quoted_name(finding)};
    }
    return std::nullopt;
}

}  // namespace kgrade::clues
