// Both devices place buffers in one fixed range that the submission keeps unmapped, so a pointer's value alone tells
// device from host, and reading a device pointer on the host always faults.
#pragma once

#include <cstdint>

namespace kgrade {

constexpr std::uint64_t device_range_start = 0x2000'0000'0000;
constexpr std::uint64_t device_range_bytes = std::uint64_t{1} << 43;

constexpr bool in_device_range(std::uint64_t address) { return address - device_range_start < device_range_bytes; }

}  // namespace kgrade
