// A warp's 32 threads are its lanes. A set of them is a mask, with a bit for each.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "emulator/program/words.hpp"
#include "protocol/limits.hpp"

namespace kgrade::emulator {

/// Unsigned, as the numbers of lanes are.
constexpr unsigned warp_size = kgrade::warp_size;

using LaneMask = std::uint32_t;

constexpr LaneMask all_lanes = ~LaneMask{0};

constexpr LaneMask lane_bit(unsigned lane) { return LaneMask{1} << lane; }
constexpr bool has_lane(LaneMask lanes, unsigned lane) { return (lanes & lane_bit(lane)) != 0; }
constexpr bool has_all(LaneMask lanes, LaneMask wanted) { return (wanted & ~lanes) == 0; }
constexpr unsigned first_lane(LaneMask lanes) { return std::countr_zero(lanes); }
constexpr LaneMask without_first_lane(LaneMask lanes) { return lanes & (lanes - 1); }
/// `count` is from 1 to 32.
constexpr LaneMask first_lanes(unsigned count) { return all_lanes >> (warp_size - count); }

/// `lane_bit` as a table. A loop over all lanes is vectorised only if it has neither a shift by the lane nor a branch.
inline constexpr auto lane_bits = [] {
    std::array<LaneMask, warp_size> bits{};
    for (unsigned lane = 0; lane < warp_size; ++lane) bits[lane] = lane_bit(lane);
    return bits;
}();

// For such loops.
constexpr Word ones_if(bool condition) { return condition ? ~Word{0} : 0; }
constexpr LaneMask lane_bit_if(bool condition, unsigned lane) { return lane_bits[lane] & ones_if(condition); }

/// The numbers of a mask's bits, for a range-based loop. Masks of warps and of barriers use it too.
struct EachLane {
    LaneMask rest;

    [[nodiscard]] EachLane begin() const { return *this; }
    [[nodiscard]] static EachLane end() { return {0}; }
    unsigned operator*() const { return first_lane(rest); }
    void operator++() { rest = without_first_lane(rest); }
    friend bool operator==(EachLane, EachLane) = default;
};

/// One word for each lane.
struct alignas(64) Row : std::array<Word, warp_size> {};

}  // namespace kgrade::emulator
