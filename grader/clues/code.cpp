#include "clues/code.hpp"

#include <algorithm>

#include "compile/live_code.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"

namespace kgrade::clues {
namespace {

constexpr std::size_t deepest_nesting = 40;

std::size_t length_of_literal(std::string_view text) {
    std::size_t at = 1;
    while (at < text.size() && text[at] != text.front()) at += text[at] == '\\' ? 2 : 1;
    return std::min(at + 1, text.size());
}

bool starts_number(std::string_view text) {
    skip_prefix(text, ".");
    return !text.empty() && is_decimal_digit(text.front());
}

std::size_t length_of_number(std::string_view text) {
    std::size_t at = 1;
    for (; at < text.size(); ++at) {
        const char letter = text[at];
        const bool signs_exponent = (letter == '-' || letter == '+') && contains("eEpP", text.substr(at - 1, 1));
        if (!is_identifier_letter(letter) && letter != '.' && letter != '\'' && !signs_exponent) break;
    }
    return at;
}

std::size_t length_of_name(std::string_view text) {
    const std::size_t length = leading_word(text).size();
    std::string_view rest = text.substr(length);
    if (!skip_prefix(rest, ".")) return length;
    const std::string_view member = leading_word(rest);
    return member == "x" || member == "y" || member == "z" ? length + 2 : length;
}

std::size_t length_of_token(std::string_view text) {
    if (text.front() == '"' || text.front() == '\'') return length_of_literal(text);
    if (starts_number(text)) return length_of_number(text);
    if (is_identifier_letter(text.front())) return length_of_name(text);
    for (const std::string_view mark :
         {"<<<", ">>>", "<<=", ">>=", "<=>", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
          "++",  "--",  "+=",  "-=",  "*=",  "/=", "%=", "&=", "|=", "^=", "->", "::"}) {
        if (text.starts_with(mark)) return mark.size();
    }
    const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
    return std::find_if(text.begin() + 1, text.end(), starts_character) - text.begin();
}

bool ends_operand(const Token& token) {
    return token.is_name() || token.is_number() || token.is_any({")", "]", "}", "++", "--"}) || token.text[0] == '"';
}

bool is_cast(Code type) {
    const auto is_part = [](const Token& token) { return token.is_name() || token.is("*"); };
    if (type.empty() || !std::ranges::all_of(type, is_part)) return false;
    return type.back().is_any({"*", "int", "unsigned", "long", "size_t", "int64_t", "uint64_t", "uint32_t"});
}

/// Higher for an operator that binds more tightly, and 0 for any other token.
int binding_of(const Token& token) {
    int binding = 0;
    for (const Words level : {Words{"?"}, Words{"||"}, Words{"&&"}, Words{"==", "!="}, Words{"<", "<=", ">", ">="},
                              Words{"<<", ">>"}, Words{"+", "-"}, Words{"*", "/", "%"}}) {
        ++binding;
        if (token.is_any(level)) return binding;
    }
    return 0;
}

/// Of the `<float>` in `limits<float>::max()` or `static_cast<float>(x)`, which looks like two comparisons. 0 if `code`
/// does not start so.
std::size_t length_of_template_arguments(Code code) {
    if (!code.front().is("<")) return 0;
    const std::size_t end = find_outside_brackets(code, {">", ">>", "?", "&&", "||"});
    return end < code.size() && code[end].is_any({">", ">>"}) ? end + 1 : 0;
}

}  // namespace

bool Token::is_any(Words words) const { return std::ranges::find(words, text) != words.end(); }
bool Token::is_name() const { return is_identifier_letter(text.front()) && !is_number(); }
bool Token::is_number() const { return starts_number(text); }

void add_tokens(std::vector<Token>& tokens, std::string_view text, const std::string& file, int line) {
    constexpr std::string_view blanks = " \t\r\f\v";
    const auto indent = static_cast<int>(std::min(text.find_first_not_of(blanks), text.size()));
    for (bool is_first = true;; is_first = false) {
        const std::size_t start = text.find_first_not_of(blanks);
        if (start == std::string_view::npos) return;
        text.remove_prefix(start);
        const std::size_t length = length_of_token(text);
        tokens.push_back({text.substr(0, length), &file, line, indent, is_first || start > 0});
        text.remove_prefix(length);
    }
}

bool pair_brackets(std::vector<Token>& tokens) {
    constexpr std::string_view openers = "([{";
    constexpr std::string_view closers = ")]}";
    std::vector<std::size_t> open;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const std::string_view text = tokens[at].text;
        if (contains(openers, text)) open.push_back(at);
        if (open.size() > deepest_nesting) return false;
        if (!contains(closers, text)) continue;
        if (open.empty() || openers.find(tokens[open.back()].text) != closers.find(text)) return false;
        tokens[open.back()].length = at + 1 - open.back();
        open.pop_back();
    }
    return open.empty();
}

