// The one list of observers. Each has a file of its own, and is made afresh for each call of `solve`. It may read the
// machine, and write only to the log.
#pragma once

#include <memory>
#include <vector>

#include "emulator/machine/grid.hpp"
#include "emulator/reach/sketch.hpp"

namespace kgrade::emulator {

std::unique_ptr<Observer> watch_races(const Machine& machine, FindingLog& log);
std::unique_ptr<Observer> watch_stream_races(const Machine& machine, FindingLog& log);
std::unique_ptr<Observer> watch_unset_outputs(const Machine& machine, FindingLog& log);
/// Only where there are no outputs.
std::unique_ptr<Observer> watch_unset_copies(const Machine& machine, FindingLog& log);
std::unique_ptr<Observer> watch_sampled_outputs(const Machine& machine, Sketches& sketches, FindingLog& log);
std::unique_ptr<Observer> watch_barriers(FindingLog& log);
std::unique_ptr<Observer> watch_costs();
std::unique_ptr<Observer> watch_techniques(const Machine& machine);

inline std::vector<std::unique_ptr<Observer>> make_observers(const Machine& machine, Sketches& sketches,
                                                             FindingLog& log) {
    std::vector<std::unique_ptr<Observer>> observers;
    observers.push_back(watch_races(machine, log));
    observers.push_back(watch_stream_races(machine, log));
    observers.push_back(watch_unset_outputs(machine, log));
    if (machine.sampled) observers.push_back(watch_sampled_outputs(machine, sketches, log));
    observers.push_back(watch_barriers(log));
    observers.push_back(watch_costs());
    observers.push_back(watch_techniques(machine));
    return observers;
}

}  // namespace kgrade::emulator
