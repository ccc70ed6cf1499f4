#include "system/encoding.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <optional>

#include "system/text.hpp"

namespace kgrade {
namespace {

using namespace std::string_view_literals;

bool is_utf8(std::string_view text) {
    while (!text.empty()) {
        const std::size_t bytes = first_code_point(text).bytes;
        if (bytes == 0) return false;
        text.remove_prefix(bytes);
    }
    return true;
}

std::optional<std::string> convert(std::string_view bytes, const char* encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (converter == reinterpret_cast<iconv_t>(-1)) return std::nullopt;
    std::string source(bytes);
    std::string text(bytes.size() * 4, '\0');
    char* from = source.data();
    char* to = text.data();
    std::size_t unread = source.size();
    std::size_t room = text.size();
    iconv(converter, &from, &unread, &to, &room);
    iconv_close(converter);
    if (unread != 0) return std::nullopt;
    text.resize(text.size() - room);
    return text;
}

const char* wide_encoding(std::string_view bytes) {
    if (bytes.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
    if (bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
    if (bytes.starts_with("\xFF\xFE")) return "UTF-16LE";
    if (bytes.starts_with("\xFE\xFF")) return "UTF-16BE";
    // With no BOM, mostly-ASCII UTF-16 shows as a zero in every second byte.
    std::size_t zeros[2] = {0, 0};
    for (std::size_t i = 0; i < bytes.size(); ++i) zeros[i % 2] += bytes[i] == '\0' ? 1 : 0;
    if (std::max(zeros[0], zeros[1]) * 4 <= bytes.size()) return nullptr;
    return zeros[1] > zeros[0] ? "UTF-16LE" : "UTF-16BE";
}

/// A legacy encoding cannot be told for sure. What matters is that a double-byte character's second byte, which may
/// be a backslash, is not taken for one; a lone 0xA0 between ASCII is Windows-1252's no-break space, not a lead byte.
std::string from_legacy(std::string_view bytes) {
    bool only_spaces = true;
    for (const char byte : bytes) only_spaces &= static_cast<unsigned char>(byte) < 0x80 || byte == '\xA0';
    if (!only_spaces) {
        for (const char* encoding : {"GB18030", "CP932", "CP1252"}) {
            if (auto text = convert(bytes, encoding)) return *text;
        }
    }
    std::string text;
    for (const unsigned char byte : bytes) {
        if (byte >= 0x80) text += static_cast<char>(0xC0 | byte >> 6);
        text += static_cast<char>(byte >= 0x80 ? 0x80 | (byte & 0x3F) : byte);
    }
    return text;
}

std::string to_utf8(std::string_view bytes) {
    if (const char* encoding = wide_encoding(bytes)) {
        if (auto text = convert(bytes, encoding)) return *text;
    }
    if (is_utf8(bytes)) return std::string(bytes);
    // Files put together from several sources mix encodings, so each line is judged by itself.
    std::string text;
    for (const std::string_view line : split(bytes, '\n')) {
        text += is_utf8(line) ? std::string(line) : from_legacy(line);
        text += '\n';
    }
    text.pop_back();
    return text;
}

}  // namespace

CodePoint first_code_point(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    if (lead < 0x80) return {lead, 1};
    const std::size_t bytes = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC2 || lead > 0xF4 || text.size() < bytes) return {};
    char32_t value = lead & (0xFFU >> (bytes + 1));
    for (std::size_t i = 1; i < bytes; ++i) {
        if ((text[i] & 0xC0) != 0x80) return {};
        value = value << 6 | (text[i] & 0x3F);
    }
    const char32_t least = bytes == 4 ? 0x10000 : bytes == 3 ? 0x800 : 0x80;
    if (value < least || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF)) return {};
    return {value, bytes};
}

std::string decode_text(std::string_view bytes) {
    if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
    std::string text = to_utf8(bytes);
    while (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
    while (text.ends_with('\x1A') || text.ends_with('\0')) text.pop_back();
    return replace_all(replace_all(replace_all(text, "\r\r\n", "\n"), "\r\n", "\n"), "\r", "\n");
}

std::string plain_spaces(std::string text) {
    for (const char* space : {"\u00A0", "\u2002", "\u2003", "\u2007", "\u2009", "\u202F", "\u3000"}) {
        text = replace_all(text, space, " ");
    }
    for (const char* invisible : {"\u200B", "\u2060", "\uFEFF"}) text = replace_all(text, invisible, "");
    return text;
}

std::string printable(std::string_view text) {
    std::string shown;
    while (!text.empty()) {
        const auto [value, bytes] = first_code_point(text);
        const bool control = (value < 0x20 && value != '\n' && value != '\t') || (value >= 0x7F && value < 0xA0);
        const bool steers = (value >= 0x2028 && value <= 0x202E) || (value >= 0x2066 && value <= 0x2069);
        if (bytes == 0) {
            shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
        } else if (control) {
            shown += fmt::format("\\x{:02x}", static_cast<unsigned>(value));
        } else if (steers || value == 0xFFFE || value == 0xFFFF) {
            shown += fmt::format("\\u{:04x}", static_cast<unsigned>(value));
        } else {
            shown += text.substr(0, bytes);
        }
        text.remove_prefix(std::max<std::size_t>(bytes, 1));
    }
    return shown;
}

}  // namespace kgrade
