#pragma once

#include <vector>

#include "device/card.hpp"
#include "protocol/limits.hpp"

namespace kgrade {

/// Throws a MachineError that says why there is none.
std::vector<Card> list_cards();
DeviceLimits card_limits(int index);

}  // namespace kgrade
