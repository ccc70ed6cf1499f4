// Each observer has a file of its own, and is made afresh for each call of `solve`.
#pragma once

#include "device/emulator/machine/grid.hpp"

namespace kgrade::emulator {

std::unique_ptr<Observer> watch_techniques();

inline std::vector<std::unique_ptr<Observer>> make_observers(Machine& /*machine*/) {
    std::vector<std::unique_ptr<Observer>> observers;
    observers.push_back(watch_techniques());
    return observers;
}

}  // namespace kgrade::emulator
