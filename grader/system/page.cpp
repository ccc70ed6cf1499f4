#include "system/page.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "system/environment.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr std::string_view ellipsis = "...";
constexpr const char* end_of_ink = "\x1b[0m";

const char* escape_code(Ink ink) {
    switch (ink) {
        case Ink::plain: break;
        case Ink::bold: return "\x1b[1m";
        case Ink::dim: return "\x1b[2m";
        case Ink::red: return "\x1b[1;31m";
        case Ink::green: return "\x1b[1;32m";
        case Ink::yellow: return "\x1b[1;33m";
    }
    return "";
}

std::string on_one_line(std::string_view text) {
    const std::string without_tabs = replace_all(printable(text), "\t", "    ");
    return replace_all(without_tabs, "\n", " ");
}

std::string cut_to_fit(std::string text, std::size_t columns) {
    if (display_width(text) <= columns) return text;
    if (columns < ellipsis.size()) return {};
    return std::string(fitting_start(text, columns - ellipsis.size())).append(ellipsis);
}

/// As many whole words as fit, or else as much of the first.
std::string_view fitting_words(std::string_view text, std::size_t columns) {
    const std::string_view start = fitting_start(text, columns);
    if (start.size() == text.size()) return start;
    const std::size_t last_space = text.rfind(' ', start.size());
    return start.substr(0, last_space);
}

}  // namespace

Page& Page::put(std::string_view text, Ink ink) {
    return whole(cut_to_fit(on_one_line(text), page_width - column_), ink);
}

Page& Page::whole(std::string_view text, Ink ink) {
    const std::string shown = on_one_line(text);
    column_ = std::min(column_ + display_width(shown), page_width);
    if (colour_ && ink != Ink::plain) {
        text_ += escape_code(ink) + shown + end_of_ink;
    } else {
        text_ += shown;
    }
    return *this;
}

Page& Page::put_pixels(std::span<const std::uint32_t> upper, std::span<const std::uint32_t> lower) {
    const auto parts_of = [](std::uint32_t pixel) {
        return fmt::format("{};{};{}", pixel >> 16 & 0xFF, pixel >> 8 & 0xFF, pixel & 0xFF);
    };
    for (std::size_t i = 0; i < upper.size() && column_ < page_width; ++i, ++column_) {
        text_ += fmt::format("\x1b[38;2;{};48;2;{}m\u2580", parts_of(upper[i]), parts_of(lower[i]));
    }
    text_ += end_of_ink;
    return *this;
}

Page& Page::tab(std::size_t column) {
    if (column <= column_) return put(" ");
    return put(std::string(column - column_, ' '));
}

Page& Page::end_line() {
    while (text_.ends_with(' ')) text_.pop_back();
    text_ += '\n';
    column_ = 0;
    return *this;
}

Page& Page::paragraph(std::string_view text, std::size_t indent, Ink ink) {
    const std::string all = on_one_line(text);
    std::string_view rest = trim(all);
    while (!rest.empty()) {
        const std::string_view words = fitting_words(rest, page_width - indent);
        put(std::string(indent, ' ')).line(words, ink);
        rest = trim(rest.substr(words.size()));
    }
    return *this;
}

Page& Page::block(std::string_view text, std::string_view margin, Ink ink) {
    while (text.ends_with('\n')) text.remove_suffix(1);
    for (const std::string_view part : split(text, '\n')) put(margin, Ink::dim).line(part, ink);
    return *this;
}

Page& Page::gap() {
    if (text_.empty() || text_.ends_with("\n\n")) return *this;
    return end_line();
}

bool takes_colour(std::FILE* stream) {
    if (isatty(fileno(stream)) == 0) return false;
    return environment_variable("NO_COLOR").empty() && environment_variable("TERM") != "dumb";
}

}  // namespace kgrade
