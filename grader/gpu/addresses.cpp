#include "gpu/addresses.hpp"

#include <algorithm>

#include "gpu/driver.hpp"
#include "system/arithmetic.hpp"
#include "system/error.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

// Under Windows, and so WSL2, a card has 40 bits of addresses, and asking for one far beyond them hangs the driver.
// The lowest go to the driver's own use. Every machine is asked for the same, so none depends on being recognised.
constexpr Address wanted_start = 256 * gibibyte;
constexpr std::uint64_t widest_range = 512 * gibibyte;
constexpr std::uint64_t narrowest_range = 8 * gibibyte;
static_assert(wanted_start + widest_range <= std::uint64_t{1} << 40);

/// A submission's code and heap lie below this span. Its libraries, its stack and its large blocks lie above it.
bool is_clear_of_host_code(DeviceRange range) {
    constexpr Address first_clear = 8 * gibibyte;
    constexpr Address end_of_clear = 0x6E00'0000'0000;
    return range.start >= first_clear && range.start + range.bytes <= end_of_clear;
}

DeviceRange widest_grant() {
    CUresult result = CUDA_SUCCESS;
    // All at once: the driver serves a small request from its own pool.
    for (std::uint64_t bytes = widest_range; bytes >= narrowest_range; bytes /= 2) {
        for (const Address hint : {wanted_start, Address{0}}) {
            CUdeviceptr start = 0;
            result = driver().cuMemAddressReserve(&start, bytes, 0, hint, 0);
            if (result == CUDA_SUCCESS) return {.start = start, .bytes = bytes};
        }
    }
    throw MachineError("the GPU cannot reserve addresses: " + describe(result));
}

/// No page of the card is larger.
constexpr std::uint64_t least_gap = 2 * mebibyte;

std::optional<Range> first_place(Range zone, std::uint64_t bytes, std::uint64_t gap, const std::vector<Range>& taken) {
    const std::uint64_t alignment = std::min(gap, 256 * mebibyte);
    Address start = round_up(zone.start + gap, alignment);
    for (const Range& neighbour : taken) {
        if (start + bytes + gap <= neighbour.start) break;
        start = std::max(start, round_up(neighbour.start + neighbour.bytes + gap, alignment));
    }
    if (start + bytes + gap > zone.start + zone.bytes) return std::nullopt;
    return Range{.start = start, .bytes = bytes};
}

/// These are for the widest range, and narrow with it.
std::uint64_t preferred_gap(BufferRole role, std::size_t buffers) {
    constexpr std::size_t few_buffers = 64;
    if (role != BufferRole::scratch) return 32 * gibibyte;  // Further than a 32-bit index reaches.
    if (buffers < few_buffers) return 256 * mebibyte;
    return 8 * mebibyte;  // The thousands that a submission may allocate must leave room for a large one.
}

}  // namespace

DeviceRange reserve_addresses() {
    // A driver that passes over the hint hands out addresses from the top down. A grant that will not do is kept, so
    // that the next lies lower.
    constexpr int most_grants = 48;
    for (int grants = 0; grants < most_grants; ++grants) {
        const DeviceRange range = widest_grant();
        if (is_clear_of_host_code(range)) return range;
    }
    throw MachineError("the GPU's driver grants only addresses that host code uses too");
}

std::optional<Range> free_place(DeviceRange range, BufferRole role, std::uint64_t bytes,
                                const std::vector<Range>& taken) {
    // Scratch has the last quarter to itself, so that it never narrows the gaps around the arguments.
    const std::uint64_t quarter = range.bytes / 4;
    Range zone{.start = range.start, .bytes = 3 * quarter};
    if (role == BufferRole::scratch) zone = {.start = range.start + 3 * quarter, .bytes = quarter};

    const std::uint64_t widest_gap = preferred_gap(role, taken.size()) / (widest_range / range.bytes);
    for (std::uint64_t gap = std::max(widest_gap, least_gap); gap >= least_gap; gap /= 2) {
        if (const std::optional<Range> place = first_place(zone, bytes, gap, taken)) return place;
    }
    return std::nullopt;
}

}  // namespace kgrade
