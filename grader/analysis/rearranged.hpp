// An array as a kernel with a wrong index would see it.
#pragma once

#include <vector>

#include "values/array.hpp"

namespace kgrade {

using Axes = std::vector<std::size_t>;

/// 0, 1, 2 and so on.
Axes axes_in_order(std::size_t rank);

/// Where an element would lie if the axes were stored in this order.
std::uint64_t offset_in(const Axes& order, const Shape& position, const Shape& shape);

/// Read as though its axes were stored in this order.
Array permuted(const Array& array, const Axes& order);

/// Mirrored along each axis whose bit is set.
Array flipped(const Array& array, unsigned axes);

/// With zeros everywhere but from `first` to `last - 1` along the axis.
Array only_between(const Array& array, std::size_t axis, std::int64_t first, std::int64_t last);

}  // namespace kgrade
