// A counter from which blocks take their work. A survey runs one block alone, so it hands that block the numbers that
// it would get if all blocks took turns.
#pragma once

#include <algorithm>
#include <cstdint>

namespace kgrade::emulator {

class Tickets {
public:
    /// `turn` is how many numbers a block takes before the next block does.
    Tickets(std::uint64_t block, std::uint64_t blocks, std::uint64_t turn)
        : block_(block), blocks_(blocks), turn_(std::max<std::uint64_t>(turn, 1)) {}

    /// The first of so many.
    std::uint64_t take(std::uint64_t count) {
        const std::uint64_t first = (taken_ / turn_ * blocks_ + block_) * turn_ + taken_ % turn_;
        taken_ += count;
        return first;
    }

private:
    std::uint64_t block_;
    std::uint64_t blocks_;
    std::uint64_t turn_;
    std::uint64_t taken_ = 0;
};

}  // namespace kgrade::emulator
