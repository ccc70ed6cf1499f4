// Comparisons and selections.
#include <cmath>
#include <utility>

#include "emulator/instructions/families.hpp"
#include "emulator/instructions/lanewise.hpp"
#include "emulator/instructions/numbers.hpp"

namespace kgrade::emulator {
namespace {

using u64 = std::uint64_t;
using In = const Instruction&;

/// A comparison is the set of these outcomes for which it holds.
enum Outcome : std::uint8_t { less = 1, equal = 2, greater = 4, unordered = 8 };

std::uint8_t take_comparison(Decoder& decoder) {
    if (const auto unsigned_form = decoder.take_one_of({"lo", "ls", "hi", "hs"})) {
        return std::array<std::uint8_t, 4>{less, less | equal, greater, greater | equal}.at(*unsigned_form);
    }
    return 1 + decoder.require_one_of(
                   {"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"});
}

/// `offset` picks the half of a pair.
u64 compare(In in, Values v) {
    Outcome outcome = equal;
    if (in.type.is_float()) {
        const auto operand = [&](u64 bits) {
            return decode(in.flush ? flush_subnormal(bits >> in.offset, in.type) : bits >> in.offset, in.type);
        };
        const double a = operand(v.a), b = operand(v.b);
        outcome = std::isunordered(a, b) ? unordered : a < b ? less : a > b ? greater : equal;
    } else if (truncate(v.a ^ v.b, in.type.bits) != 0) {
        outcome = is_less(v.a, v.b, in.type) ? less : greater;
    }
    return (in.mode & outcome) != 0;
}

u64 select(In, Values v) { return v.c != 0 ? v.a : v.b; }

void emit_comparison(Decoder& decoder, Instruction in) {
    if (in.type.is_float()) return decoder.emit_lanewise(in);
    if (in.mode == greater || in.mode == (greater | equal)) {
        std::swap(in.a, in.b);
        in.mode ^= greater | less;
    }
    const char* name = in.mode == less ? "lt" : in.mode == equal ? "eq" : in.mode == (less | equal) ? "le" : "ne";
    decoder.emit_lanewise(in, in.mode <= (less | greater) ? form_name(name, in.type) : "");
}

/// The two answers of `setp`, or the one for each half of `set`, after any `.and`, `.or` or `.xor`.
std::array<Operand, 2> emit_answers(Decoder& decoder, Instruction in, unsigned wanted) {
    const auto combination = decoder.take_one_of({"and", "or", "xor"});
    std::array<Operand, 2> answers;
    for (unsigned i = 0; i < wanted; ++i) {
        in.d = answers.at(i) = decoder.temporary(ptx::pred);
        in.offset = in.type.pair ? i * in.type.bits : 0;
        emit_comparison(decoder, in);
        answers.at(i).negated = i == 1 && !in.type.pair;
        if (!combination) continue;
        Instruction both{.d = in.d, .a = answers.at(i), .b = decoder.source(3, ptx::pred), .type = ptx::pred};
        both.mode = *combination;
        both.spread = std::array{Spread::unless_zero, Spread::unless_ones, Spread::any}.at(both.mode);
        both.formula = [](In self, Values v) { return std::array{v.a & v.b, v.a | v.b, v.a ^ v.b}.at(self.mode); };
        decoder.emit_lanewise(both);
        answers.at(i) = in.d;
    }
    return answers;
}

Instruction take_operands(Decoder& decoder, std::uint8_t comparison) {
    Instruction in{.formula = compare, .type = decoder.take_type(), .flush = decoder.take("ftz"), .mode = comparison};
    in.a = decoder.source(1, in.type);
    in.b = decoder.source(2, in.type);
    return in;
}

void decode_setp(Decoder& decoder) {
    Instruction in = take_operands(decoder, take_comparison(decoder));
    const auto targets = decoder.items(0);
    Decoder::require(targets.size() == 1 || targets.size() == 2);
    if (targets.size() == 1 && decoder.finished()) {
        in.d = decoder.destination(targets[0], ptx::pred);
        return emit_comparison(decoder, in);
    }
    const auto answers = emit_answers(decoder, in, targets.size());
    for (std::size_t i = 0; i < targets.size(); ++i) {
        decoder.emit_move(decoder.destination(targets[i], ptx::pred), answers.at(i));
    }
}

void decode_set(Decoder& decoder) {
    const std::uint8_t comparison = take_comparison(decoder);
    const Type result = decoder.take_type();
    const Instruction in = take_operands(decoder, comparison);
    const auto answers = emit_answers(decoder, in, in.type.pair ? 2 : 1);
    const u64 truth = result.is_float() ? encode(1, result, Rounding::nearest) : in.type.pair ? 0xFFFF : 0xFFFF'FFFF;
    decoder.emit_lanewise({.d = decoder.destination(0, result),
                           .a = answers[0],
                           .b = answers[1],
                           .c = decoder.constant(truth),
                           .formula = [](In, Values v) { return v.a * v.c | v.b * v.c << 16; }});
}

}  // namespace

bool decode_compare(Decoder& decoder) {
    const std::string_view name = decoder.name();
    if (name == "setp") {
        decode_setp(decoder);
    } else if (name == "set") {
        decode_set(decoder);
    } else if (name == "selp") {
        const Type type = decoder.take_type();
        decoder.emit_formula({.formula = select, .spread = Spread::chosen}, type, {type, type, ptx::pred}, "selp");
    } else if (name == "slct") {
        const Type type = decoder.take_type();
        Instruction test{.d = decoder.temporary(ptx::pred), .formula = compare, .type = decoder.take_type()};
        test.a = decoder.source(3, test.type);
        test.flush = decoder.take("ftz");
        test.mode = greater | equal;
        decoder.emit_lanewise(test);
        decoder.emit_lanewise({.d = decoder.destination(0, type),
                               .a = decoder.source(1, type),
                               .b = decoder.source(2, type),
                               .c = test.d,
                               .formula = select,
                               .spread = Spread::chosen});
    } else {
        return false;
    }
    return true;
}

}  // namespace kgrade::emulator
