#include <algorithm>
#include <cmath>

#include "emulator/instructions/families.hpp"
#include "emulator/instructions/lanewise.hpp"
#include "emulator/instructions/numbers.hpp"

namespace kgrade::emulator {
namespace {

using u64 = std::uint64_t;
using In = const Instruction&;

enum ConversionFlag : std::uint8_t { to_whole = 1, keep_finite = 2 };

u64 largest(Type type) { return truncate(~u64{0}, type.bits - (type.is_signed() ? 1 : 0)); }
u64 smallest(Type type) { return type.is_signed() ? ~largest(type) : 0; }

u64 integer_to_integer(In in, Values v) {
    const u64 value = extend(v.a, in.from);
    if (!in.saturate) return extend(value, in.type);
    if (!in.from.is_signed() || value >> 63 == 0) return std::min(value, largest(in.type));
    return in.type.is_signed() ? std::max(value, smallest(in.type)) : 0;
}

double round_to_whole(double value, Rounding rounding) {
    if (rounding == Rounding::nearest) return std::nearbyint(value);
    return rounding == Rounding::zero   ? std::trunc(value)
           : rounding == Rounding::down ? std::floor(value)
                                        : std::ceil(value);
}

double operand(In in, u64 bits) {
    const double value = decode(in.flush && in.from == ptx::f32 ? flush_subnormal(bits, in.from) : bits, in.from);
    return (in.mode & to_whole) != 0 ? round_to_whole(value, in.rounding) : value;
}

u64 result(In in, double value) {
    if (in.saturate) value = value > 0 ? std::min(value, 1.0) : 0;
    if (in.relu && value <= 0) value = 0;
    if ((in.mode & keep_finite) != 0) value = std::clamp(value, -largest_finite(in.type), largest_finite(in.type));
    const u64 bits = encode(value, in.type, in.rounding);
    return in.flush && in.type == ptx::f32 ? flush_subnormal(bits, in.type) : bits;
}

u64 float_to_integer(In in, Values v) {
    const double value = operand(in, v.a);
    if (std::isnan(value)) {
        return in.from.bits == 64 || in.type.bits == 64 ? extend(u64{1} << (in.type.bits - 1), in.type) : 0;
    }
    if (value >= std::ldexp(1.0, std::bit_width(largest(in.type)))) return largest(in.type);
    if (value <= static_cast<double>(static_cast<std::int64_t>(smallest(in.type)))) return smallest(in.type);
    return value < 0 ? static_cast<u64>(static_cast<std::int64_t>(value)) : static_cast<u64>(value);
}

u64 integer_to_float(In in, Values v) {
    const u64 value = extend(v.a, in.from);
    // Both parts are exact as doubles.
    const double lower = static_cast<double>(value & 0xFFFF'FFFF);
    const double upper = 0x1p32 * (in.from.is_signed() ? static_cast<double>(static_cast<std::int64_t>(value) >> 32)
                                                       : static_cast<double>(value >> 32));
    if (in.type.bits < 64) return result(in, round_to_odd(upper, lower));
    const double nearest = upper + lower;
    const double error = lower - (nearest - upper);
    const bool down = in.rounding == Rounding::down || (in.rounding == Rounding::zero && nearest > 0);
    if (in.rounding == Rounding::nearest || error == 0 || (error > 0) == down) return result(in, nearest);
    return result(in, std::nextafter(nearest, down ? -INFINITY : INFINITY));
}

/// Some conversions keep a NaN's sign and the top of its payload.
u64 converted_nan(In in, u64 bits) {
    if (in.from == ptx::f64) {
        const unsigned fraction = in.type == ptx::f16 ? 10 : in.type == ptx::bf16 ? 7 : in.type == ptx::f32 ? 23 : 52;
        const u64 quiet_nan = truncate(~u64{0}, in.type.bits - 1) >> (fraction - 1) << (fraction - 1);
        return bits >> 63 << (in.type.bits - 1) | quiet_nan | truncate(bits, 52) >> (52 - fraction);
    }
    if (in.type == ptx::f64) return result(in, decode(in.flush ? 0x7FFF'FFFF : bits, in.from));
    if (in.from == ptx::bf16 && in.type == ptx::f32 && !in.flush) return bits << 16;
    return in.rounding == Rounding::away ? bits & 0xFFFF'E000 : result(in, NAN);
}

u64 float_to_float(In in, Values v) {
    if (in.type.pair) return result(in, operand(in, v.a)) << 16 | result(in, operand(in, v.b));
    const double value = operand(in, v.a);
    return std::isnan(value) && !in.saturate ? converted_nan(in, v.a) : result(in, value);
}

}  // namespace

bool decode_convert(Decoder& decoder) {
    if (decoder.name() != "cvt") return false;
    Instruction in;
    in.type = decoder.take_type();
    in.from = decoder.take_type();
    in.rounding = decoder.take("rna") ? Rounding::away : take_rounding(decoder).value_or(Rounding::nearest);
    if (const auto whole = decoder.take_one_of({"rni", "rzi", "rmi", "rpi"})) {
        in.rounding = static_cast<Rounding>(*whole);
        in.mode = to_whole;
    }
    if (decoder.take("satfinite")) in.mode |= keep_finite;
    in.flush = decoder.take("ftz");
    in.saturate = decoder.take("sat");
    in.relu = decoder.take("relu");
    Decoder::require(!in.from.pair && in.type != ptx::pred && in.from != ptx::pred);
    if (in.from.is_float()) {
        in.formula = in.type.is_float() ? float_to_float : float_to_integer;
    } else {
        in.formula = in.type.is_float() ? integer_to_float : integer_to_integer;
    }
    const bool only_resizes = in.formula == integer_to_integer && !in.saturate && in.from.bits >= 32;
    if (only_resizes && in.type.bits == 32 && decoder.destination(0, in.type).kind == Operand::word) {
        decoder.emit_move(decoder.destination(0, in.type), decoder.source(1, in.from).low());
    } else if (in.type.pair) {
        in.spread = Spread::all;
        decoder.emit_formula(in, in.type, {in.from, in.from});
    } else {
        decoder.emit_formula(in, in.type, {in.from},
                             only_resizes && in.type.bits == 64 ? form_name("widen", in.from) : "");
    }
    return true;
}

}  // namespace kgrade::emulator
