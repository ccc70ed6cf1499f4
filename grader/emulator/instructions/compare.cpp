// Comparisons and selections.
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "emulator/instructions/families.hpp"
#include "emulator/instructions/lanewise.hpp"
#include "emulator/instructions/numbers.hpp"

namespace kgrade::emulator {
namespace {

/// A set of the four ways in which two values can relate.
using Outcomes = std::uint8_t;
constexpr Outcomes if_less = 1;
constexpr Outcomes if_equal = 2;
constexpr Outcomes if_greater = 4;
constexpr Outcomes if_unordered = 8;

struct CompareTest {
    Outcomes holds = 0;
    std::uint8_t shift = 0;  ///< To the wanted half of a pair.
};

/// How `setp` and `set` join their answer with a further predicate.
struct Combination {
    Formula formula;
    Spread spread;
};

Outcomes take_outcomes(Decoder& decoder) {
    return decoder.require_choice<Outcomes>({
        {"eq", if_equal},
        {"ne", if_less | if_greater},
        {"lt", if_less},
        {"le", if_less | if_equal},
        {"gt", if_greater},
        {"ge", if_greater | if_equal},
        // The spellings for unsigned types.
        {"lo", if_less},
        {"ls", if_less | if_equal},
        {"hi", if_greater},
        {"hs", if_greater | if_equal},
        // Those that are about NaN.
        {"num", if_less | if_equal | if_greater},
        {"nan", if_unordered},
        {"equ", if_unordered | if_equal},
        {"neu", if_unordered | if_less | if_greater},
        {"ltu", if_unordered | if_less},
        {"leu", if_unordered | if_less | if_equal},
        {"gtu", if_unordered | if_greater},
        {"geu", if_unordered | if_greater | if_equal},
    });
}

std::optional<Combination> take_combination(Decoder& decoder) {
    if (decoder.take("and")) {
        return Combination{[](const Instruction&, Values v) { return v.a & v.b; }, Spread::unless_zero};
    }
    if (decoder.take("or")) {
        return Combination{[](const Instruction&, Values v) { return v.a | v.b; }, Spread::unless_ones};
    }
    if (decoder.take("xor")) {
        return Combination{[](const Instruction&, Values v) { return v.a ^ v.b; }, Spread::any};
    }
    return std::nullopt;
}

Outcomes float_outcome(const Instruction& in, Bits first, Bits second) {
    if (in.flush) {
        first = flush_subnormal(first, in.type);
        second = flush_subnormal(second, in.type);
    }
    const double a = to_double(first, in.type);
    const double b = to_double(second, in.type);
    if (a < b) return if_less;
    if (a > b) return if_greater;
    return std::isunordered(a, b) ? if_unordered : if_equal;
}

Outcomes integer_outcome(Bits a, Bits b, Type type) {
    if (truncate(a ^ b, type.bits) == 0) return if_equal;
    return is_less(a, b, type) ? if_less : if_greater;
}

Bits compare_values(const Instruction& in, Values v) {
    const auto test = in.detail.as<CompareTest>();
    if (in.type.is_float()) return (test.holds & float_outcome(in, v.a >> test.shift, v.b >> test.shift)) != 0;
    return (test.holds & integer_outcome(v.a, v.b, in.type)) != 0;
}

Bits select_value(const Instruction&, Values v) { return v.c != 0 ? v.a : v.b; }

/// `a` and `b` are the answers for the low and the high half, and `c` is what stands for true.
Bits answers_as_number(const Instruction&, Values v) { return (v.a * v.c) | ((v.b * v.c) << half_word_bits); }

std::string integer_comparison_form(Outcomes holds, Type type) {
    switch (holds) {
        case if_less: return form_name("lt", type);
        case if_equal: return form_name("eq", type);
        case if_less | if_equal: return form_name("le", type);
        case if_less | if_greater: return form_name("ne", type);
        default: return {};
    }
}

void emit_comparison(Decoder& decoder, Instruction in, CompareTest test) {
    std::string form;
    if (!in.type.is_float()) {
        // The vectorised forms have only "less".
        if (test.holds == if_greater || test.holds == (if_greater | if_equal)) {
            std::swap(in.a, in.b);
            test.holds = if_less | (test.holds & if_equal);
        }
        form = integer_comparison_form(test.holds, in.type);
    }
    in.detail = test;
    decoder.emit_lanewise(in, form);
}

/// One or two answers, after any `.and`, `.or` or `.xor`. The second is that of a pair's high half, or else the
/// opposite of the first.
std::array<Operand, 2> emit_answers(Decoder& decoder, Instruction in, Outcomes holds, unsigned wanted) {
    const std::optional<Combination> combination = take_combination(decoder);
    std::array<Operand, 2> answers;
    for (unsigned i = 0; i < wanted; ++i) {
        const bool is_second = i == 1;
        CompareTest test{holds};
        if (is_second && in.type.pair) test.shift = in.type.bits;
        in.d = decoder.temporary(ptx::pred);
        emit_comparison(decoder, in, test);

        Operand& answer = answers.at(i);
        answer = in.d;
        answer.negated = is_second && !in.type.pair;
        if (!combination) continue;
        decoder.emit_lanewise({.d = in.d,
                               .a = answer,
                               .b = decoder.source(3, ptx::pred),
                               .formula = combination->formula,
                               .type = ptx::pred,
                               .spread = combination->spread});
        answer = in.d;
    }
    return answers;
}

Instruction take_compared(Decoder& decoder) {
    Instruction in{.formula = compare_values, .type = decoder.take_type(), .flush = decoder.take("ftz")};
    in.a = decoder.source(1, in.type);
    in.b = decoder.source(2, in.type);
    return in;
}

void decode_setp(Decoder& decoder) {
    const Outcomes holds = take_outcomes(decoder);
    Instruction in = take_compared(decoder);
    const auto targets = decoder.items(0);
    Decoder::require(targets.size() == 1 || targets.size() == 2);
    if (targets.size() == 1 && !decoder.has_modifiers()) {
        in.d = decoder.destination(targets[0], ptx::pred);
        emit_comparison(decoder, in, {holds});
        return;
    }
    const auto answers = emit_answers(decoder, in, holds, targets.size());
    for (std::size_t i = 0; i < targets.size(); ++i) {
        decoder.emit_move(decoder.destination(targets[i], ptx::pred), answers.at(i));
    }
}

Bits true_as(Type result, Type compared) {
    if (result.is_float()) return from_double(1, result);
    return low_ones(compared.pair ? half_word_bits : word_bits);
}

void decode_set(Decoder& decoder) {
    const Outcomes holds = take_outcomes(decoder);
    const Type result = decoder.take_type();
    const Instruction in = take_compared(decoder);
    const auto answers = emit_answers(decoder, in, holds, in.type.pair ? 2 : 1);
    decoder.emit_lanewise({.d = decoder.destination(0, result),
                           .a = answers[0],
                           .b = answers[1],
                           .c = decoder.constant(true_as(result, in.type)),
                           .formula = answers_as_number});
}

void decode_selp(Decoder& decoder) {
    const Type type = decoder.take_type();
    decoder.emit_formula({.formula = select_value, .spread = Spread::chosen}, type, {type, type, ptx::pred}, "selp");
}

/// A selection by the sign of the last operand.
void decode_slct(Decoder& decoder) {
    const Type type = decoder.take_type();
    const Type tested = decoder.take_type();
    const Operand not_negative = decoder.temporary(ptx::pred);
    decoder.emit_lanewise({.d = not_negative,
                           .a = decoder.source(3, tested),
                           .formula = compare_values,
                           .type = tested,
                           .flush = decoder.take("ftz"),
                           .detail = CompareTest{if_greater | if_equal}});
    decoder.emit_lanewise({.d = decoder.destination(0, type),
                           .a = decoder.source(1, type),
                           .b = decoder.source(2, type),
                           .c = not_negative,
                           .formula = select_value,
                           .spread = Spread::chosen});
}

}  // namespace

bool decode_compare(Decoder& decoder) {
    const std::string_view name = decoder.name();
    if (name == "setp") {
        decode_setp(decoder);
    } else if (name == "set") {
        decode_set(decoder);
    } else if (name == "selp") {
        decode_selp(decoder);
    } else if (name == "slct") {
        decode_slct(decoder);
    } else {
        return false;
    }
    return true;
}

}  // namespace kgrade::emulator
