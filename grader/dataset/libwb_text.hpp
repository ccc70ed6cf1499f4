// The text format of libwb, the library of Illinois' ECE408: a line with `rows` or `rows cols`, then the values.
#pragma once

#include <string>
#include <string_view>

#include "values/array.hpp"
#include "values/number_text.hpp"

namespace kgrade {

/// A vector or matrix that holds each value exactly, from decoded text whose lines end in '\n'. Where libwb makes up
/// the values that are missing or unreadable, this throws an InputError that gives the line. It throws nothing else.
Array parse_libwb(std::string_view text);
/// The same, noting in `digits` how the values are written.
Array parse_libwb(std::string_view text, WrittenDigits& digits);

/// `array` has one extent or two.
std::string libwb_text(const Array& array);

/// An array of any shape as one vector, which starts with `leading_extents`.
std::string libwb_vector_text(const Array& array, const Shape& leading_extents = {});

}  // namespace kgrade
