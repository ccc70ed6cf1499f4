#include "ptx/operands.hpp"

#include <bit>
#include <charconv>
#include <cstdlib>

namespace kgrade::ptx {
namespace {

Operand parse_number(Lexer& lexer) {
    std::string_view text = lexer.peek().text;
    Operand number;
    const char prefix = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | ' ') : '\0';
    int base = text[0] == '0' ? 8 : 10;
    if (prefix == 'x' || prefix == 'f' || prefix == 'd' || prefix == 'b') {
        number.kind = prefix == 'f' ? Operand::single : prefix == 'd' ? Operand::real : Operand::integer;
        base = prefix == 'b' ? 2 : 16;
        text.remove_prefix(2);
    } else if (text.find_first_of(".eE") != std::string_view::npos) {
        number.kind = Operand::real;
        number.value = std::bit_cast<std::uint64_t>(std::strtod(std::string(lexer.take().text).c_str(), nullptr));
        return number;
    }
    if (text.ends_with('U')) text.remove_suffix(1);
    const auto result = std::from_chars(text.data(), text.data() + text.size(), number.value, base);
    if (result.ec != std::errc() || result.ptr != text.data() + text.size()) lexer.fail("malformed number");
    lexer.take();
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

Operand parse_term(Lexer& lexer, int depth) {
    if (depth > nesting_limit) lexer.fail("nested too deeply");
    if (lexer.peek().kind == Token::number) return parse_number(lexer);
    if (lexer.accept("{")) return parse_list(lexer, "}", depth);
    if (lexer.accept("(")) {
        Operand list = parse_list(lexer, ")", depth);
        return list.items.size() == 1 && list.items[0].kind == Operand::integer ? list.items[0] : list;
    }
    if (lexer.accept("[")) {
        Operand address = parse_operand(lexer, depth + 1);
        lexer.expect("]");
        address.bracketed = true;
        return address;
    }
    if (lexer.accept("!")) {
        Operand term = parse_term(lexer, depth + 1);
        term.negated = !term.negated;
        return term;
    }
    if (lexer.accept("-")) {
        if (lexer.peek().kind != Token::number) lexer.fail("expected a number");
        Operand term = parse_number(lexer);
        const std::uint64_t sign = std::uint64_t{1} << (term.kind == Operand::single ? 31 : 63);
        term.value = term.kind == Operand::integer ? 0 - term.value : term.value ^ sign;
        return term;
    }
    Operand name{.kind = Operand::name, .text = std::string(lexer.expect(Token::word, "an operand"))};
    if (name.text == "WARP_SZ") return {.value = 32};
    if (name.text == "generic" && lexer.accept("(")) {
        name.text = lexer.expect(Token::word, "a variable");
        lexer.expect(")");
    }
    return name;
}

int precedence(std::string_view symbol) {
    if (symbol == "*") return 3;
    if (symbol == "+" || symbol == "-") return 2;
    return symbol == "<<" || symbol == ">>" ? 1 : 0;
}

Operand parse_expression(Lexer& lexer, int above, int depth) {
    Operand left = parse_term(lexer, depth);
    while (precedence(lexer.peek().text) > above) {
        const std::string_view symbol = lexer.take().text;
        const Operand right = parse_expression(lexer, precedence(symbol), depth + 1);
        const bool offsets_name = left.kind == Operand::name && precedence(symbol) == 2;
        if (right.kind != Operand::integer || (left.kind != Operand::integer && !offsets_name)) {
            lexer.fail("expected whole numbers in this expression");
        }
        switch (symbol[0]) {
            case '*': left.value *= right.value; break;
            case '+': left.value += right.value; break;
            case '-': left.value -= right.value; break;
            case '<': left.value <<= right.value & 63; break;
            default: left.value >>= right.value & 63;
        }
    }
    return left;
}

}  // namespace

Operand parse_operand(Lexer& lexer, int depth) {
    Operand first = parse_expression(lexer, 0, depth);
    if (!lexer.accept("|")) return first;
    const Operand second = parse_expression(lexer, 0, depth);
    if (first.kind == Operand::integer) return {.value = first.value | second.value};
    return {.kind = Operand::list, .items = {first, second}};
}

std::uint64_t parse_count(Lexer& lexer) {
    if (lexer.peek().kind != Token::number) lexer.fail("expected a number");
    return parse_number(lexer).value;
}

}  // namespace kgrade::ptx
