// A shape too large to emulate still gets a few of its blocks run, which checks any fast path that only large sizes
// take and gives the counts for speed advice.
//
// That is sound because CUDA lets blocks run in any order, so the sampled ones may as well be the first. Once any work
// has been left out, whatever kernels read from writable global memory is unknowable: it may flow through arithmetic,
// but a launch ends quietly when it would decide a branch or an address.
#pragma once

#include <cstdint>
#include <vector>

#include "system/units.hpp"

namespace kgrade::emulator {

// In units of `Machine::work`.
constexpr std::uint64_t sampled_work_per_call = 14'000'000;
constexpr std::uint64_t sampled_work_per_launch = 11'000'000;
/// A sampled launch starts no further block after this much.
constexpr std::uint64_t sampled_work_enough = 2'000'000;

/// Longer copies and fills are left out.
constexpr std::uint64_t sampled_bytes_per_copy = mebibyte;
constexpr std::uint64_t most_sampled_blocks = 48;

/// Linear indices: the last block, where overruns are likeliest, then the first, then others from all over the grid.
inline std::vector<std::uint64_t> sample_of(std::uint64_t blocks) {
    constexpr std::uint64_t prime_step = 2'654'435'761;  // Above any grid's extents, so no block comes twice.
    const std::uint64_t last = blocks - 1;
    std::vector<std::uint64_t> sample{last};
    for (std::uint64_t i = 0; i < blocks && sample.size() < most_sampled_blocks; ++i) {
        const std::uint64_t block = i * prime_step % blocks;
        if (block != last) sample.push_back(block);
    }
    return sample;
}

}  // namespace kgrade::emulator
