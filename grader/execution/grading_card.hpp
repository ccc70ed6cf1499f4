// The card that work is graded on, as far as a course or a handout tells.
#pragma once

#include <optional>
#include <string>

#include "compile/toolchain.hpp"
#include "device/card.hpp"
#include "execution/card_file.hpp"
#include "spec/course.hpp"

namespace kgrade {

/// The first of these that the toolkit compiles for: the card that a handout describes, or else names; the model that
/// the course names, unless it states another architecture; a typical card of the course's architecture.
Card grading_card(const Course& course, const Toolchain& toolchain);

/// The card that estimates are made for, which has a description. `choice` is what --card says: a shipped card's label,
/// or a file. With none it is the course's own, or the shipped one that the course is graded on, or else the H100.
CardFile card_to_estimate_for(const Course& course, const std::string& choice = {});

/// The course's own card or a shipped one, if either describes the model that the driver calls this.
std::optional<CardFile> described_model(const Course& course, const std::string& model);

}  // namespace kgrade
