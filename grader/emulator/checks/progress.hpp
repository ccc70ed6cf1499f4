#pragma once

#include <functional>
#include <memory>

#include "device/launch_progress.hpp"
#include "emulator/machine/grid.hpp"

namespace kgrade::emulator {

/// It is no check, and watches only a run that a user waits for.
std::unique_ptr<Observer> watch_progress(const Machine& machine, std::function<void(const LaunchProgress&)> tell);

}  // namespace kgrade::emulator
