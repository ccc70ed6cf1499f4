#include "system/encoding.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>

#include "system/error.hpp"
#include "system/files.hpp"

namespace kgrade {
namespace {

using namespace std::string_view_literals;

constexpr const char* utf8 = "UTF-8";

struct ByteOrderMark {
    std::string_view bytes;
    const char* encoding;  ///< Null where there is nothing to convert.
};

/// UTF-32LE's begins with UTF-16LE's, and so comes before it.
constexpr ByteOrderMark byte_order_marks[] = {
    {"\xEF\xBB\xBF"sv, nullptr}, {"\xFF\xFE\0\0"sv, "UTF-32LE"}, {"\0\0\xFE\xFF"sv, "UTF-32BE"},
    {"\xFF\xFE"sv, "UTF-16LE"},  {"\xFE\xFF"sv, "UTF-16BE"},
};

const ByteOrderMark* find_mark(std::string_view bytes) {
    for (const ByteOrderMark& mark : byte_order_marks) {
        if (bytes.starts_with(mark.bytes)) return &mark;
    }
    return nullptr;
}

class Converter {
public:
    Converter(const std::string& from, const std::string& to) : handle_(iconv_open(to.c_str(), from.c_str())) {
        if (handle_ != reinterpret_cast<iconv_t>(-1)) return;
        throw InputError(
            fmt::format("unknown encoding '{}'; the usual ones are windows-1252, gbk, big5, cp932, euc-kr "
                        "and utf-16le, and `iconv --list` has all",
                        from));
    }
    Converter(const Converter&) = delete;
    Converter& operator=(const Converter&) = delete;
    ~Converter() { iconv_close(handle_); }

    /// Converts from the front of `input` until `room` bytes have come out, or up to what cannot be converted.
    std::string take(std::string_view& input, std::size_t room) {
        std::string output(room, '\0');
        char* from = const_cast<char*>(input.data());
        char* to = output.data();
        std::size_t unread = input.size();
        iconv(handle_, &from, &unread, &to, &room);
        input.remove_prefix(input.size() - unread);
        // Some encodings hold a letter back, in case an accent follows.
        if (input.empty()) iconv(handle_, nullptr, nullptr, &to, &room);
        output.resize(output.size() - room);
        return output;
    }

    /// What is left in `input` afterwards starts with what cannot be converted.
    std::string take_all(std::string_view& input) {
        constexpr std::size_t most_growth = 4;
        constexpr std::size_t room_for_marks = 16;
        return take(input, most_growth * input.size() + room_for_marks);
    }

private:
    iconv_t handle_;
};

std::size_t last_line_number(std::string_view text) {
    const std::string plain = plain_line_endings(text);
    return 1 + std::count(plain.begin(), plain.end(), '\n');
}

/// For the middle of a file: without the mark with which iconv starts a text in "UTF-16".
std::string encode_part(const std::string& text, const Encoding& encoding) {
    const std::size_t opening = encode_text(" ", encoding).size();
    return encode_text(" " + text, encoding).substr(opening);
}

}  // namespace

Encoding::Encoding(std::string name) : name_(std::move(name)) {
    if (stated()) const Converter must_exist(name_, utf8);
}

TextFile::TextFile(std::string bytes, std::string name, const Encoding& stated)
    : bytes_(std::move(bytes)), name_(std::move(name)), encoding_(stated) {
    const ByteOrderMark* mark = find_mark(bytes_);
    if (mark != nullptr) {
        mark_bytes_ = mark->bytes.size();
        encoding_ = mark->encoding == nullptr ? Encoding() : Encoding(mark->encoding);
    }
    std::string_view unread = std::string_view(bytes_).substr(mark_bytes_);
    if (!encoding_.stated()) {
        text_ = unread;
        return;
    }
    text_ = Converter(encoding_.name(), utf8).take_all(unread);
    if (unread.empty()) return;
    const char* source = mark != nullptr ? "its byte-order mark says; save it again" : "--encoding says";
    throw InputError(fmt::format("{}:{}: the file is not in {} here, as {}", name_, last_line_number(text_),
                                 encoding_.name(), source));
}

TextFile TextFile::read(const fs::path& path, const Encoding& stated) {
    return {read_file(path), path.string(), stated};
}

std::optional<std::string> TextFile::notice() const {
    // Zeros are what UTF-16 without its mark looks like.
    const bool has_zeros = without_end_marks(text_).find('\0') != std::string_view::npos;
    if (is_utf8(text_) && !has_zeros) return std::nullopt;
    return not_utf8_notice(name_);
}

std::string TextFile::bytes_with(std::vector<TextEdit> edits) const {
    std::stable_sort(edits.begin(), edits.end(),
                     [](const TextEdit& left, const TextEdit& right) { return left.span.start < right.span.start; });
    // What stays is copied, not converted back: some encodings have two codes for one character.
    std::string_view unread = std::string_view(bytes_).substr(mark_bytes_);
    std::optional<Converter> converter;
    if (encoding_.stated()) converter.emplace(encoding_.name(), utf8);
    std::size_t position = 0;
    const auto bytes_up_to = [&](std::size_t end) {
        const std::string_view before = unread;
        if (converter) {
            converter->take(unread, end - position);
        } else {
            unread.remove_prefix(end - position);
        }
        position = end;
        return before.substr(0, before.size() - unread.size());
    };

    std::string result = bytes_.substr(0, mark_bytes_);
    for (const TextEdit& edit : edits) {
        if (edit.span.start < position || edit.span.end < edit.span.start || edit.span.end > text_.size()) {
            throw std::logic_error("edits of " + name_ + " overlap or lie outside it");
        }
        result += bytes_up_to(edit.span.start);
        bytes_up_to(edit.span.end);
        result += encode_part(edit.replacement, encoding_);
    }
    return result.append(unread);
}

std::string decode_text(std::string_view bytes, std::string name, const Encoding& stated) {
    return plain_line_endings(TextFile(std::string(bytes), std::move(name), stated).text());
}

std::string read_text(const fs::path& path, const Encoding& stated) {
    return plain_line_endings(TextFile::read(path, stated).text());
}

std::string encode_text(std::string_view text, const Encoding& encoding) {
    if (!encoding.stated()) return std::string(text);
    std::string bytes = Converter(utf8, encoding.name()).take_all(text);
    if (text.empty()) return bytes;
    const std::string_view letter = text.substr(0, std::max<std::size_t>(first_code_point(text).bytes, 1));
    throw InputError(fmt::format("the encoding {} has no '{}'", encoding.name(), printable(letter)));
}

std::string_view without_end_marks(std::string_view text) {
    while (text.ends_with('\x1A') || text.ends_with('\0')) text.remove_suffix(1);
    return text;
}

std::size_t line_ending_length(std::string_view text) {
    for (const std::string_view ending : {"\n"sv, "\r\n"sv, "\r\r\n"sv, "\r"sv}) {
        if (text.starts_with(ending)) return ending.size();
    }
    return 0;
}

std::string plain_line_endings(std::string_view text) {
    text = without_end_marks(text);
    std::string plain;
    plain.reserve(text.size());
    while (true) {
        const std::size_t end = text.find('\r');
        plain += text.substr(0, end);
        if (end == std::string_view::npos) return plain;
        plain += '\n';
        text.remove_prefix(end + line_ending_length(text.substr(end)));
    }
}

std::string not_utf8_notice(std::string_view name) {
    return fmt::format("{} is not UTF-8, so some of its bytes are shown as \\xNN. --encoding names its encoding.",
                       name);
}

}  // namespace kgrade
