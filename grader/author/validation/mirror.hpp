#pragma once

#include <cstdint>
#include <vector>

#include "values/element.hpp"

namespace kgrade {

/// A way in which a kernel may read an array the wrong way round.
struct Mirror {
    enum class Kind { reverse_all, reverse_axis, swap_axes };

    Kind kind = Kind::reverse_all;
    std::size_t axis = 0;
    std::size_t other_axis = 0;  ///< For `swap_axes`.

    /// False where the shape cannot be mirrored so.
    [[nodiscard]] bool fits(const Shape& shape) const;
    /// The element that takes the place of the one at `index`.
    [[nodiscard]] std::uint64_t image_of(std::uint64_t index, const Shape& shape) const;
};

/// All that there are for an array with this many extents.
std::vector<Mirror> mirrors_of(std::size_t rank);

}  // namespace kgrade
