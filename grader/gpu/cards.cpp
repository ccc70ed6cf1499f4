#include "gpu/cards.hpp"

#include <fmt/core.h>

#include <climits>

#include "gpu/driver.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

CUdevice device_at(int index) {
    CUdevice device = 0;
    require(driver().cuDeviceGet(&device, index), "be opened");
    return device;
}

int attribute_of(CUdevice device, CUdevice_attribute attribute) {
    int value = 0;
    require(driver().cuDeviceGetAttribute(&value, attribute, device), "report its attributes");
    return value;
}

std::string uuid_of(CUdevice device) {
    CUuuid uuid{};
    require(driver().cuDeviceGetUuid(&uuid, device), "report its id");
    std::string digits;
    for (const unsigned char byte : uuid.bytes) digits += fmt::format("{:02x}", byte);
    return digits;
}

/// In each multiprocessor. The driver does not report it.
int float_lanes(int architecture) {
    const bool is_p100 = architecture == 60;
    const bool is_v100_to_a100 = architecture >= 70 && architecture <= 80;
    if (is_p100 || is_v100_to_a100) return 64;
    return 128;
}

double peak_flops(const DeviceLimits& limits) {
    constexpr double flops_per_multiply_add = 2;
    const double hertz = 1e3 * limits.clock_khz;
    return flops_per_multiply_add * hertz * limits.multiprocessors * float_lanes(limits.architecture);
}

double peak_bytes_per_second(const DeviceLimits& limits) {
    constexpr double transfers_per_cycle = 2;
    const double hertz = 1e3 * limits.memory_clock_khz;
    return transfers_per_cycle * hertz * limits.memory_bus_bits / CHAR_BIT;
}

Card card_at(int index) {
    const DeviceLimits limits = card_limits(index);
    int driver_version = 0;
    require(driver().cuDriverGetVersion(&driver_version), "report its driver's version");
    return {
        .index = index,
        .name = limits.name,
        .uuid = uuid_of(device_at(index)),
        .architecture = limits.architecture,
        .driver_version = driver_version,
        .memory_bytes = limits.memory_bytes,
        .l2_bytes = static_cast<std::uint64_t>(limits.l2_bytes),
        .peak_bytes_per_second = peak_bytes_per_second(limits),
        .peak_flops = peak_flops(limits),
    };
}

}  // namespace

DeviceLimits card_limits(int index) {
    const CUdevice device = device_at(index);
    const auto get = [&](CUdevice_attribute attribute) { return attribute_of(device, attribute); };
    DeviceLimits limits;
    require(driver().cuDeviceGetName(limits.name, sizeof limits.name - 1, device), "report its name");
    std::size_t memory = 0;
    require(driver().cuDeviceTotalMem(&memory, device), "report its memory");
    limits.memory_bytes = memory;
    const int generation = get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    const int revision = get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    limits.architecture = 10 * generation + revision;
    limits.multiprocessors = get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    limits.threads_per_multiprocessor = get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    limits.blocks_per_multiprocessor = get(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR);
    limits.shared_per_multiprocessor = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
    limits.shared_per_block_opt_in = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    limits.shared_reserved_per_block = get(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
    limits.l2_bytes = get(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    limits.clock_khz = get(CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
    limits.memory_clock_khz = get(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
    limits.memory_bus_bits = get(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
    return limits;
}

std::vector<Card> list_cards() {
    int count = 0;
    require(driver().cuDeviceGetCount(&count), "be counted");
    if (count == 0) throw MachineError("the NVIDIA driver sees no card");
    std::vector<Card> cards;
    cards.reserve(count);
    for (int index = 0; index < count; ++index) cards.push_back(card_at(index));
    return cards;
}

}  // namespace kgrade
