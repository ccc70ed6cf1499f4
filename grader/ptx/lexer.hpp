#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace kgrade::ptx {

/// `what()` is "kernel.ptx:LINE:COLUMN: problem", then that line and a caret.
struct SyntaxError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct Token {
    enum Kind : std::uint8_t { end, word, directive, number, string, symbol };

    Kind kind = end;
    std::string_view text;
    std::size_t line = 1;
};

/// What becomes of `/* */`, which only inline assembly has. A `//` comment is always skipped.
enum class BlockComments { skipped, read_as_code };

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

constexpr bool is_name_part(char c) {
    const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    return is_letter || is_digit(c) || c == '_' || c == '$';
}

/// Tokens with one of lookahead. Any bytes are accepted: a stray one is a symbol.
class Lexer {
public:
    explicit Lexer(std::string_view text, BlockComments block_comments = BlockComments::skipped);

    [[nodiscard]] const Token& peek() const { return next_; }
    [[nodiscard]] bool at(std::string_view text) const { return next_.text == text; }
    [[nodiscard]] bool at(Token::Kind kind) const { return next_.kind == kind; }

    Token take();
    /// Takes the next token, and those that follow with no space between.
    std::string_view take_unspaced();
    /// Takes the next token if it is `text`.
    bool accept(std::string_view text);
    void expect(std::string_view text);
    std::string_view expect(Token::Kind kind, std::string_view what);

    void skip_line(std::size_t line);
    /// Takes tokens up to and including `text`, or else all.
    void skip_past(std::string_view text);

    /// Throws an error that points at the next token.
    [[noreturn]] void fail(std::string_view problem) const;

private:
    [[nodiscard]] char byte(std::size_t ahead = 0) const;
    void pass_byte();
    void skip_space();
    void skip_block_comment();

    void scan();
    Token::Kind scan_token();
    void scan_number();
    void scan_name(Token::Kind kind);
    void scan_string();
    void scan_symbol();

    std::string_view text_;
    BlockComments block_comments_;
    std::size_t position_ = 0;
    std::size_t line_ = 1;
    std::size_t line_start_ = 0;
    Token next_;
};

}  // namespace kgrade::ptx
