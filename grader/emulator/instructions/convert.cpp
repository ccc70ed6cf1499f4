// `cvt`, from `from` to `type`.
#include <algorithm>
#include <bit>
#include <cmath>

#include "emulator/instructions/families.hpp"
#include "emulator/instructions/lanewise.hpp"
#include "emulator/instructions/numbers.hpp"

namespace kgrade::emulator {
namespace {

struct Conversion {
    bool to_integral = false;   ///< `.rni` and its kin: the rounding is to a value with no fraction.
    bool stays_finite = false;  ///< `.satfinite`
};

Bits largest_integer(Type type) { return low_ones(type.is_signed() ? type.bits - 1 : type.bits); }

std::int64_t smallest_integer(Type type) {
    if (!type.is_signed()) return 0;
    return sign_extend(sign_bit(type), type.bits);
}

Bits integer_to_integer(const Instruction& in, Values v) {
    const Bits value = extend(v.a, in.from);
    if (!in.saturate) return extend(value, in.type);
    if (is_negative(value, in.from)) return std::max(static_cast<std::int64_t>(value), smallest_integer(in.type));
    return std::min(value, largest_integer(in.type));
}

double round_to_integral(double value, Rounding rounding) {
    switch (rounding) {
        case Rounding::nearest: return std::nearbyint(value);
        case Rounding::zero: return std::trunc(value);
        case Rounding::down: return std::floor(value);
        default: return std::ceil(value);
    }
}

// `.ftz` applies to floats alone, on either side.
double source_value(const Instruction& in, Bits bits) {
    if (in.flush && in.from == ptx::f32) bits = flush_subnormal(bits, in.from);
    const double value = to_double(bits, in.from);
    if (in.detail.as<Conversion>().to_integral) return round_to_integral(value, in.rounding);
    return value;
}

Bits float_result(const Instruction& in, double value) {
    value = clamped(in, value);
    if (in.detail.as<Conversion>().stays_finite) {
        const double largest = largest_finite(in.type);
        value = std::clamp(value, -largest, largest);
    }
    const Bits bits = from_double(value, in.type, in.rounding);
    if (in.flush && in.type == ptx::f32) return flush_subnormal(bits, in.type);
    return bits;
}

Bits float_to_integer(const Instruction& in, Values v) {
    const double value = source_value(in, v.a);
    if (std::isnan(value)) {
        const bool involves_wide_type = in.from.bits == wide_bits || in.type.bits == wide_bits;
        return involves_wide_type ? extend(sign_bit(in.type), in.type) : 0;
    }
    const double past_largest = std::ldexp(1.0, std::bit_width(largest_integer(in.type)));
    if (value >= past_largest) return largest_integer(in.type);
    if (value <= static_cast<double>(smallest_integer(in.type))) return smallest_integer(in.type);
    if (value < 0) return static_cast<std::int64_t>(value);
    return static_cast<Bits>(value);
}

/// `upper + lower` as a double, where `upper` is zero or the larger in magnitude.
double sum_rounded(double upper, double lower, Rounding rounding) {
    const double nearest = upper + lower;
    const double error = lower - (nearest - upper);
    if (rounding == Rounding::nearest || error == 0) return nearest;

    const bool wants_down = rounding == Rounding::down || (rounding == Rounding::zero && nearest > 0);
    const bool went_down = error > 0;
    if (went_down == wants_down) return nearest;
    return std::nextafter(nearest, wants_down ? -HUGE_VAL : HUGE_VAL);
}

Bits integer_to_float(const Instruction& in, Values v) {
    // Each word is exact as a double, where the 64 bits together may not be.
    const Bits value = extend(v.a, in.from);
    const double lower = low_word(value);
    double upper = high_word(value);
    if (in.from.is_signed()) upper = static_cast<std::int32_t>(high_word(value));
    upper *= 0x1p32;

    if (in.type.bits < wide_bits) return float_result(in, sum_rounded_to_odd(upper, lower));
    return float_result(in, sum_rounded(upper, lower, in.rounding));
}

/// It keeps its sign and the top of its payload.
Bits narrowed_double_nan(Bits bits, Type to) {
    const FloatFormat format = format_of(to);
    const Bits sign = has_bit(bits, wide_bits - 1) ? sign_bit(to) : 0;
    const int lost_bits = double_format.fraction_bits - format.fraction_bits;
    const Bits payload = truncate(bits, double_format.fraction_bits) >> lost_bits;
    return sign | format.infinity() | format.quiet_bit() | payload;
}

/// Which bits survive differs from one conversion to the next, as the card's record shows.
Bits converted_nan(const Instruction& in, Bits bits) {
    if (in.from == ptx::f64) return narrowed_double_nan(bits, in.type);
    if (in.type == ptx::f64) {
        if (in.flush) bits = canonical_float_nan;
        return float_result(in, to_double(bits, in.from));
    }
    if (in.from == ptx::bf16 && in.type == ptx::f32 && !in.flush) return bits << half_word_bits;
    if (in.rounding == Rounding::away) return bits & tf32_mask;
    return float_result(in, NAN);
}

Bits float_to_float(const Instruction& in, Values v) {
    const double value = source_value(in, v.a);
    if (in.type.pair) {
        const Bits high = float_result(in, value);
        const Bits low = float_result(in, source_value(in, v.b));
        return low | (high << half_word_bits);
    }
    if (std::isnan(value) && !in.saturate) return converted_nan(in, v.a);
    return float_result(in, value);
}

Formula conversion_formula(Type from, Type to) {
    if (from.is_float()) return to.is_float() ? float_to_float : float_to_integer;
    return to.is_float() ? integer_to_float : integer_to_integer;
}

Instruction take_conversion(Decoder& decoder) {
    Instruction in{.type = decoder.take_type(), .from = decoder.take_type()};
    Decoder::require(!in.from.pair && in.type != ptx::pred && in.from != ptx::pred);
    in.formula = conversion_formula(in.from, in.type);

    in.rounding = decoder.take("rna") ? Rounding::away : decoder.take_rounding();
    const auto integral_rounding = decoder.take_choice<Rounding>(
        {{"rni", Rounding::nearest}, {"rzi", Rounding::zero}, {"rmi", Rounding::down}, {"rpi", Rounding::up}});
    if (integral_rounding) in.rounding = *integral_rounding;
    in.detail = Conversion{.to_integral = integral_rounding.has_value(), .stays_finite = decoder.take("satfinite")};
    in.flush = decoder.take("ftz");
    in.saturate = decoder.take("sat");
    in.relu = decoder.take("relu");
    return in;
}

}  // namespace

bool decode_convert(Decoder& decoder) {
    if (decoder.name() != "cvt") return false;
    Instruction in = take_conversion(decoder);
    const bool only_resizes = in.formula == integer_to_integer && !in.saturate && in.from.bits >= word_bits;
    if (only_resizes && in.type.bits == word_bits && decoder.destination(0, in.type).kind == Operand::word) {
        const Operand from = decoder.source(1, in.from);
        decoder.emit_move(decoder.destination(0, in.type), from.low());
    } else if (in.type.pair) {
        in.spread = Spread::all;
        decoder.emit_formula(in, in.type, {in.from, in.from});
    } else if (only_resizes && in.type.bits == wide_bits) {
        decoder.emit_formula(in, in.type, {in.from}, form_name("widen", in.from));
    } else {
        decoder.emit_formula(in, in.type, {in.from});
    }
    return true;
}

}  // namespace kgrade::emulator
