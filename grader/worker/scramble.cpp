#include "worker/scramble.hpp"

#include <array>
#include <cstdint>

#include "system/digest.hpp"

namespace kgrade {

void scramble(Bytes& data) {
    constexpr std::array<std::uint8_t, 4> mantissa_mask{0xFF, 0xFF, 0x7F, 0x00};
    // Knuth's linear congruential generator, whose top byte is its best.
    constexpr std::uint64_t multiplier = 6364136223846793005U;
    constexpr std::uint64_t increment = 1442695040888963407U;
    std::uint64_t state = random_digest().low;
    for (std::size_t at = 0; at < data.size(); ++at) {
        state = state * multiplier + increment;
        const std::uint64_t top_byte = state >> 56;
        data[at] ^= static_cast<std::byte>(top_byte & mantissa_mask[at % mantissa_mask.size()]);
    }
}

}  // namespace kgrade
