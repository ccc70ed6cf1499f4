#include "system/unicode.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "system/text.hpp"

namespace kgrade {
namespace {

const utf8proc_uint8_t* bytes_of(std::string_view text) {
    return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

/// A stray byte is passed over by itself.
std::size_t length_of(const CodePoint& letter) { return std::max<std::size_t>(letter.bytes, 1); }

bool is_control(char32_t letter) {
    return utf8proc_category(static_cast<utf8proc_int32_t>(letter)) == UTF8PROC_CATEGORY_CC;
}

bool is_plain_ascii(char letter) { return (letter >= ' ' && letter <= '~') || letter == '\n' || letter == '\t'; }

bool upsets_layout(char32_t letter) {
    const bool separator_or_override = letter >= 0x2028 && letter <= 0x202E;
    const bool direction_isolate = letter >= 0x2066 && letter <= 0x2069;
    const bool refused_by_xml = letter == 0xFFFE || letter == 0xFFFF;
    return separator_or_override || direction_isolate || refused_by_xml;
}

std::size_t width_of(const CodePoint& letter) {
    constexpr char32_t end_of_ascii = 0x80;
    if (letter.bytes == 0 || letter.value < end_of_ascii || is_control(letter.value)) return 1;
    return static_cast<std::size_t>(utf8proc_charwidth(static_cast<utf8proc_int32_t>(letter.value)));
}

std::string plain_spaces_in_line(std::string_view line) {
    std::string plain(line);
    if (std::all_of(line.begin(), line.end(), is_ascii) || !is_utf8(line)) return plain;
    for (const char* space : {"\u00A0", "\u2002", "\u2003", "\u2007", "\u2009", "\u202F", "\u3000"}) {
        plain = replace_all(plain, space, " ");
    }
    for (const char* invisible : {"\u200B", "\u2060", "\uFEFF"}) plain = replace_all(plain, invisible, "");
    return plain;
}

std::string mapped(std::string_view text, unsigned options) {
    const auto stable_options = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | options);
    utf8proc_uint8_t* result = nullptr;
    const utf8proc_ssize_t bytes = utf8proc_map(bytes_of(text), std::ssize(text), &result, stable_options);
    const std::unique_ptr<void, void (*)(void*)> owner(result, std::free);
    if (bytes < 0) return std::string(text);
    return {reinterpret_cast<const char*>(result), static_cast<std::size_t>(bytes)};
}

}  // namespace

CodePoint first_code_point(std::string_view text) {
    utf8proc_int32_t value = 0;
    const utf8proc_ssize_t bytes = utf8proc_iterate(bytes_of(text), std::ssize(text), &value);
    if (bytes <= 0) return {};
    return {static_cast<char32_t>(value), static_cast<std::size_t>(bytes)};
}

bool is_utf8(std::string_view text) {
    while (!text.empty()) {
        const std::size_t bytes = first_code_point(text).bytes;
        if (bytes == 0) return false;
        text.remove_prefix(bytes);
    }
    return true;
}

std::string normalised(std::string_view text) {
    if (std::all_of(text.begin(), text.end(), is_ascii)) return std::string(text);
    return mapped(text, UTF8PROC_COMPOSE);
}

std::string case_folded(std::string_view text) {
    return mapped(text, UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
}

std::string plain_spaces(std::string_view text) {
    std::string plain;
    for (const std::string_view line : split(text, '\n')) {
        plain += plain_spaces_in_line(line);
        plain += '\n';
    }
    plain.pop_back();
    return plain;
}

std::string printable(std::string_view text) {
    if (std::all_of(text.begin(), text.end(), is_plain_ascii)) return std::string(text);
    std::string shown;
    while (!text.empty()) {
        const CodePoint letter = first_code_point(text);
        const auto number = static_cast<unsigned>(letter.value);
        if (letter.bytes == 0) {
            shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
        } else if (is_control(letter.value) && letter.value != '\n' && letter.value != '\t') {
            shown += fmt::format("\\x{:02x}", number);
        } else if (upsets_layout(letter.value)) {
            shown += fmt::format("\\u{:04x}", number);
        } else {
            shown += text.substr(0, letter.bytes);
        }
        text.remove_prefix(length_of(letter));
    }
    return shown;
}

std::size_t display_width(std::string_view text) {
    std::size_t columns = 0;
    while (!text.empty()) {
        const CodePoint letter = first_code_point(text);
        columns += width_of(letter);
        text.remove_prefix(length_of(letter));
    }
    return columns;
}

std::string_view fitting_start(std::string_view text, std::size_t columns) {
    std::size_t bytes = 0;
    while (bytes < text.size()) {
        const CodePoint letter = first_code_point(text.substr(bytes));
        if (width_of(letter) > columns) break;
        columns -= width_of(letter);
        bytes += length_of(letter);
    }
    return text.substr(0, bytes);
}

}  // namespace kgrade
