#pragma once

#include <cstdint>
#include <cstdio>
#include <span>
#include <string>
#include <string_view>

#include "system/unicode.hpp"

namespace kgrade {

enum class Ink { plain, bold, dim, red, green, yellow };

constexpr std::size_t page_width = 100;

/// Text for a terminal. Whatever goes in comes out printable and within the page's width, so students' text can
/// neither steer the terminal nor pass for the report's own lines.
class Page {
public:
    explicit Page(bool colour) : colour_(colour) {}

    /// Adds to the current line. What does not fit is cut.
    Page& put(std::string_view text, Ink ink = Ink::plain);
    /// Likewise, but never cut: for a line that an editor reads.
    Page& whole(std::string_view text, Ink ink = Ink::plain);
    /// Adds two rows of pixels, each 0xRRGGBB, as one row of characters. For a page that has colour.
    Page& put_pixels(std::span<const std::uint32_t> upper, std::span<const std::uint32_t> lower);
    /// Adds spaces up to a column, or one if the line is past it.
    Page& tab(std::size_t column);
    Page& end_line();
    /// A line of its own.
    Page& line(std::string_view text, Ink ink = Ink::plain) { return put(text, ink).end_line(); }
    /// Wrapped at spaces.
    Page& paragraph(std::string_view text, std::size_t indent, Ink ink = Ink::plain);
    /// Line by line after a margin, not wrapped.
    Page& block(std::string_view text, std::string_view margin, Ink ink = Ink::plain);
    /// One empty line, however often it is asked for.
    Page& gap();

    [[nodiscard]] const std::string& text() const { return text_; }

private:
    bool colour_;
    std::string text_;
    std::size_t column_ = 0;
};

/// Only for a terminal, and not under NO_COLOR.
bool takes_colour(std::FILE* stream);
inline bool stdout_takes_colour() { return takes_colour(stdout); }

}  // namespace kgrade
