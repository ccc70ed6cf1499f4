#include "ptx/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace kgrade::ptx {

Lexer::Lexer(std::string_view text, BlockComments block_comments) : text_(text), block_comments_(block_comments) {
    scan();
}

Token Lexer::take() {
    const Token token = next_;
    scan();
    return token;
}

std::string_view Lexer::take_unspaced() {
    const char* start = next_.text.data();
    const char* end = start;
    while (!at(Token::end) && next_.text.data() == end) end += take().text.size();
    return {start, end};
}

bool Lexer::accept(std::string_view text) {
    if (!at(text)) return false;
    scan();
    return true;
}

void Lexer::expect(std::string_view text) {
    if (!accept(text)) fail(fmt::format("expected '{}'", text));
}

std::string_view Lexer::expect(Token::Kind kind, std::string_view what) {
    if (!at(kind)) fail(fmt::format("expected {}", what));
    return take().text;
}

void Lexer::skip_line(std::size_t line) {
    while (!at(Token::end) && next_.line == line) scan();
}

void Lexer::skip_past(std::string_view text) {
    while (!at(Token::end) && !accept(text)) scan();
}

void Lexer::fail(std::string_view problem) const {
    constexpr std::size_t most_shown_before = 60;
    constexpr std::size_t most_shown = 90;
    const std::size_t column = position_ - next_.text.size() - line_start_;
    const std::size_t shown_before = std::min(column, most_shown_before);

    const std::string_view rest = text_.substr(line_start_ + column - shown_before, most_shown);
    std::string shown(rest.substr(0, rest.find('\n')));
    for (char& c : shown) {
        const bool is_printable = c >= ' ' && c <= '~';
        if (!is_printable) c = ' ';
    }
    const std::string indent(shown_before, ' ');
    throw SyntaxError(fmt::format("kernel.ptx:{}:{}: {}\n{}\n{}^", next_.line, column + 1, problem, shown, indent));
}

/// Zero past the end.
char Lexer::byte(std::size_t ahead) const {
    if (position_ + ahead >= text_.size()) return '\0';
    return text_[position_ + ahead];
}

/// Moves on by one byte, which may end a line.
void Lexer::pass_byte() {
    const bool ends_line = byte() == '\n';
    ++position_;
    if (ends_line) {
        ++line_;
        line_start_ = position_;
    }
}

void Lexer::skip_space() {
    while (true) {
        const char c = byte();
        if (c == ' ' || c == '\t' || c == '\r' || c == '\n') {
            pass_byte();
        } else if (c == '/' && byte(1) == '/') {
            position_ = std::min(text_.find('\n', position_), text_.size());
        } else if (c == '/' && byte(1) == '*' && block_comments_ == BlockComments::skipped) {
            skip_block_comment();
        } else {
            return;
        }
    }
}

void Lexer::skip_block_comment() {
    position_ += 2;
    while (position_ < text_.size()) {
        if (byte() == '*' && byte(1) == '/') {
            position_ += 2;
            return;
        }
        pass_byte();
    }
}

void Lexer::scan() {
    skip_space();
    const std::size_t start = position_;
    next_.kind = scan_token();
    next_.text = text_.substr(start, position_ - start);
    next_.line = line_;
}

Token::Kind Lexer::scan_token() {
    if (position_ == text_.size()) return Token::end;
    const char first = byte();
    if (is_digit(first)) {
        scan_number();
        return Token::number;
    }
    if (is_name_part(first) || first == '%') {
        scan_name(Token::word);
        return Token::word;
    }
    if (first == '.' && is_name_part(byte(1))) {
        scan_name(Token::directive);
        return Token::directive;
    }
    if (first == '"') {
        scan_string();
        return Token::string;
    }
    scan_symbol();
    return Token::symbol;
}

void Lexer::scan_number() {
    bool has_point = false;
    char previous = '\0';
    while (true) {
        const char c = byte();
        const bool starts_exponent = has_point && (previous == 'e' || previous == 'E');
        const bool is_exponent_sign = starts_exponent && (c == '-' || c == '+');
        if (!is_name_part(c) && c != '.' && !is_exponent_sign) return;
        if (c == '.') has_point = true;
        previous = c;
        ++position_;
    }
}

/// A word, such as an opcode or `%tid.x`, runs on through dots, but `.reg.b32` is two directives.
void Lexer::scan_name(Token::Kind kind) {
    ++position_;
    while (true) {
        const char c = byte();
        if (is_name_part(c) || (c == '.' && kind == Token::word)) {
            ++position_;
        } else if (c == ':' && byte(1) == ':') {
            position_ += 2;
        } else {
            return;
        }
    }
}

/// One that is not closed ends with its line.
void Lexer::scan_string() {
    ++position_;
    while (position_ < text_.size() && byte() != '"' && byte() != '\n') {
        const bool is_escape = byte() == '\\' && (byte(1) == '"' || byte(1) == '\\');
        if (is_escape) ++position_;
        ++position_;
    }
    if (byte() == '"') ++position_;
}

void Lexer::scan_symbol() {
    const bool is_shift = (byte() == '<' || byte() == '>') && byte(1) == byte();
    if (is_shift) ++position_;
    ++position_;
}

}  // namespace kgrade::ptx
