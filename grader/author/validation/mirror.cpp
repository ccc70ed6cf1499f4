#include "author/validation/mirror.hpp"

namespace kgrade {
namespace {

std::uint64_t stride_of(const Shape& shape, std::size_t axis) {
    std::uint64_t stride = 1;
    for (std::size_t inner = axis + 1; inner < shape.size(); ++inner) stride *= shape[inner];
    return stride;
}

std::uint64_t coordinate_of(std::uint64_t index, const Shape& shape, std::size_t axis) {
    return index / stride_of(shape, axis) % shape[axis];
}

/// The index of the element that differs only in one coordinate.
std::uint64_t with_coordinate(std::uint64_t index, const Shape& shape, std::size_t axis, std::uint64_t coordinate) {
    const std::uint64_t stride = stride_of(shape, axis);
    return index - coordinate_of(index, shape, axis) * stride + coordinate * stride;
}

}  // namespace

bool Mirror::fits(const Shape& shape) const { return kind != Kind::swap_axes || shape[axis] == shape[other_axis]; }

std::uint64_t Mirror::image_of(std::uint64_t index, const Shape& shape) const {
    if (kind == Kind::reverse_all) return element_count(shape) - 1 - index;

    const std::uint64_t coordinate = coordinate_of(index, shape, axis);
    if (kind == Kind::reverse_axis) return with_coordinate(index, shape, axis, shape[axis] - 1 - coordinate);

    const std::uint64_t half_swapped = with_coordinate(index, shape, axis, coordinate_of(index, shape, other_axis));
    return with_coordinate(half_swapped, shape, other_axis, coordinate);
}

std::vector<Mirror> mirrors_of(std::size_t rank) {
    std::vector<Mirror> mirrors{{.kind = Mirror::Kind::reverse_all}};
    for (std::size_t axis = 0; axis < rank; ++axis) {
        mirrors.push_back({.kind = Mirror::Kind::reverse_axis, .axis = axis});
        for (std::size_t other = 0; other < axis; ++other)
            mirrors.push_back({.kind = Mirror::Kind::swap_axes, .axis = axis, .other_axis = other});
    }
    return mirrors;
}

}  // namespace kgrade
