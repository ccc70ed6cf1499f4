// Whether a case fits in a card's memory, and a shape that does.
#pragma once

#include "device/card.hpp"
#include "spec/assignment.hpp"

namespace kgrade {

bool fits_card(const Assignment& assignment, const Sizes& sizes, const Card& card);
/// Throws a MachineError that says how much the case takes.
void require_fit(const Assignment& assignment, const Sizes& sizes, const Card& card);
/// Halves the largest size until the case fits. Throws a MachineError if it never does.
Sizes shrunk_to_fit(const Assignment& assignment, Sizes sizes, const Card& card);

}  // namespace kgrade
