// Expressions that compile without a word, and are not grouped or worked out as they seem to be.
#include <algorithm>

#include "clues/searches.hpp"
#include "system/text.hpp"

namespace kgrade::clues {
namespace {

constexpr std::ptrdiff_t longest_operand = 40;

/// What runs from `start` up to the first of `ends`, or to the end of its brackets or its statement.
Code run_from(const Token* start, Words ends) {
    const Token* end = start;
    while (end - start < longest_operand && !end->is_any({";", ",", ")", "]", "}", ">>>"}) && !end->is_any(ends))
        end += end->length;
    return {start, end};
}

bool is_whole_number(Code code, const Outline& source) {
    const auto is_whole = [&](const Token& token) {
        if (token.is_number()) return parse_integer(token.text).has_value();
        if (!token.is_name() || token.text.starts_with("blockDim.")) return !token.is_any({"[", "."});
        const Variable* variable = source.variable(token);
        if (variable != nullptr) return has_any(variable->type, {"int", "unsigned", "size_t", "long", "dim3"});
        const Code macro = source.macro(token.text);
        return macro.size() == 1 && parse_integer(macro[0].text).has_value();
    };
    return !code.empty() && std::ranges::all_of(code, is_whole);
}

class ExpressionStudy {
public:
    ExpressionStudy(const Function& function, const Scene& scene)
        : function_(function), scene_(scene), source_(scene.source()) {}

    /// The body has a brace on either side, so each token has neighbours.
    [[nodiscard]] std::optional<Clue> clue_at(const Token& token) const {
        const Token& before = (&token)[-1];
        const Token& after = (&token)[1];
        if (const Code macro = source_.macro(token.text); is_torn(before, macro, after)) {
            return Clue{Sign::macro_without_parentheses,
                        token.place(),
                        std::string(token.text),
                        text_of(macro),
                        "",
                        macro.front().line};
        }
        if (token.is("/")) return clue_to_division(token);
        if (token.is_any({"ceil", "ceilf"}) && after.is("(")) {
            const bool adds_one_itself = before.is("+") || (&after)[after.length].is("+");
            return adds_one_itself ? std::nullopt : ceiling_too_late(inside(after));
        }
        if (token.is("=") && after.is("+") && !after.is_spaced && (&after)[1].is_spaced) {
            return Clue{Sign::reversed_update, token.place()};
        }
        if (before.is_any({"(", "&&", "||", "return", "="})) return clue_to_condition(token);
        return std::nullopt;
    }

private:
    [[nodiscard]] static Clue regrouped(Code code, Code taken_first, const std::string& meant) {
        const Token& last_operator = code[code.size() - 2];
        return {Sign::binds_first,       code.front().place(), text_of(taken_first), text_of(code), meant,
                last_operator.defined_on};
    }

    /// `start` begins an expression, or one of the tests in it.
    [[nodiscard]] std::optional<Clue> clue_to_condition(const Token& start) const {
        const Code code = run_from(&start, {"&&", "||", "?", ":", "="});
        if (code.size() < 3) return std::nullopt;
        if (code.size() == 3 && code[0].is("*") && code[2].is("++")) return pointer_counted(code);
        const std::vector<Code> chain = split_at(code, {"<", "<=", ">", ">="});
        const auto is_operand = [&](Code side) {
            return !side.empty() && (!side.back().is_name() || source_.variable(side.back()) != nullptr ||
                                     source_.is_macro(side.back().text) || contains(side.back().text, "."));
        };
        if (chain.size() == 3 && std::ranges::all_of(chain, is_operand) &&
            chain[1].data()[-1].text[0] == chain[2].data()[-1].text[0] &&
            split_at(code, {"&", "|", "^", "==", "!="}).size() == 1) {
            return Clue{Sign::chained_comparison, start.place(), text_of({chain[0].data(), chain[2].data() - 1}),
                        text_of(code), text_of({chain[1].data(), code.data() + code.size()})};
        }
        if (auto clue = quotient_compared(code)) return clue;
        const std::vector<Code> sides = split_at(code, {"==", "!="});
        if (sides.size() != 2 || chain.size() != 1 || sides[1].size() != 1 || sides[0].empty()) return std::nullopt;
        const std::string compared = " " + text_of(code.last(2));
        if (const std::vector<Code> bits = split_at(sides[0], {"&"}); bits.size() == 2) {
            const Variable* left = source_.variable(bits[0]);
            if (left != nullptr && has_any(left->type, {"bool"})) return std::nullopt;
            if (!is_plain_name(bits[0])) return std::nullopt;
            return regrouped(code, {bits[1].data(), code.data() + code.size()},
                             "(" + text_of(sides[0]) + ")" + compared);
        }
        const std::vector<Code> rest = split_at(sides[0], {"%"});
        const std::vector<Code> factors = rest.size() == 2 ? split_at(rest[1], {"*"}) : std::vector<Code>{};
        if (factors.size() != 2 || !is_product(sides[0]) || !sides[1][0].is("0")) return std::nullopt;
        return regrouped(code, {code.data(), factors[1].data() - 1},
                         text_of(rest[0]) + " % (" + text_of(rest[1]) + ")" + compared);
    }

