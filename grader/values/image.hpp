// An array as an image: rows of pixels, each of one grey value or of red, green, blue and perhaps alpha.
#pragma once

#include <cstdint>
#include <cstring>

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

/// An image of bytes as libwb's programs hold it, in floats from 0 to 1.
inline Array as_samples(const Array& image) {
    const Array levels = image.spelled_out();
    Array samples{.type = ElementType::float32, .shape = image.shape};
    samples.bytes.resize(levels.bytes.size() * sizeof(float));
    for (std::size_t at = 0; at < levels.bytes.size(); ++at) {
        const float sample = static_cast<float>(levels.bytes[at]) / brightest;
        std::memcpy(&samples.bytes[at * sizeof sample], &sample, sizeof sample);
    }
    return samples;
}

}  // namespace kgrade
