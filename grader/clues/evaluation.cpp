#include "clues/evaluation.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <utility>

#include "system/text.hpp"

namespace kgrade::clues {
namespace {

/// Each step reads all of its code, and a loop is played thousands of times.
constexpr std::size_t longest_expression = 400;

std::optional<Figure> figure_of_literal(std::string_view literal) {
    const std::string digits = replace_all(literal, "'", "");
    const bool is_hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
    if (!is_hexadecimal && contains_any(digits, {".", "e", "E"}))
        return Figure{std::strtod(digits.c_str(), nullptr), true};
    if (digits.starts_with("0b")) return std::nullopt;
    return Figure{static_cast<double>(std::strtoull(digits.c_str(), nullptr, 0))};
}

std::optional<Figure> bits_combined(double left, std::string_view operation, double right) {
    constexpr double largest = std::numeric_limits<std::uint32_t>::max();
    if (!(left >= 0 && left <= largest && right >= 0 && right <= largest)) return std::nullopt;
    const auto one = static_cast<std::uint32_t>(left);
    const auto other = static_cast<std::uint32_t>(right);
    if (operation == "&") return Figure{static_cast<double>(one & other)};
    return Figure{static_cast<double>(operation == "|" ? one | other : one ^ other)};
}

std::optional<Figure> as_type(Code type, std::optional<Figure> figure) {
    if (!figure || bytes_of_type(type) < 4) return std::nullopt;
    return has_any(type, {"float", "double"}) ? Figure{figure->value, true} : Figure{std::trunc(figure->value)};
}

bool is_whole_call(Code code) { return code.size() > 2 && code[1].is("(") && code[1].length + 1 == code.size(); }

}  // namespace

std::optional<Figure> combined(Figure left, std::string_view operation, Figure right) {
    const bool is_real = left.is_real || right.is_real;
    if (operation == "+") return Figure{left.value + right.value, is_real};
    if (operation == "-") return Figure{left.value - right.value, is_real};
    if (operation == "*") return Figure{left.value * right.value, is_real};
    if (operation == "<<") return Figure{left.value * std::exp2(right.value)};
    if (operation == ">>") return Figure{std::floor(left.value / std::exp2(right.value))};
    if (operation != "/" && operation != "%") return bits_combined(left.value, operation, right.value);
    if (right.value == 0) return std::nullopt;
    if (operation == "%") return Figure{std::fmod(left.value, right.value)};
    return Figure{is_real ? left.value / right.value : std::trunc(left.value / right.value), is_real};
}

bool is_int(Code factor, const Outline& source) {
    const Variable* variable = source.variable(factor);
    if (variable != nullptr) return has_any(variable->type, {"int"}) && !has_any(variable->type, {"long", "unsigned"});
    const Code value = is_plain_name(factor) ? source.macro(factor.front().text) : factor;
    const std::optional<std::int64_t> literal = value.size() == 1 ? parse_integer(value.front().text) : std::nullopt;
    return literal && *literal <= std::numeric_limits<int>::max();
}

std::optional<Figure> Evaluation::of(Code code) {
    if (code.empty() || code.size() > longest_expression || --steps_left_ < 0) return std::nullopt;
    if (code.size() == 1) return of_token(code.front());
    if (find_outside_brackets(code, {","}) < code.size()) return std::nullopt;
    if (find_outside_brackets(code, {"?"}) < code.size()) return of_choice(code);
    if (find_outside_brackets(code, {"<", ">", "<=", ">=", "==", "!=", "&&", "||"}) < code.size()) return std::nullopt;
    for (const Words operators :
         {Words{"|"}, Words{"^"}, Words{"&"}, Words{"<<", ">>"}, Words{"+", "-"}, Words{"*", "/", "%"}}) {
        const std::vector<Code> parts = split_at(code, operators);
        if (parts.size() > 1) return of_chain(parts);
    }
    if (code.front().is("-")) {
        const std::optional<Figure> positive = of(code.subspan(1));
        return positive ? combined({}, "-", *positive) : std::nullopt;
    }
    if (code.front().is("(") && code.front().length == code.size()) return of(inside(code.front()));
    if (code.front().is("(")) return as_type(inside(code.front()), of(code.subspan(code.front().length)));
    if (code.front().is("std") && code[1].is("::")) return of(code.subspan(2));
    return is_whole_call(code) ? of_call(code.first(1), inside(code[1])) : std::nullopt;
}

std::optional<Figure> Evaluation::of_choice(Code code) {
    const std::size_t mark = find_outside_brackets(code, {"?"});
    const Code ways = code.subspan(mark + 1);
    const std::size_t colon = find_outside_brackets(ways, {":", "?"});
    const std::optional<bool> truth = truth_of(code.first(mark));
    if (!truth || colon == ways.size() || !ways[colon].is(":")) return std::nullopt;
    return of(*truth ? ways.first(colon) : ways.subspan(colon + 1));
}

std::optional<Figure> Evaluation::of_chain(const std::vector<Code>& parts) {
    std::optional<Figure> result;
    for (const Code part : parts) {
        if (is_plain_name(part)) {
            const Token& before = part.data()[part.data() == parts.front().data() ? 0 : -1];
            const Token& after = part.data()[part.data() == parts.back().data() ? 0 : 1];
            if (is_torn(before, source_.macro(part.front().text), after)) return std::nullopt;
        }
        const std::optional<Figure> next = of(part);
        if (!next) return std::nullopt;
        result = result ? combined(*result, part.data()[-1].text, *next) : next;
        if (!result) return std::nullopt;
    }
    return result;
}

std::optional<Figure> Evaluation::of_token(const Token& token) {
    if (token.is_number()) return figure_of_literal(token.text);
    if (const std::optional<std::int64_t> value = scene_.built_in(token.text))
        return Figure{static_cast<double>(*value)};
    const Variable* variable = source_.variable(token);
    if (variable == nullptr) return of(source_.macro(token.text));
    if (contains(token.text, ".")) {
        const std::vector<Code> extents = source_.extents_of({&token, 1});
        const std::size_t axis = token.text.back() - 'x';
        if (extents.empty() || !has_any(variable->type, {"dim3"})) return std::nullopt;
        const std::optional<Figure> extent = axis < extents.size() ? of(extents[axis]) : Figure{1};
        return extent ? std::optional(Figure{std::trunc(extent->value)}) : std::nullopt;
    }
    if (const auto given = arguments_.find(variable); given != arguments_.end()) return given->second;
    if (const std::optional<std::int64_t> value = scene_.value_set_for(variable))
        return Figure{static_cast<double>(*value)};
    if (!variable->is_scalar()) return std::nullopt;
    const std::optional<Figure> value = of(variable->definition());
    return has_any(variable->type, {"auto"}) ? value : as_type(variable->type, value);
}

const Function* Evaluation::formula_named(const Token& name) const {
    const Function* function = source_.function_named(name.text);
    const bool is_formula = function != nullptr && function->statements.size() == 1 && function->body[0].is("return");
    return is_formula ? function : nullptr;
}

template <class Work>
auto Evaluation::in_formula(const Function& formula, Code arguments, Work work) {
    const std::vector<Code> given = split_at(arguments, {","});
    auto values = arguments_;
    for (std::size_t place = 0; place < formula.parameters.size(); ++place) {
        const Variable* parameter = formula.parameters[place];
        if (parameter == nullptr) continue;
        values[parameter] = place < given.size() ? as_type(parameter->type, of(given[place])) : std::nullopt;
    }
    std::swap(values, arguments_);
    const auto outcome = work(formula.statements.front().subspan(1));
    std::swap(values, arguments_);
    return outcome;
}

std::optional<Figure> Evaluation::of_call(Code name, Code arguments) {
    if (name.front().is("sizeof")) {
        const int bytes = has_any(arguments, {"*"}) ? 0 : bytes_of_type(arguments);
        return bytes == 0 ? std::nullopt : std::optional(Figure{static_cast<double>(bytes)});
    }
    if (const Function* formula = formula_named(name.front())) {
        const std::optional<Figure> value = in_formula(*formula, arguments, [&](Code code) { return of(code); });
        return value && !value->is_real ? value : std::nullopt;
    }
    if (const std::vector<Code> two = split_at(arguments, {","}); two.size() == 2) {
        const std::optional<Figure> left = of(two[0]);
        const std::optional<Figure> right = of(two[1]);
        if (!left || !right || !name.front().is_any({"min", "max"})) return std::nullopt;
        return (left->value < right->value) == name.front().is("min") ? left : right;
    }
    const std::optional<Figure> value = of(arguments);
    if (value && name.front().is_any({"ceil", "ceilf"})) return Figure{std::ceil(value->value), true};
    return as_type(name, value);
}

std::optional<bool> Evaluation::truth_of(Code condition) {
    const Variable* named = source_.variable(bare(condition));
    const Code code = arguments_.contains(named) ? bare(condition) : source_.resolved(condition);
    if (code.empty() || code.size() > longest_expression || --steps_left_ < 0 || has_any(code, {"?"}))
        return std::nullopt;
    for (const std::string_view joint : {"||", "&&"}) {
        const std::vector<Code> parts = split_at(code, {joint});
        if (parts.size() == 1) continue;
        const bool decisive = joint == "||";
        std::optional<bool> outcome = !decisive;
        for (const Code part : parts) {
            const std::optional<bool> truth = truth_of(part);
            if (truth == decisive) return decisive;
            if (!truth) outcome.reset();
        }
        return outcome;
    }
    const std::vector<Code> sides = split_at(code, {"<", "<=", ">", ">=", "==", "!="});
    if (sides.size() > 1) return truth_of_comparison(code, sides);
    if (code.front().is("!")) {
        const std::optional<bool> truth = truth_of(code.subspan(1));
        return truth ? std::optional(!*truth) : std::nullopt;
    }
    if (const Function* formula = is_whole_call(code) ? formula_named(code.front()) : nullptr) {
        return in_formula(*formula, inside(code[1]), [&](Code returned) { return truth_of(returned); });
    }
    const std::optional<Figure> value = of(code);
    return value ? std::optional(value->value != 0) : std::nullopt;
}

std::optional<bool> Evaluation::truth_of_comparison(Code code, const std::vector<Code>& sides) {
    if (sides.size() != 2 || sides[1].empty() || split_at(code, {"&", "|", "^", ","}).size() > 1) return std::nullopt;
    const std::optional<Figure> left = of(sides[0]);
    const std::optional<Figure> right = of(sides[1]);
    if (!left || !right) return std::nullopt;
    // An unsigned operand would make a negative number wrap round.
    const auto is_signed = [&](const Token& token) { return !token.is_name() || is_int({&token, 1}, source_); };
    if (std::min(left->value, right->value) < 0 && !std::ranges::all_of(code, is_signed)) return std::nullopt;
    const Token& relation = sides[1].data()[-1];
    if (left->value == right->value) return relation.is_any({"<=", ">=", "=="});
    return relation.is("!=") || relation.text.starts_with(left->value < right->value ? '<' : '>');
}

}  // namespace kgrade::clues
