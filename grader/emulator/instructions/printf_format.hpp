#pragma once

#include <string>

#include "emulator/instructions/thread_memory.hpp"

namespace kgrade::emulator {

struct Printout {
    std::string text;
    Word arguments_used = 0;  ///< What a kernel's `printf` returns.
};

/// `arguments` is the address of their values, each at its own alignment.
[[gnu::cold]] Printout expand_printf(ThreadMemory& memory, Address format, Address arguments);

}  // namespace kgrade::emulator
