// Where the memories that are not global lie among generic addresses.
#pragma once

#include <cstdint>

#include "device/operation.hpp"
#include "emulator/program/words.hpp"

namespace kgrade::emulator {

// Each has a window outside the device range. An address's high word names the window, and its low word is the
// address within the state space.
constexpr Address shared_window = 0x3000'0000'0000;
constexpr Address local_window = 0x3100'0000'0000;
constexpr Address parameter_window = 0x3200'0000'0000;
/// A function's address is this plus its index in the module.
constexpr Address function_window = 0x3300'0000'0000;
/// See machine/grid_barrier.hpp.
constexpr Address grid_workspace = 0x3400'0000'0000;

constexpr bool in_window(Address address, Address window) { return high_word(address) == high_word(window); }

/// Shared variables lie this far apart, so that an index past one does not land in the next. No power of two, because
/// wrong indices often are.
constexpr std::uint32_t shared_spacing = 0x41'3000;

/// No variable is aligned further, and the spacing is a multiple of it.
constexpr std::uint32_t largest_alignment = 0x1000;

/// Within the shared window, and aligned just as it is at `offset_on_card`. The first variable is not at zero, so that
/// a negative index stays in the window.
constexpr std::uint64_t shared_variable_address(std::uint64_t index, std::uint64_t offset_on_card) {
    return (index + 1) * shared_spacing + offset_on_card % largest_alignment;
}

/// Where each thread sees its own stack, within the local window.
constexpr std::uint32_t stack_base = 0x4000'0000;
constexpr std::uint32_t frame_alignment = 16;

/// A pointer into a local array sees the stack again, a number of these further on, and so says which array it is for.
constexpr std::uint32_t local_array_spacing = shared_spacing;
/// As many as the local window has room for.
constexpr std::size_t most_local_arrays = 700;

constexpr std::uint64_t local_array_shift(std::uint64_t index) { return (index + 1) * local_array_spacing; }

}  // namespace kgrade::emulator
