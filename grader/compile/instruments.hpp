#pragma once

#include <string>

#include "compile/toolchain.hpp"

namespace kgrade {

/// kgrade's own kernels, as machine code for one architecture. The toolkit at hand compiles them, once, so they suit
/// every card and driver that submissions do. Throws a MachineError if it cannot.
std::string instruments_image(const Toolchain& toolchain, int architecture);

}  // namespace kgrade
