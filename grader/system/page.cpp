#include "system/page.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "system/encoding.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

std::size_t width_of(char32_t letter) {
    const auto in = [&](char32_t first, char32_t last) { return letter >= first && letter <= last; };
    if (in(0x300, 0x36F)) return 0;
    return in(0x1100, 0x115F) || in(0x2E80, 0xD7A3) || in(0xF900, 0xFAFF) || in(0xFE30, 0xFF60) || letter >= 0x1F300
               ? 2
               : 1;
}

/// The longest start of valid UTF-8 `text` that fits.
std::string_view fitting(std::string_view text, std::size_t columns) {
    std::size_t bytes = 0;
    while (bytes < text.size()) {
        const CodePoint next = first_code_point(text.substr(bytes));
        if (width_of(next.value) > columns) break;
        columns -= width_of(next.value);
        bytes += next.bytes;
    }
    return text.substr(0, bytes);
}

std::string on_one_line(std::string_view text) {
    return replace_all(replace_all(printable(text), "\t", "    "), "\n", " ");
}

}  // namespace

std::size_t display_width(std::string_view text) {
    std::size_t columns = 0;
    while (!text.empty()) {
        const CodePoint next = first_code_point(text);
        columns += width_of(next.value);
        text.remove_prefix(std::max<std::size_t>(next.bytes, 1));
    }
    return columns;
}

Page& Page::put(std::string_view text, Ink ink) {
    static constexpr std::array codes{"", "\x1b[1m", "\x1b[2m", "\x1b[1;31m", "\x1b[1;32m", "\x1b[1;33m"};
    std::string shown = on_one_line(text);
    const std::size_t room = page_width - column_;
    if (display_width(shown) > room) shown = room < 3 ? "" : std::string(fitting(shown, room - 3)) + "...";
    column_ += display_width(shown);
    text_ += colour_ && ink != Ink::plain ? codes.at(static_cast<std::size_t>(ink)) + shown + "\x1b[0m" : shown;
    return *this;
}

Page& Page::tab(std::size_t column) { return put(std::string(column > column_ ? column - column_ : 1, ' ')); }

Page& Page::end_line() {
    while (text_.ends_with(' ')) text_.pop_back();
    text_ += '\n';
    column_ = 0;
    return *this;
}

Page& Page::paragraph(std::string_view text, std::size_t indent, Ink ink) {
    const std::string all = on_one_line(text);
    for (std::string_view rest = trim(all); !rest.empty();) {
        std::string_view part = fitting(rest, page_width - indent);
        const std::size_t space = rest.substr(0, part.size() + 1).rfind(' ');
        if (part.size() < rest.size() && space != std::string_view::npos) part = part.substr(0, space);
        put(std::string(indent, ' ')).line(part, ink);
        rest = trim(rest.substr(part.size()));
    }
    return *this;
}

Page& Page::block(std::string_view text, std::string_view margin, Ink ink) {
    while (text.ends_with('\n')) text.remove_suffix(1);
    for (const std::string_view part : split(text, '\n')) put(margin, Ink::dim).line(part, ink);
    return *this;
}

Page& Page::gap() { return text_.empty() || text_.ends_with("\n\n") ? *this : end_line(); }

bool stdout_takes_colour() {
    const char* refusal = std::getenv("NO_COLOR");
    const char* terminal = std::getenv("TERM");
    return isatty(STDOUT_FILENO) != 0 && (refusal == nullptr || *refusal == '\0') &&
           (terminal == nullptr || std::string_view(terminal) != "dumb");
}

}  // namespace kgrade
