// A device places its buffers in one range in which the submission has nothing mapped, so a pointer's value alone tells
// device from host, and reading a device pointer on the host always faults.
#pragma once

#include <cstdint>

namespace kgrade {

// The emulator's range. A card's is whatever its driver grants.
constexpr std::uint64_t device_range_start = 0x2000'0000'0000;
constexpr std::uint64_t device_range_bytes = std::uint64_t{1} << 43;

constexpr bool in_device_range(std::uint64_t address) { return address - device_range_start < device_range_bytes; }

/// Of either device.
struct DeviceRange {
    std::uint64_t start = device_range_start;
    std::uint64_t bytes = device_range_bytes;

    [[nodiscard]] constexpr bool holds(std::uint64_t address) const { return address - start < bytes; }
};

}  // namespace kgrade
