#include "system/encoding.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <optional>

#include "system/text.hpp"

namespace kgrade {
namespace {

using namespace std::string_view_literals;

std::optional<std::string> try_convert(std::string_view bytes, const char* encoding) {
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
            if (auto text = try_convert(bytes, encoding)) return *text;
        }
    }
    std::string text;
    for (const unsigned char byte : bytes) {
        if (byte >= 0x80) text += static_cast<char>(0xC0 | byte >> 6);
        text += static_cast<char>(byte >= 0x80 ? 0x80 | (byte & 0x3F) : byte);
    }
    return text;
}

std::string guessed_utf8(std::string_view bytes) {
    if (const char* encoding = wide_encoding(bytes)) {
        if (auto text = try_convert(bytes, encoding)) return *text;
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

std::string decode_text(std::string_view bytes) {
    if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
    std::string text = guessed_utf8(bytes);
    while (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
    while (text.ends_with('\x1A') || text.ends_with('\0')) text.pop_back();
    return replace_all(replace_all(replace_all(text, "\r\r\n", "\n"), "\r\n", "\n"), "\r", "\n");
}

}  // namespace kgrade
