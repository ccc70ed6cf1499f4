#pragma once

#include <vector>

#include "device/card.hpp"
#include "protocol/limits.hpp"

namespace kgrade {

/// Empty where there is no driver, or it sees none. Throws a MachineError if it fails.
std::vector<Card> list_cards();
DeviceLimits card_limits(int index);

}  // namespace kgrade
