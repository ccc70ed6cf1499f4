// Integer arithmetic.
#include <algorithm>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/instructions/families.hpp"
#include "emulator/instructions/lanewise.hpp"
#include "emulator/instructions/numbers.hpp"

namespace kgrade::emulator {
namespace {

/// Which of a product, or of the four bytes in `dp2a`, is wanted.
enum class Part : std::uint8_t { low, high, wide };

/// Of the instructions with a carry.
enum class Direction : std::uint8_t { add, subtract };

/// Dividing by zero does not trap on a card.
constexpr Bits result_of_division_by_zero = all_bits;

Bits clamp_to_int(std::int64_t value) {
    return std::clamp<std::int64_t>(value, std::numeric_limits<int>::min(), std::numeric_limits<int>::max());
}

Bits integer_sum(const Instruction& in, Values v) {
    if (in.saturate) return clamp_to_int(sign_extend(v.a, word_bits) + sign_extend(v.b, word_bits));
    return v.a + v.b;
}

Bits integer_difference(const Instruction& in, Values v) {
    if (in.saturate) return clamp_to_int(sign_extend(v.a, word_bits) - sign_extend(v.b, word_bits));
    return v.a - v.b;
}

Bits absolute_value(const Instruction& in, Values v) { return sign_extend(v.a, in.type.bits) < 0 ? 0 - v.a : v.a; }

Bits add_absolute_difference(const Instruction& in, Values v) {
    return v.c + greater_of(v.a, v.b, in.type) - lesser_of(v.a, v.b, in.type);
}

Bits product(const Instruction& in, Values v) {
    const Bits a = extend(v.a, in.type);
    const Bits b = extend(v.b, in.type);
    if (in.detail.as<Part>() != Part::high) return a * b;
    if (in.type.bits < wide_bits) return (a * b) >> in.type.bits;

    __extension__ using Wider = unsigned __int128;
    auto upper = static_cast<Bits>((Wider{a} * b) >> wide_bits);
    // Taken as unsigned, a negative factor was 2^64 too large.
    if (is_negative(a, in.type)) upper -= b;
    if (is_negative(b, in.type)) upper -= a;
    return upper;
}

/// The high part is the upper 32 of the product's 48 bits.
Bits product24(const Instruction& in, Values v) {
    constexpr std::uint8_t factor_bits = 24;
    constexpr unsigned bits_below_high_part = 2 * factor_bits - word_bits;
    const Type factor{in.type.kind, factor_bits};
    const Bits full = extend(v.a, factor) * extend(v.b, factor);
    return in.detail.as<Part>() == Part::high ? full >> bits_below_high_part : full;
}

Bits multiply_add(const Instruction& in, Values v) { return product(in, v) + v.c; }
Bits multiply_add24(const Instruction& in, Values v) { return product24(in, v) + v.c; }

Bits quotient(const Instruction& in, Values v) {
    const Bits a = extend(v.a, in.type);
    const Bits b = extend(v.b, in.type);
    if (b == 0) return result_of_division_by_zero;
    if (!in.type.is_signed()) return a / b;

    const auto divisor = static_cast<std::int64_t>(b);
    // The least number divided by -1 would trap on the host.
    if (divisor == -1) return 0 - a;
    return static_cast<std::int64_t>(a) / divisor;
}

Bits integer_remainder(const Instruction& in, Values v) {
    if (truncate(v.b, in.type.bits) == 0) return result_of_division_by_zero;
    return v.a - quotient(in, v) * v.b;
}

/// `c`, plus the products of the parts of `a` with bytes of `b`.
template <unsigned Terms>
Bits dot_product(const Instruction& in, Values v) {
    const Type a_part{in.type.kind, word_bits / Terms};
    const Type b_part{in.from.kind, byte_bits};
    const Bits b = in.detail.as<Part>() == Part::high ? v.b >> half_word_bits : v.b;
    Bits sum = v.c;
    for (unsigned i = 0; i < Terms; ++i) {
        sum += extend(v.a >> (a_part.bits * i), a_part) * extend(b >> (b_part.bits * i), b_part);
    }
    return sum;
}

/// `c` is the incoming carry or borrow.
Bits carried_sum(const Instruction& in, Values v) {
    if (in.detail.as<Direction>() == Direction::subtract) return v.a - v.b - v.c;
    return v.a + v.b + v.c;
}

Bits carry_out(const Instruction& in, Values v) {
    // How much can be taken from `a`, or added to it, before it wraps round.
    const bool subtracts = in.detail.as<Direction>() == Direction::subtract;
    const Bits room = truncate(subtracts ? v.a : ~v.a, in.type.bits);
    const Bits b = truncate(v.b, in.type.bits);
    return b > room || (b == room && v.c != 0);
}

/// One whose result and sources all have its type.
struct IntegerOperation {
    std::string_view name;
    unsigned sources;
    Formula formula;
};

constexpr IntegerOperation integer_operations[] = {
    {"add", 2, integer_sum},
    {"sub", 2, integer_difference},
    {"div", 2, quotient},
    {"rem", 2, integer_remainder},
    {"min", 2, [](const Instruction& in, Values v) { return lesser_of(v.a, v.b, in.type); }},
    {"max", 2, [](const Instruction& in, Values v) { return greater_of(v.a, v.b, in.type); }},
    {"neg", 1, [](const Instruction&, Values v) { return 0 - v.a; }},
    {"abs", 1, absolute_value},
    {"sad", 3, add_absolute_difference},
};

Part take_low_or_high(Decoder& decoder) {
    return decoder.require_choice<Part>({{"lo", Part::low}, {"hi", Part::high}});
}

/// The multi-word forms: `add.cc`, `subc`, `madc` and their kin.
bool decode_carrying(Decoder& decoder) {
    const bool carries_in = decoder.is_one_of({"addc", "subc", "madc"});
    if (!carries_in && !decoder.is_one_of({"add", "sub", "mad"})) return false;
    const bool carries_out = decoder.take("cc");
    if (!carries_in && !carries_out) return false;

    const Type type = decoder.take_type();
    Instruction sum{.a = decoder.source(1, type), .b = decoder.source(2, type), .formula = carried_sum, .type = type};
    sum.detail = decoder.name().starts_with("sub") ? Direction::subtract : Direction::add;
    if (decoder.name().starts_with("mad")) {
        Instruction multiply{.d = decoder.temporary(type), .a = sum.a, .b = sum.b, .formula = product, .type = type};
        multiply.detail = take_low_or_high(decoder);
        decoder.emit_lanewise(multiply);
        sum.a = multiply.d;
        sum.b = decoder.source(3, type);
    }
    if (carries_in) sum.c = decoder.builder.carry_flag();

    // The destination may be one of the sources, which the carry still needs.
    const Operand result = decoder.temporary(type);
    sum.d = result;
    decoder.emit_lanewise(sum);
    if (carries_out) {
        sum.d = decoder.builder.carry_flag();
        sum.formula = carry_out;
        decoder.emit_lanewise(sum);
    }
    decoder.emit_move(decoder.destination(0, type), result);
    return true;
}

bool decode_product(Decoder& decoder) {
    if (!decoder.is_one_of({"mul", "mad", "mul24", "mad24"})) return false;
    const std::string name(decoder.name());
    const Type type = decoder.take_type();
    Instruction in{.type = type};
    Type result = type;
    std::string form;
    if (decoder.take("wide")) {
        Decoder::require(type.bits < wide_bits);
        in.detail = Part::wide;
        result = {type.kind, static_cast<std::uint8_t>(2 * type.bits)};
        form = form_name(name + ".wide", type);
    } else {
        const Part part = take_low_or_high(decoder);
        in.detail = part;
        if (part == Part::low) form = form_name(name + ".lo", type);
    }

    const bool narrow = name.ends_with("24");
    if (name.starts_with("mul")) {
        in.formula = narrow ? product24 : product;
        decoder.emit_formula(in, result, {type, type}, form);
    } else {
        in.formula = narrow ? multiply_add24 : multiply_add;
        decoder.emit_formula(in, result, {type, type, result}, form);
    }
    return true;
}

bool decode_dot_product(Decoder& decoder) {
    Instruction in;
    if (decoder.name() == "dp4a") {
        in.formula = dot_product<4>;
        in.detail = Part::low;
    } else if (decoder.name() == "dp2a") {
        in.formula = dot_product<2>;
        in.detail = take_low_or_high(decoder);
    } else {
        return false;
    }
    in.type = decoder.take_type();
    in.from = decoder.take_type();
    decoder.emit_formula(in, ptx::b32, {ptx::b32, ptx::b32, ptx::b32});
    return true;
}

bool decode_listed_operation(Decoder& decoder) {
    for (const IntegerOperation& operation : integer_operations) {
        if (operation.name != decoder.name()) continue;
        const Instruction in{
            .formula = operation.formula, .type = decoder.take_type(), .saturate = decoder.take("sat")};
        std::string form;
        if (!in.saturate) form = form_name(operation.name, in.type);
        decoder.emit_formula(in, in.type, std::vector<Type>(operation.sources, in.type), form);
        return true;
    }
    return false;
}

}  // namespace

bool decode_integer(Decoder& decoder) {
    return decode_carrying(decoder) || decode_product(decoder) || decode_dot_product(decoder) ||
           decode_listed_operation(decoder);
}

}  // namespace kgrade::emulator
