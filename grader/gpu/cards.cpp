#include "gpu/cards.hpp"

#include <fmt/core.h>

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

}  // namespace

DeviceLimits card_limits(int index) {
    const CUdevice device = device_at(index);
    const auto get = [&](CUdevice_attribute attribute) { return attribute_of(device, attribute); };
    DeviceLimits limits;
    require(driver().cuDeviceGetName(limits.name, sizeof limits.name - 1, device), "report its name");
    std::size_t memory = 0;
    require(driver().cuDeviceTotalMem(&memory, device), "report its memory");
    limits.memory_bytes = memory;
    limits.architecture =
        10 * get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) + get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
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
    for (int index = 0; index < count; ++index) {
        const DeviceLimits limits = card_limits(index);
        Card card{index,
                  limits.name,
                  {},
                  limits.architecture,
                  0,
                  limits.memory_bytes,
                  static_cast<std::uint64_t>(limits.l2_bytes)};
        require(driver().cuDriverGetVersion(&card.driver_version), "report its driver's version");
        CUuuid uuid{};
        require(driver().cuDeviceGetUuid(&uuid, device_at(index)), "report its id");
        for (const unsigned char byte : uuid.bytes) card.uuid += fmt::format("{:02x}", byte);
        const int arch = limits.architecture;
        const int lanes = arch == 60 || (arch >= 70 && arch <= 80) ? 64 : 128;
        card.peak_flops = 2e3 * limits.clock_khz * limits.multiprocessors * lanes;
        card.peak_bytes_per_second = 2e3 * limits.memory_clock_khz * limits.memory_bus_bits / 8;
        cards.push_back(std::move(card));
    }
    return cards;
}

}  // namespace kgrade
