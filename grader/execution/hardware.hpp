#pragma once

#include <string>
#include <vector>

#include "compile/toolchain.hpp"
#include "device/card.hpp"
#include "spec/course.hpp"
#include "system/descriptor.hpp"

namespace kgrade {

enum class DeviceChoice { automatic, gpu, cpu };

/// Reads "auto", "gpu" or "cpu".
DeviceChoice parse_device_choice(const std::string& word);

struct Hardware {
    std::vector<Card> cards;  ///< Usable, and all of one model. Empty means the emulator alone.
    Card model;               ///< What the emulator is: the first of the cards or, with none, the `grading_card`.
    int architecture = 0;     ///< The model's, which submissions are compiled for.
    std::string why_no_card;
    bool card_passed_over = false;  ///< There is a card, but it cannot be used.
    bool card_demanded = false;     ///< The emulator may then not stand in for a card that fails.
};

/// Throws a MachineError if a GPU is demanded and none is usable.
Hardware choose_hardware(DeviceChoice choice, const Toolchain& toolchain, const Course& course);
/// The same from a list of cards.
Hardware choose_among(const std::vector<Card>& cards, const Toolchain& toolchain, const Course& course);

/// Waits until no other kgrade thread or process, of any user, is using the card.
Descriptor lock_card(const Card& card);

}  // namespace kgrade