std::string text_of(Code code) {
    constexpr std::size_t most_columns = 70;
    std::string text;
    for (const Token& token : code) text.append(token.is_spaced && !text.empty() ? " " : "").append(token.text);
    if (!is_utf8(text)) text = printable(text);
    return text.size() <= most_columns ? text : std::string(fitting_start(text, most_columns)) + "...";
}

bool same_code(Code left, Code right) { return std::ranges::equal(left, right, {}, &Token::text, &Token::text); }

bool has_any(Code code, Words words) {
    return std::ranges::any_of(code, [&](const Token& token) { return token.is_any(words); });
}

bool holds(Code code, const Token& token) {
    return !code.empty() && code.front().file == token.file && &code.front() <= &token && &token <= &code.back();
}

bool is_plain_name(Code code) { return code.size() == 1 && code.front().is_name(); }

Code inside(const Token& opening) { return opening.length < 2 ? Code{} : Code{&opening + 1, opening.length - 2}; }

Code bare(Code code) {
    for (std::size_t layer = 0; layer < deepest_nesting && code.size() > 2; ++layer) {
        if (!code.front().is("(") || code.front().length > code.size()) break;
        const Code rest = code.subspan(code.front().length);
        if (rest.empty()) {
            code = inside(code.front());
        } else if (is_cast(inside(code.front())) && split_at(rest, {"*", "/", "%"}).size() == 1 && is_product(rest)) {
            code = rest;
        } else {
            break;
        }
    }
    return code;
}

std::size_t find_outside_brackets(Code code, Words words) {
    std::size_t at = 0;
    while (at < code.size() && !code[at].is_any(words)) at += code[at].length;
    return std::min(at, code.size());
}

std::vector<Code> split_at(Code code, Words operators) {
    std::vector<Code> pieces;
    std::size_t start = 0;
    for (std::size_t at = 0; at < code.size(); at += code[at].length) {
        if (!code[at].is_any(operators)) continue;
        if (!code[at].is_any({",", ";"}) && (at == start || !ends_operand(code[at - 1]))) continue;
        pieces.push_back(code.subspan(start, at - start));
        start = at + 1;
    }
    if (!code.empty()) pieces.push_back(code.subspan(start));
    return pieces;
}

bool counts_bytes(Code code) { return has_any(code, {"sizeof"}) && !has_any(code, {"/"}); }

bool is_product(Code code) {
    return split_at(code, {"+", "-", "<<", ">>", "<", ">", "<=", ">=", "==", "!=", "|", "^", "&&", "||", "?", ","})
               .size() == 1;
}

bool is_torn(const Token& before, Code piece, const Token& after) {
    for (std::size_t at = piece.empty() ? 0 : piece.front().length; at + 1 < piece.size(); at += piece[at].length) {
        if (const std::size_t length = length_of_template_arguments(piece.subspan(at)); length > 0) {
            at += length - 1;
            continue;
        }
        const int binding = binding_of(piece[at]);
        if (binding == 0 || !ends_operand(piece[at - 1])) continue;
        // It is all one whether a product is shifted, or its last factor.
        const bool is_taken_early = binding_of(before) > binding && !(before.is("*") && piece[at].is("<<"));
        if (is_taken_early || binding_of(after) > binding) return true;
        if (binding_of(before) == binding && before.is_any({"-", "/", "%"})) return true;
    }
    return false;
}

}  // namespace kgrade::clues
