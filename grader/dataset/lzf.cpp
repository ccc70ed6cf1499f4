#include "dataset/lzf.hpp"

#include <cstddef>

namespace kgrade {

// A control byte's top three bits are the length of a repeat, and the rest starts its distance. A length of 0 stands
// for a run of plain bytes, and one of 7 goes on in the next byte.
bool expand_lzf(std::span<const unsigned char> packed, std::span<unsigned char> out) {
    std::size_t read = 0;
    std::size_t written = 0;
    while (read < packed.size()) {
        std::size_t length = packed[read] >> 5;
        const std::size_t low_bits = packed[read++] & 31U;
        if (length == 0) {
            if (low_bits >= packed.size() - read || low_bits >= out.size() - written) return false;
            for (std::size_t i = 0; i <= low_bits; ++i) out[written++] = packed[read++];
            continue;
        }
        if (packed.size() - read < (length == 7 ? 2U : 1U)) return false;
        length += 2 + (length == 7 ? packed[read++] : 0);
        const std::size_t distance = (low_bits << 8) + packed[read++] + 1;
        if (distance > written || length > out.size() - written) return false;
        for (; length > 0; --length, ++written) out[written] = out[written - distance];
    }
    return written == out.size();
}

}  // namespace kgrade
