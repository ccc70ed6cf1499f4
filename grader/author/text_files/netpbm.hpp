// Netpbm's images: PGM for grey and PPM for colour, each in its binary form and its plain one.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "values/array.hpp"

namespace kgrade {

struct NetpbmImage {
    Array samples;  ///< Height x width for PGM, and height x width x 3 for PPM.
    std::uint32_t white = 0;
};

/// Whether it starts as some Netpbm format does, after any byte-order mark.
bool is_netpbm(std::string_view bytes);

/// Throws an InputError that names the cause.
NetpbmImage parse_netpbm(std::string_view bytes);

/// Whether one of the two formats has room for an image of this shape.
bool fits_netpbm(const Shape& shape);
/// ".pgm" or ".ppm".
const char* netpbm_ending(const Shape& shape);
/// In the binary form, with 255 for white.
std::string netpbm_file(const Array& image);

}  // namespace kgrade
