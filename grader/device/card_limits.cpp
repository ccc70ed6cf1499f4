#include "device/card_limits.hpp"

#include <cuda.h>

#include <algorithm>
#include <charconv>
#include <climits>
#include <utility>

namespace kgrade {
namespace {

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

}  // namespace

Card card_from_attributes(std::string name, std::uint64_t memory_bytes, std::vector<int> attributes) {
    Card card{.name = std::move(name), .memory_bytes = memory_bytes, .attributes = std::move(attributes)};
    const DeviceLimits limits = limits_of(card);
    card.architecture = limits.architecture;
    card.l2_bytes = limits.l2_bytes;
    card.peak_bytes_per_second = peak_bytes_per_second(limits);
    card.peak_flops = peak_flops(limits);
    return card;
}

DeviceLimits limits_of(const Card& card) {
    DeviceLimits limits{.driver_version = card.driver_version, .memory_bytes = card.memory_bytes};
    card.name.copy(limits.name, sizeof limits.name - 1);
    for (std::size_t byte = 0; byte < std::min(sizeof limits.uuid, card.uuid.size() / 2); ++byte) {
        constexpr int hexadecimal = 16;
        const char* digits = &card.uuid[2 * byte];
        std::from_chars(digits, digits + 2, limits.uuid[byte], hexadecimal);
    }
    std::copy_n(card.attributes.begin(), std::min(card.attributes.size(), std::size(limits.attributes)),
                limits.attributes);

    const auto get = [&](CUdevice_attribute attribute) { return limits.attributes[attribute]; };
    constexpr std::int64_t revisions_per_generation = 10;
    limits.architecture =
        static_cast<int>(revisions_per_generation * get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                         get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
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

Card with_multiprocessors(Card card, int multiprocessors) {
    card.attributes.at(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) = multiprocessors;
    return card;
}

CardSharing sharing_of(const Card& card) {
    const int mode = limits_of(card).attributes[CU_DEVICE_ATTRIBUTE_COMPUTE_MODE];
    if (mode == CU_COMPUTEMODE_EXCLUSIVE_PROCESS) return CardSharing::one_process;
    if (mode == CU_COMPUTEMODE_PROHIBITED) return CardSharing::nobody;
    return CardSharing::anybody;
}

bool can_run_kernels(const DeviceLimits& limits) {
    if (limits.architecture <= 0 || limits.multiprocessors <= 0) return false;
    if (limits.threads_per_multiprocessor < max_block_threads || limits.blocks_per_multiprocessor <= 0) return false;
    if (limits.shared_per_block_opt_in < default_shared_per_block || limits.shared_reserved_per_block < 0) return false;
    return std::int64_t{limits.shared_per_block_opt_in} + limits.shared_reserved_per_block <=
           limits.shared_per_multiprocessor;
}

}  // namespace kgrade