    /// `n / 256 + n % 256 != 0`, which is meant to round up.
    [[nodiscard]] static std::optional<Clue> quotient_compared(Code code) {
        const std::vector<Code> sides = split_at(code, {"==", "!=", ">"});
        const std::vector<Code> terms = split_at(sides[0], {"+"});
        const bool is_compared = sides.size() == 2 && text_of(sides[1]) == "0";
        const bool is_chosen_by = sides.size() == 1 && code.data()[code.size()].is("?");
        if (terms.size() != 2 || !(is_compared || is_chosen_by)) return std::nullopt;
        const std::vector<Code> quotient = split_at(bare(terms[0]), {"/"});
        const std::vector<Code> remainder = split_at(bare(terms[1]), {"%"});
        if (quotient.size() != 2 || !std::ranges::equal(quotient, remainder, same_code)) return std::nullopt;
        Clue clue = regrouped(code, sides[0], text_of(terms[0]) + " + (" + text_of(terms[1]) + " != 0)");
        if (is_chosen_by) clue.code += " ? ...";
        return clue;
    }

    /// `*count++`, of a kernel's parameter that is used nowhere else.
    [[nodiscard]] std::optional<Clue> pointer_counted(Code code) const {
        const Variable* pointer = source_.variable(code[1]);
        if (pointer == nullptr || !pointer->is_parameter || !function_.is_kernel || pointer->changes.size() > 1)
            return std::nullopt;
        if (std::ranges::count(function_.body, code[1].text, &Token::text) > 1 ||
            std::ranges::any_of(function_.tests_over(code[0]), &Test::is_loop))
            return std::nullopt;
        return regrouped(code, code.subspan(1), "atomicAdd(" + text_of(code.subspan(1, 1)) + ", 1)");
    }

    [[nodiscard]] std::optional<Clue> clue_to_division(const Token& mark) const {
        const Token& dividend = (&mark)[-1];
        const Code fraction{&dividend, 3};
        if (!dividend.is_number() || (&dividend)[-1].is_any({"*", "/", "%", ")"}) || scene_.value_of(fraction) != 0)
            return std::nullopt;
        const std::int64_t above = scene_.value_of(fraction.first(1)).value_or(0);
        if (above == 0 || !is_whole_number(fraction, source_)) return std::nullopt;
        const bool ends_sum = (&dividend)[-1].is("-") && dividend.is("1") && (&dividend)[-2].is(fraction[2].text);
        const bool rounds_up = (&dividend)[-1].is("+") && above > 1 && scene_.value_of(fraction.last(1)) == above + 1;
        if (ends_sum || rounds_up)
            return Clue{.sign = Sign::divides_last_term, .where = mark.place(), .code = text_of(fraction)};
        // `256 / width` is how many rows fit a block, and is 0 only for some sizes.
        if (above != 1 && !fraction[2].is_number()) return std::nullopt;
        return Clue{.sign = Sign::fraction_is_zero, .where = mark.place(), .code = text_of(fraction)};
    }

    [[nodiscard]] std::optional<Clue> ceiling_too_late(Code argument) const {
        const bool is_cast = argument.size() > 3 && argument[1].is_any({"float", "double"}) && argument[3].is("(") &&
                             argument[3].length + 3 == argument.size();
        const Code division = bare(argument.subspan(is_cast ? 3 : 0));
        const std::vector<Code> sides = split_at(division, {"/"});
        if (sides.size() != 2 || !is_product(division) || !is_whole_number(division, source_)) return std::nullopt;
        const std::optional<std::int64_t> dividend = scene_.value_of(sides[0]);
        const std::int64_t divisor = scene_.value_of(sides[1]).value_or(0);
        const bool rounds_up_itself = has_any(sides[0], {"+", "-"});
        if (rounds_up_itself || (dividend && divisor > 0 && *dividend % divisor == 0)) return std::nullopt;
        return Clue{.sign = Sign::ceiling_too_late, .where = division[0].place(), .code = text_of(division)};
    }

    const Function& function_;
    const Scene& scene_;
    const Outline& source_;
};

}  // namespace

std::vector<Slip> slips_in_expressions(const Scene& scene) {
    const Outline& source = scene.source();
    std::vector<Slip> slips;
    for (const Tear& tear : source.tears()) {
        if (std::ranges::count(source.used_functions(), source.function_at(tear.used_at)) == 0) continue;
        const Sign sign = tear.parameter.empty() ? Sign::macro_without_parentheses : Sign::macro_argument_torn;
        slips.push_back({{sign, tear.used_at, tear.macro, tear.piece, tear.pasted, tear.defined_on}});
    }
    for (const Function* function : source.used_functions()) {
        const ExpressionStudy study(*function, scene);
        for (const Token& token : function->body) {
            if (std::optional<Clue> clue = study.clue_at(token)) slips.push_back({*clue});
        }
    }
    return slips;
}

}  // namespace kgrade::clues
