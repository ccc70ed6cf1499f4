// Logic, shifts and bit fields.
#include <algorithm>
#include <bit>
#include <string_view>
#include <vector>

#include "emulator/instructions/families.hpp"
#include "emulator/instructions/lanewise.hpp"
#include "emulator/instructions/numbers.hpp"

namespace kgrade::emulator {
namespace {

/// The answer of a search that finds no bit.
constexpr Bits no_such_bit = all_bits;

struct BitModifiers {
    bool shift_amount = false;  ///< `bfind` says how far the bit is from the top.
    bool rightwards = false;    ///< Of `shf`.
    bool clamps = false;        ///< A count above 32 is taken for 32, and does not wrap round.
};

/// A count of bits within a word, after `.wrap` or `.clamp`.
Bits bit_count(const Instruction& in, Bits operand) {
    if (in.detail.as<BitModifiers>().clamps) return std::min(low_word(operand), word_bits);
    return operand % word_bits;
}

Bits logical_not(const Instruction& in, Values v) { return truncate(v.a, in.type.bits) == 0; }
Bits count_ones(const Instruction& in, Values v) { return std::popcount(truncate(v.a, in.type.bits)); }

Bits count_leading_zeros(const Instruction& in, Values v) {
    return in.type.bits - std::bit_width(truncate(v.a, in.type.bits));
}

Bits shift_left(const Instruction&, Values v) {
    const Word count = low_word(v.b);
    return count < wide_bits ? v.a << count : 0;
}

Bits shift_right(const Instruction& in, Values v) {
    const Word count = low_word(v.b);
    if (in.type.is_signed()) return sign_extend(v.a, in.type.bits) >> std::min(count, wide_bits - 1);
    return count < wide_bits ? truncate(v.a, in.type.bits) >> count : 0;
}

Bits reverse_bits(const Instruction& in, Values v) {
    Bits result = 0;
    for (unsigned i = 0; i < in.type.bits; ++i) result = (result << 1) | Bits{has_bit(v.a, i)};
    return result;
}

/// The highest bit that differs from the sign.
Bits find_top_bit(const Instruction& in, Values v) {
    Bits value = extend(v.a, in.type);
    if (is_negative(value, in.type)) value = ~value;
    const Bits width = std::bit_width(value);
    if (width == 0) return no_such_bit;
    if (in.detail.as<BitModifiers>().shift_amount) return in.type.bits - width;
    return width - 1;
}

/// `c` bits of `a`, from bit `b` on.
Bits extract_field(const Instruction& in, Values v) {
    const Bits start = v.b & byte_mask;
    const Bits length = v.c & byte_mask;
    const Bits width = in.type.bits;
    Bits mask = 0;
    Bits field = 0;
    if (start < width) {
        mask = low_ones(std::min(length, width - start));
        field = (v.a >> start) & mask;
    }
    const bool negative = in.type.is_signed() && length != 0 && has_bit(v.a, std::min(start + length, width) - 1);
    return negative ? field | ~mask : field;
}

/// `b`, with `e` bits from bit `c` on replaced by the lowest of `a`.
Bits insert_field(const Instruction& in, Values v) {
    const Bits start = v.c & byte_mask;
    if (start >= in.type.bits) return v.b;
    const Bits mask = low_ones(v.e & byte_mask) << start;
    return (v.b & ~mask) | ((v.a << start) & mask);
}

/// Each four bits of `c` pick one of the eight bytes of `a` and `b`. The highest asks for that byte's sign instead.
Bits permute_bytes(const Instruction&, Values v) {
    constexpr unsigned selector_bits = 4;
    const Bits bytes = join_words(low_word(v.a), low_word(v.b));
    Bits result = 0;
    for (unsigned i = 0; i < word_bytes; ++i) {
        const Bits selector = v.c >> (selector_bits * i);
        Bits byte = bytes >> (byte_bits * truncate(selector, selector_bits - 1));
        if (has_bit(selector, selector_bits - 1)) byte = ones_if(has_bit(byte, byte_bits - 1));
        result |= (byte & byte_mask) << (byte_bits * i);
    }
    return result;
}

/// `e` is a truth table. Its row number has a bit each for `a`, `b` and `c`, from the top.
Bits apply_truth_table(const Instruction&, Values v) {
    constexpr unsigned table_rows = 8;
    Bits result = 0;
    for (unsigned row = 0; row < table_rows; ++row) {
        if (!has_bit(v.e, row)) continue;
        const auto matching = [&](Bits input, unsigned column) { return has_bit(row, column) ? input : ~input; };
        result |= matching(v.a, 2) & matching(v.b, 1) & matching(v.c, 0);
    }
    return result;
}

Bits funnel_shift(const Instruction& in, Values v) {
    const Bits both = join_words(low_word(v.a), low_word(v.b));
    const Bits count = bit_count(in, v.c);
    if (in.detail.as<BitModifiers>().rightwards) return both >> count;
    return high_word(both << count);
}

/// The position of the `c`th one in `a`, from bit `b` upwards, or downwards if `c` is negative.
Bits find_nth_set(const Instruction&, Values v) {
    const Bits base = v.b % word_bits;
    std::int64_t remaining = sign_extend(v.c, word_bits);
    if (remaining == 0) return has_bit(v.a, base) ? base : no_such_bit;

    const int step = remaining > 0 ? 1 : -1;
    // Below zero the position wraps round, which ends the loop too.
    for (Bits position = base; position < word_bits; position += step) {
        if (!has_bit(v.a, position)) continue;
        remaining -= step;
        if (remaining == 0) return position;
    }
    return no_such_bit;
}

Bits make_mask(const Instruction& in, Values v) { return low_ones(bit_count(in, v.b)) << bit_count(in, v.a); }

Bits extend_field(const Instruction& in, Values v) {
    const auto width = static_cast<std::uint8_t>(bit_count(in, v.b));
    if (width == 0) return 0;
    return extend(v.a, {in.type.kind, width});
}

struct BitOperation {
    std::string_view name;
    std::string_view operands;  ///< The result, then the sources: `t` for the instruction's type, `w` for a word.
    Formula formula;
    Spread spread = Spread::any;
};

constexpr BitOperation bit_operations[] = {
    {"and", "ttt", [](const Instruction&, Values v) { return v.a & v.b; }, Spread::unless_zero},
    {"or", "ttt", [](const Instruction&, Values v) { return v.a | v.b; }, Spread::unless_ones},
    {"xor", "ttt", [](const Instruction&, Values v) { return v.a ^ v.b; }},
    {"not", "tt", [](const Instruction&, Values v) { return ~v.a; }},
    {"cnot", "tt", logical_not},
    {"shl", "ttw", shift_left},
    {"shr", "ttw", shift_right},
    {"popc", "wt", count_ones},
    {"clz", "wt", count_leading_zeros},
    {"brev", "tt", reverse_bits},
    {"bfind", "wt", find_top_bit},
    {"bfe", "ttww", extract_field},
    {"bfi", "tttww", insert_field, Spread::all},
    {"prmt", "tttt", permute_bytes, Spread::all},
    {"lop3", "ttttw", apply_truth_table},
    {"shf", "tttw", funnel_shift},
    {"fns", "tttt", find_nth_set},
    {"bmsk", "ttt", make_mask},
    {"szext", "ttt", extend_field},
};

BitModifiers take_bit_modifiers(Decoder& decoder) {
    BitModifiers modifiers;
    if (decoder.name() == "bfind") modifiers.shift_amount = decoder.take("shiftamt");
    if (decoder.name() == "shf") modifiers.rightwards = decoder.require_choice<bool>({{"l", false}, {"r", true}});
    if (decoder.is_one_of({"shf", "bmsk", "szext"})) {
        modifiers.clamps = decoder.require_choice<bool>({{"wrap", false}, {"clamp", true}});
    }
    return modifiers;
}

void decode_bit_operation(Decoder& decoder, const BitOperation& operation) {
    Instruction in{.formula = operation.formula, .type = decoder.take_type(), .spread = operation.spread};
    in.detail = take_bit_modifiers(decoder);
    // Compilers join the two words of a value so.
    if (operation.name == "or" && in.type.bits == wide_bits) in.spread = Spread::all;

    const auto type_for = [&](char letter) { return letter == 't' ? in.type : ptx::b32; };
    std::vector<Type> sources;
    for (const char letter : operation.operands.substr(1)) sources.push_back(type_for(letter));
    decoder.emit_formula(in, type_for(operation.operands[0]), sources, form_name(operation.name, in.type));
}

}  // namespace

bool decode_bits(Decoder& decoder) {
    for (const BitOperation& operation : bit_operations) {
        if (operation.name != decoder.name()) continue;
        decode_bit_operation(decoder, operation);
        return true;
    }
    return false;
}

}  // namespace kgrade::emulator
