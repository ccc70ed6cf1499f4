#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

// Marks code that the host and the GPU share.
#ifdef __CUDACC__
#define KGRADE_PORTABLE __device__
#else
#define KGRADE_PORTABLE
#endif

namespace kgrade {

enum class ElementType { float32, float64, int32 };

/// Every 32-bit word of memory that nothing has written: a NaN both as a float and, doubled, as a double, with a
/// payload that no arithmetic produces.
constexpr std::uint32_t poison_word = 0x7FF5'DEAD;

/// Extents of a row-major array, outermost first. A scalar has none.
using Shape = std::vector<std::int64_t>;

constexpr std::size_t size_of(ElementType type) { return type == ElementType::float64 ? 8 : 4; }

inline std::uint64_t element_count(const Shape& shape) {
    std::uint64_t count = 1;
    for (const std::int64_t extent : shape) count *= static_cast<std::uint64_t>(extent);
    return count;
}

}  // namespace kgrade
