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

/// Tokens with one of lookahead. Any bytes are accepted: a stray one is a symbol.
class Lexer {
public:
    explicit Lexer(std::string_view text) : text_(text) { scan(); }

    [[nodiscard]] const Token& peek() const { return next_; }
    [[nodiscard]] bool at(std::string_view text) const { return next_.text == text; }
    Token take();
    bool accept(std::string_view text);
    void expect(std::string_view text);
    std::string_view expect(Token::Kind kind, std::string_view what);
    void skip_line(std::size_t line);
    /// Throws an error that points at the next token.
    [[noreturn]] void fail(std::string_view problem) const;

private:
    void skip_space();
    void scan();
    [[nodiscard]] char byte(std::size_t ahead = 0) const;

    std::string_view text_;
    std::size_t position_ = 0;
    std::size_t line_ = 1;
    std::size_t line_start_ = 0;
    Token next_;
};

}  // namespace kgrade::ptx
