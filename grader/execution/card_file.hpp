// A card as a file: what `kgrade calibrate` writes, what kgrade ships for two cards, and a course's card.toml.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "device/card.hpp"
#include "estimate/card_description.hpp"
#include "system/files.hpp"

namespace kgrade {

/// How long a reference takes on the card, which turns an estimate into points.
struct ReferenceOnCard {
    std::string assignment;
    std::string sizes;
    double milliseconds = 0;
    std::string source;  ///< The start of the reference's digest. Empty in a handout, which has no reference.
};

struct CardFile {
    std::string model;                           ///< The driver's name for it.
    std::optional<CardDescription> description;  ///< For estimates.
    std::vector<ReferenceOnCard> references;
    std::optional<Card> reported;  ///< Every attribute that the driver gave, for the emulator to be this card.

    /// It has a description, or what the driver reported, or both.
    static CardFile read(const fs::path& file);
    /// It leaves out the card's id and its driver.
    [[nodiscard]] std::string text() const;
};

/// The text of a file with nothing but what the driver reported. Stored digests depend on it staying as it is.
std::string reported_card_text(const Card& card);

}  // namespace kgrade
