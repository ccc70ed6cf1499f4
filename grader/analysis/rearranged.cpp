#include "analysis/rearranged.hpp"

#include <numeric>

#include "analysis/output_diff.hpp"

namespace kgrade {

Axes axes_in_order(std::size_t rank) {
    Axes axes(rank);
    std::iota(axes.begin(), axes.end(), 0);
    return axes;
}

std::uint64_t offset_in(const Axes& order, const Shape& position, const Shape& shape) {
    std::uint64_t offset = 0;
    for (const std::size_t axis : order) offset = offset * shape[axis] + position[axis];
    return offset;
}

Array permuted(const Array& array, const Axes& order) {
    std::vector<Number> values(array.count());
    for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = array.at(offset_in(order, position_of(i, array.shape), array.shape));
    return Array::from_values(array.type, array.shape, values);
}

Array flipped(const Array& array, unsigned axes) {
    const Axes order = axes_in_order(array.shape.size());
    std::vector<Number> values(array.count());
    for (std::size_t i = 0; i < values.size(); ++i) {
        Shape position = position_of(i, array.shape);
        for (const std::size_t axis : order) {
            if ((axes & (1U << axis)) != 0) position[axis] = array.shape[axis] - 1 - position[axis];
        }
        values[i] = array.at(offset_in(order, position, array.shape));
    }
    return Array::from_values(array.type, array.shape, values);
}

Array only_between(const Array& array, std::size_t axis, std::int64_t first, std::int64_t last) {
    std::vector<Number> values(array.count());
    for (std::size_t i = 0; i < values.size(); ++i) {
        const std::int64_t place = position_of(i, array.shape)[axis];
        if (place >= first && place < last) values[i] = array.at(i);
    }
    return Array::from_values(array.type, array.shape, values);
}

}  // namespace kgrade
