#include "ptx/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace kgrade::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_name_part(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

}  // namespace

char Lexer::byte(std::size_t ahead) const { return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0'; }

void Lexer::skip_space() {
    bool in_comment = false;
    while (position_ < text_.size()) {
        const char c = byte();
        if (c == '\n') {
            ++line_;
            line_start_ = ++position_;
        } else if (in_comment ? c == '*' && byte(1) == '/' : c == '/' && byte(1) == '*') {
            in_comment = !in_comment;
            position_ += 2;
        } else if (in_comment || c == ' ' || c == '\t' || c == '\r') {
            ++position_;
        } else if (c == '/' && byte(1) == '/') {
            position_ = std::min(text_.find('\n', position_), text_.size());
        } else {
            return;
        }
    }
}

void Lexer::scan() {
    skip_space();
    const std::size_t start = position_;
    const char first = byte();
    Token::Kind kind = Token::symbol;
    if (position_ == text_.size()) {
        kind = Token::end;
    } else if (is_digit(first)) {
        kind = Token::number;
        bool fraction = false;
        for (char last = first; is_name_part(byte()) || byte() == '.' ||
                                (fraction && (last == 'e' || last == 'E') && (byte() == '-' || byte() == '+'));
             ++position_) {
            last = byte();
            fraction = fraction || last == '.';
        }
    } else if (is_name_part(first) || first == '%' || (first == '.' && is_name_part(byte(1)))) {
        // An opcode or `%tid.x` runs on through dots, but `.reg.b32` is two directives.
        kind = first == '.' ? Token::directive : Token::word;
        for (++position_;; ++position_) {
            if (byte() == ':' && byte(1) == ':') {
                ++position_;
            } else if (!is_name_part(byte()) && (byte() != '.' || kind != Token::word)) {
                break;
            }
        }
    } else if (first == '"') {
        kind = Token::string;
        for (++position_; position_ < text_.size() && byte() != '"' && byte() != '\n'; ++position_) {
            if (byte() == '\\' && (byte(1) == '"' || byte(1) == '\\')) ++position_;
        }
        if (byte() == '"') ++position_;
    } else {
        position_ += (first == '<' || first == '>') && byte(1) == first ? 2 : 1;
    }
    next_ = {kind, text_.substr(start, position_ - start), line_};
}

Token Lexer::take() {
    const Token token = next_;
    scan();
    return token;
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
    if (next_.kind != kind) fail(fmt::format("expected {}", what));
    return take().text;
}

void Lexer::skip_line(std::size_t line) {
    while (next_.kind != Token::end && next_.line == line) scan();
}

void Lexer::fail(std::string_view problem) const {
    constexpr std::size_t context = 60;
    const std::size_t column = position_ - next_.text.size() - line_start_;
    const std::size_t hidden = column > context ? column - context : 0;
    const std::string_view rest = text_.substr(line_start_ + hidden, context + 30);
    std::string shown(rest.substr(0, rest.find('\n')));
    std::replace_if(
        shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, ' ');
    throw SyntaxError(fmt::format("kernel.ptx:{}:{}: {}\n{}\n{}^", next_.line, column + 1, problem, shown,
                                  std::string(column - hidden, ' ')));
}

}  // namespace kgrade::ptx
