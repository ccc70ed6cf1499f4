#pragma once

#include "device/emulator/machine/grid.hpp"

namespace kgrade::emulator {

/// Everything that watches one call of `solve`.
inline std::vector<std::unique_ptr<Observer>> make_observers(Machine& /*machine*/) { return {}; }

}  // namespace kgrade::emulator
