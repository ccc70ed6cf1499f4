// An array as an image: rows of pixels, each of one grey value or of red, green, blue and perhaps alpha.
#pragma once

#include <cstdint>

#include "values/array.hpp"

namespace kgrade {

constexpr std::uint8_t brightest = 255;
constexpr std::uint64_t colour_channels = 3;

struct ImageExtents {
    /// `shape` has two extents or three.
    explicit ImageExtents(const Shape& shape)
        : height(shape.at(0)), width(shape.at(1)), channels(shape.size() > 2 ? shape[2] : 1) {}

    std::uint64_t height;
    std::uint64_t width;
    std::uint64_t channels;
};

/// From 0 to `brightest`, which a floating-point type has at 1. What lies outside is clipped, and a NaN is black.
inline std::uint8_t brightness_of(ElementType type, Number value) {
    if (!traits_of(type).is_integer) value = value * brightest + 0.5;
    return static_cast<std::uint8_t>(rounded_to(ElementType::uint8, value));
}

}  // namespace kgrade
