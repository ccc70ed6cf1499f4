#pragma once

#include "emulator/machine/observer.hpp"

namespace kgrade::emulator {

/// Says why `lanes` of a request were refused. `region` is the one that they were aimed at, if any. An index out of
/// bounds lets the kernel go on, so that its repeats are counted; whatever else would fault on a card throws Halt.
void report_refusal(const Request& request, const Region* region, LaneMask lanes);

}  // namespace kgrade::emulator
