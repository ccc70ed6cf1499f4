// How a file's bytes become text. There is one conversion: from what a byte-order mark says, else from what the user
// has stated with --encoding. With neither, the file is taken for UTF-8, and bytes that are not pass through untouched.
// Nothing is guessed, since a wrong guess garbles names in silence.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "system/unicode.hpp"

namespace kgrade {

/// What the user says that files without a byte-order mark are in. By default, nothing.
class Encoding {
public:
    Encoding() = default;
    /// By any name that iconv has for it. Throws an InputError for one that it lacks.
    explicit Encoding(std::string name);

    [[nodiscard]] bool stated() const { return !name_.empty(); }
    [[nodiscard]] const std::string& name() const { return name_; }

private:
    std::string name_;
};

/// Bytes `start` up to `end` of a text.
struct TextSpan {
    std::size_t start = 0;
    std::size_t end = 0;
};

struct TextEdit {
    TextSpan span;
    std::string replacement;
};

/// A file as it was saved and as text, so that it can be given back with only parts of it changed.
class TextFile {
public:
    /// `name` is for messages. Throws an InputError if the bytes are not in the encoding that is marked or stated.
    TextFile(std::string bytes, std::string name, const Encoding& stated = {});
    static TextFile read(const std::filesystem::path& path, const Encoding& stated = {});

    [[nodiscard]] const std::string& name() const { return name_; }
    /// Without the byte-order mark, and with the line endings that it had.
    [[nodiscard]] const std::string& text() const { return text_; }

    /// What to tell a user who is shown this text, if it is not UTF-8: it names --encoding.
    [[nodiscard]] std::optional<std::string> notice() const;

    /// The file's bytes, with those spans of `text` replaced. The spans may not overlap. Throws an InputError if the
    /// file's encoding lacks a character of a replacement.
    [[nodiscard]] std::string bytes_with(std::vector<TextEdit> edits) const;

private:
    std::string bytes_;
    std::string name_;
    std::size_t mark_bytes_ = 0;
    Encoding encoding_;  ///< Not stated if the bytes are the text.
    std::string text_;
};

/// A TextFile's text, as `plain_line_endings` leaves it.
std::string decode_text(std::string_view bytes, std::string name, const Encoding& stated = {});
std::string read_text(const std::filesystem::path& path, const Encoding& stated = {});

/// The reverse conversion. Throws an InputError if the encoding lacks one of the characters.
std::string encode_text(std::string_view text, const Encoding& encoding);

/// Less the Ctrl-Z or zeros with which some programs end a file.
std::string_view without_end_marks(std::string_view text);

/// How many bytes of line ending `text` starts with: Unix's, Windows's, the old Mac's, or Windows's converted twice.
std::size_t line_ending_length(std::string_view text);

/// With '\n' for every line ending, so that the line numbers are those of the user's editor, and without end marks.
std::string plain_line_endings(std::string_view text);

/// The sentence for a file whose stray bytes are shown.
std::string not_utf8_notice(std::string_view name);

}  // namespace kgrade
