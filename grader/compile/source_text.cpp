#include "compile/source_text.hpp"

#include <fmt/core.h>

#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

enum class Context { code, line_comment, block_comment, string, character };

/// How a literal's bytes beyond ASCII are read: as characters of two bytes, of which the second may look like a
/// backslash, or each by itself.
enum class LiteralBytes { paired, single };

/// Goes through one line, follows its comments and literals, and spells it in ASCII.
class LineSpeller {
public:
    LineSpeller(std::string_view line, Context context, LiteralBytes literal_bytes)
        : rest_(line), context_(context), literal_bytes_(literal_bytes) {
        while (!rest_.empty()) step();
    }

    [[nodiscard]] const std::string& spelling() const { return spelling_; }

    [[nodiscard]] bool leaves_literal_open() const { return in_literal() && !continued(); }

    [[nodiscard]] Context next_context() const {
        if (context_ == Context::block_comment || continued()) return context_;
        return Context::code;
    }

private:
    [[nodiscard]] bool in_literal() const { return context_ == Context::string || context_ == Context::character; }
    [[nodiscard]] bool continued() const { return spelling_.ends_with('\\'); }

    void step() {
        if (context_ == Context::code) {
            step_in_code();
        } else if (in_literal()) {
            step_in_literal();
        } else {
            step_in_comment();
        }
    }

    void step_in_code() {
        constexpr std::string_view western_no_break_space = "\xA0";
        constexpr std::string_view east_asian_wide_space = "\xA1\xA1";
        if (copy("//")) {
            context_ = Context::line_comment;
        } else if (copy("/*")) {
            context_ = Context::block_comment;
        } else if (copy("\"")) {
            context_ = Context::string;
        } else if (!follows_digit() && copy("'")) {
            context_ = Context::character;
        } else if (skip(western_no_break_space) || skip(east_asian_wide_space)) {
            spelling_ += ' ';
        } else if (is_ascii(rest_.front())) {
            spelling_ += take();
        } else {
            // It can only be part of a name.
            spelling_ += fmt::format("_x{:02x}", static_cast<unsigned char>(take()));
        }
    }

    void step_in_comment() {
        if (context_ == Context::block_comment && copy("*/")) {
            context_ = Context::code;
        } else if (is_ascii(rest_.front())) {
            spelling_ += take();
        } else {
            take();
            skip("\\");
            spelling_ += '_';
        }
    }

    void step_in_literal() {
        if (copy(context_ == Context::string ? "\"" : "'")) {
            context_ = Context::code;
        } else if (is_ascii(rest_.front())) {
            const bool escapes_next = rest_.size() > 1 && rest_[0] == '\\' && is_ascii(rest_[1]);
            spelling_ += take();
            if (escapes_next) spelling_ += take();
        } else {
            spell_as_escape();
            if (literal_bytes_ == LiteralBytes::paired && at_second_byte()) spell_as_escape();
        }
    }

    /// Only where it matters. A "\n" compiles either way, and is far more often a newline.
    [[nodiscard]] bool at_second_byte() const {
        if (rest_.empty() || rest_.starts_with("\\n")) return false;
        return rest_.front() == '\\' || !is_ascii(rest_.front());
    }

    /// As the apostrophe of 1'000 does.
    [[nodiscard]] bool follows_digit() const { return !spelling_.empty() && is_decimal_digit(spelling_.back()); }

    /// In octal, since a hexadecimal escape would swallow the letters after it.
    void spell_as_escape() { spelling_ += fmt::format("\\{:03o}", static_cast<unsigned char>(take())); }

    char take() {
        const char byte = rest_.front();
        rest_.remove_prefix(1);
        return byte;
    }

    bool skip(std::string_view bytes) { return skip_prefix(rest_, bytes); }

    bool copy(std::string_view bytes) {
        if (!skip(bytes)) return false;
        spelling_ += bytes;
        return true;
    }

    std::string_view rest_;
    Context context_;
    LiteralBytes literal_bytes_;
    std::string spelling_;
};

LineSpeller spell_line(std::string_view line, Context context) {
    if (!is_utf8(line)) {
        LineSpeller paired(line, context, LiteralBytes::paired);
        if (!paired.leaves_literal_open()) return paired;
    }
    return {line, context, LiteralBytes::single};
}

std::string converted_source(std::string_view bytes, const std::string& name, const Encoding& stated) {
    try {
        return TextFile(std::string(bytes), name, stated).text();
    } catch (const InputError&) {
        if (stated.stated()) throw;
        // A file that belies its own byte-order mark is its author's fault, which the compiler will report.
        return std::string(bytes);
    }
}

}  // namespace

std::string source_text(std::string_view bytes, const std::string& name, const Encoding& stated) {
    std::string text = converted_source(bytes, name, stated);
    // No source needs zeros, and without them the ASCII of UTF-16 that lacks its mark is ASCII.
    std::erase(text, '\0');
    return plain_spaces(plain_line_endings(text));
}

std::string compilable_source(std::string_view text) {
    if (is_utf8(text)) return std::string(text);
    std::vector<std::string> lines;
    Context context = Context::code;
    for (const std::string_view line : split(text, '\n')) {
        const LineSpeller speller = spell_line(line, context);
        lines.emplace_back(is_utf8(line) ? line : speller.spelling());
        context = speller.next_context();
    }
    return join(lines, "\n");
}

}  // namespace kgrade
