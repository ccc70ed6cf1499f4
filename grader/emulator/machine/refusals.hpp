#pragma once

#include "emulator/machine/observer.hpp"

namespace kgrade::emulator {

/// Logs why a lane's access was refused. `region` is the one that it was aimed at, if any. An index out of bounds lets
/// the kernel go on, so that its repeats are counted; any other refusal throws Halt.
void report_refusal(const Request& request, const Region* region, unsigned lane);

}  // namespace kgrade::emulator
