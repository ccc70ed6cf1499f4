#include "dataset/lzf.hpp"

extern "C" {
#include <lzf.h>
}

namespace kgrade {

bool expand_lzf(std::span<const unsigned char> packed, std::span<unsigned char> out) {
    if (packed.empty()) return out.empty();  // The library reads a byte before it looks at the length.
    return lzf_decompress(packed.data(), packed.size(), out.data(), out.size()) == out.size();
}

}  // namespace kgrade
