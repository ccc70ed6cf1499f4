#pragma once

#include <cstdint>

namespace kgrade {

/// How many groups of `size` hold `count` things.
constexpr std::uint64_t divide_up(std::uint64_t count, std::uint64_t size) { return (count + size - 1) / size; }

/// To a multiple of `unit`.
constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t unit) { return divide_up(value, unit) * unit; }

}  // namespace kgrade
