#pragma once

#include <cstdint>

namespace kgrade {

/// What a kernel saw that did nothing but read the time. A card serves processes in turns, so a jump in the time is a
/// turn that went to someone else.
struct Watched {
    std::uint64_t total_ns = 0;
    std::uint64_t lost_ns = 0;
    std::uint64_t cycles = 0;
};

}  // namespace kgrade
