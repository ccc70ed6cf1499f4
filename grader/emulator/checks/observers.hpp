// Each observer has a file of its own, and is made afresh for each call of `solve`.
#pragma once

#include "emulator/machine/grid.hpp"

namespace kgrade::emulator {

std::unique_ptr<Observer> watch_races(Machine& machine);
std::unique_ptr<Observer> watch_unset_values(Machine& machine);
std::unique_ptr<Observer> watch_barriers(Machine& machine);
std::unique_ptr<Observer> watch_costs();
std::unique_ptr<Observer> watch_techniques();

inline std::vector<std::unique_ptr<Observer>> make_observers(Machine& machine) {
    std::vector<std::unique_ptr<Observer>> observers;
    observers.push_back(watch_races(machine));
    observers.push_back(watch_unset_values(machine));
    observers.push_back(watch_barriers(machine));
    observers.push_back(watch_costs());
    observers.push_back(watch_techniques());
    return observers;
}

}  // namespace kgrade::emulator
