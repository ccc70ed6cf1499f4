#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace kgrade {

/// A text file as people really save it, as clean UTF-8 with the same line numbers: any BOM, UTF-16, GBK, Shift-JIS or
/// Windows-1252, and any line ending.
std::string decode_text(std::string_view bytes);

/// Turns the no-break and other odd spaces that come with pasted text into plain ones, and drops invisible ones.
std::string plain_spaces(std::string text);

/// Valid UTF-8 that cannot steer a terminal: stray bytes, control characters other than newline and tab, and direction
/// overrides become visible escapes.
std::string printable(std::string_view text);

/// The character that `text` starts with. `bytes` is 0 when it is not valid UTF-8.
struct CodePoint {
    char32_t value = 0;
    std::size_t bytes = 0;
};
CodePoint first_code_point(std::string_view text);

}  // namespace kgrade
