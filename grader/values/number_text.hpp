// Single values in the text formats.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "values/array.hpp"

namespace kgrade {

/// The most digits that any number in a text was written with. Zeros at a number's end count.
struct WrittenDigits {
    int decimals = 0;
    int significant = 0;

    /// `number` has been read as one, and has a point for its decimal mark.
    void note(std::string_view number);
};

/// As `parse_real`, but a whole number that fits 64 bits is read exactly.
std::optional<Number> parse_number(std::string_view text);

/// The fewest digits that read back as the same value of the type.
std::string number_text(Number value, ElementType type);

/// For a message: a whole number in full, and any other to `digits` significant ones. Nine tell all floats apart.
std::string shown_number(Number value, int digits = 9);

/// Two values for a message, with as many digits as it takes to tell them apart.
std::pair<std::string, std::string> shown_apart(Number first, Number second);

/// Lines of `per_line` values each.
std::string lines_of_numbers(const Array& array, std::uint64_t per_line, char separator);

}  // namespace kgrade
