#include "ptx/operands.hpp"

#include <bit>
#include <charconv>
#include <cstdlib>
#include <optional>

namespace kgrade::ptx {
namespace {

constexpr std::uint64_t warp_size_constant = 32;

struct Notation {
    Operand::Kind kind;
    int base;
};

/// Of a number that starts with 0x, 0b, 0f or 0d. The last two give a float's and a double's bits.
std::optional<Notation> prefixed_notation(std::string_view number) {
    if (number.size() <= 2 || number[0] != '0') return std::nullopt;
    switch (number[1]) {
        case 'x':
        case 'X': return Notation{Operand::integer, 16};
        case 'b':
        case 'B': return Notation{Operand::integer, 2};
        case 'f':
        case 'F': return Notation{Operand::single, 16};
        case 'd':
        case 'D': return Notation{Operand::real, 16};
        default: return std::nullopt;
    }
}

Operand parse_decimal_fraction(Lexer& lexer) {
    const std::string text(lexer.take().text);
    const double value = std::strtod(text.c_str(), nullptr);
    return {.kind = Operand::real, .value = std::bit_cast<std::uint64_t>(value)};
}

Operand parse_literal(Lexer& lexer) {
    if (!lexer.at(Token::number)) lexer.fail("expected a number");
    std::string_view digits = lexer.peek().text;
    Notation notation{Operand::integer, 10};
    if (const std::optional<Notation> prefixed = prefixed_notation(digits)) {
        notation = *prefixed;
        digits.remove_prefix(2);
    } else if (digits.find_first_of(".eE") != std::string_view::npos) {
        return parse_decimal_fraction(lexer);
    } else if (digits.starts_with('0')) {
        notation.base = 8;
    }
    if (digits.ends_with('U')) digits.remove_suffix(1);

    Operand number{.kind = notation.kind};
    const char* end = digits.data() + digits.size();
    const std::from_chars_result result = std::from_chars(digits.data(), end, number.value, notation.base);
    if (result.ec != std::errc() || result.ptr != end) lexer.fail("malformed number");
    lexer.take();
    return number;
}

Operand negative_of(Operand number) {
    constexpr std::uint64_t float_sign = std::uint64_t{1} << 31;
    constexpr std::uint64_t double_sign = std::uint64_t{1} << 63;
    if (number.kind == Operand::single) {
        number.value ^= float_sign;
    } else if (number.kind == Operand::real) {
        number.value ^= double_sign;
    } else {
        number.value = 0 - number.value;
    }
    return number;
}

Operand parse_list(Lexer& lexer, std::string_view closer, int depth) {
    Operand list{.kind = Operand::list};
    if (lexer.accept(closer)) return list;
    do {
        list.items.push_back(parse_operand(lexer, depth + 1));
    } while (lexer.accept(","));
    lexer.expect(closer);
    return list;
}

/// Round brackets hold a call's arguments, or a part of an expression.
Operand parse_parenthesised(Lexer& lexer, int depth) {
    Operand list = parse_list(lexer, ")", depth);
    const bool is_expression = list.items.size() == 1 && list.items[0].kind == Operand::integer;
    if (is_expression) return list.items[0];
    return list;
}

Operand parse_address(Lexer& lexer, int depth) {
    Operand address = parse_operand(lexer, depth + 1);
    lexer.expect("]");
    address.bracketed = true;
    return address;
}

Operand parse_name(Lexer& lexer) {
    std::string_view name = lexer.expect(Token::word, "an operand");
    if (name == "WARP_SZ") return {.value = warp_size_constant};
    if (name == "generic" && lexer.accept("(")) {
        name = lexer.expect(Token::word, "a variable");
        lexer.expect(")");
    }
    return {.kind = Operand::name, .text = std::string(name)};
}

Operand parse_term(Lexer& lexer, int depth) {
    if (depth > nesting_limit) lexer.fail("nested too deeply");
    if (lexer.at(Token::number)) return parse_literal(lexer);
    if (lexer.accept("-")) return negative_of(parse_literal(lexer));
    if (lexer.accept("{")) return parse_list(lexer, "}", depth);
    if (lexer.accept("(")) return parse_parenthesised(lexer, depth);
    if (lexer.accept("[")) return parse_address(lexer, depth);
    if (lexer.accept("!")) {
        Operand term = parse_term(lexer, depth + 1);
        term.negated = !term.negated;
        return term;
    }
    return parse_name(lexer);
}

/// From the loosest to the tightest.
enum class Precedence { none, shift, sum, product };

Precedence precedence_of(std::string_view symbol) {
    if (symbol == "*") return Precedence::product;
    if (symbol == "+" || symbol == "-") return Precedence::sum;
    if (symbol == "<<" || symbol == ">>") return Precedence::shift;
    return Precedence::none;
}

std::uint64_t calculate(std::uint64_t left, std::string_view symbol, std::uint64_t right) {
    constexpr std::uint64_t word_bits = 64;
    if (symbol == "*") return left * right;
    if (symbol == "+") return left + right;
    if (symbol == "-") return left - right;
    if (symbol == "<<") return left << (right % word_bits);
    return left >> (right % word_bits);
}

/// Stops at an operator that binds no tighter than `above`.
Operand parse_expression(Lexer& lexer, Precedence above, int depth) {
    Operand left = parse_term(lexer, depth);
    while (precedence_of(lexer.peek().text) > above) {
        const std::string_view symbol = lexer.take().text;
        const Precedence precedence = precedence_of(symbol);
        const Operand right = parse_expression(lexer, precedence, depth + 1);
        const bool offsets_name = left.kind == Operand::name && precedence == Precedence::sum;
        const bool left_fits = left.kind == Operand::integer || offsets_name;
        if (!left_fits || right.kind != Operand::integer) lexer.fail("expected whole numbers in this expression");
        left.value = calculate(left.value, symbol, right.value);
    }
    return left;
}

/// The byte that three octal digits at the start of `text` stand for.
std::optional<char> octal_byte(std::string_view text) {
    if (text.size() < 3) return std::nullopt;
    int value = 0;
    for (const char digit : text.substr(0, 3)) {
        if (digit < '0' || digit > '7') return std::nullopt;
        value = value * 8 + (digit - '0');
    }
    return static_cast<char>(value);
}

}  // namespace

Operand parse_operand(Lexer& lexer, int depth) {
    Operand first = parse_expression(lexer, Precedence::none, depth);
    if (!lexer.accept("|")) return first;
    // Between numbers the bar is an operator. Between registers it pairs two results.
    const Operand second = parse_expression(lexer, Precedence::none, depth);
    if (first.kind == Operand::integer) return {.value = first.value | second.value};
    return {.kind = Operand::list, .items = {first, second}};
}

std::uint64_t parse_count(Lexer& lexer) { return parse_literal(lexer).value; }

std::string parse_path(Lexer& lexer) {
    const std::string_view quoted = lexer.expect(Token::string, "a path");
    std::string path;
    for (std::size_t at = 1; at + 1 < quoted.size(); ++at) {
        if (quoted[at] != '\\') {
            path += quoted[at];
        } else if (const std::optional<char> byte = octal_byte(quoted.substr(at + 1))) {
            path += *byte;
            at += 3;
        } else {
            ++at;
            path += quoted[at];
        }
    }
    return path;
}

}  // namespace kgrade::ptx
