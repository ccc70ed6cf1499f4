#pragma once

#include <span>

namespace kgrade {

/// False unless `packed` is LZF data that fills `out` exactly.
bool expand_lzf(std::span<const unsigned char> packed, std::span<unsigned char> out);

}  // namespace kgrade
