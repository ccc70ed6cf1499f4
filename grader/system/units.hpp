// Sizes in bytes. kgrade's "MB" and "GB" of memory and files are powers of two.
#pragma once

#include <cstdint>

namespace kgrade {

constexpr std::uint64_t kibibyte = 1 << 10;
constexpr std::uint64_t mebibyte = 1 << 20;
constexpr std::uint64_t gibibyte = 1 << 30;

}  // namespace kgrade
