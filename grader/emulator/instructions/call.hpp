#pragma once

#include "emulator/machine/warp.hpp"

namespace kgrade::emulator {

/// What `ret` is in this function.
Instruction return_instruction(const ptx::Function& function);

/// Of a function that has a body.
bool is_call(const Instruction& instruction);
bool is_return(const Instruction& instruction);

const CallSite& site_of(const Warp& warp, const Instruction& call);
/// Where the caller's frame starts in the lane's stack.
std::uint32_t caller_frame(const Warp& warp, const CallSite& site, unsigned lane);

}  // namespace kgrade::emulator
