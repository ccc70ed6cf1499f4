// Values of PTX's types as raw bits.
#pragma once

#include <cstdint>

#include "emulator/program/instruction.hpp"

namespace kgrade::emulator {

constexpr Bits all_bits = ~Bits{0};
constexpr Bits byte_mask = 0xFF;

/// What a card gives for any NaN that is a float.
constexpr Word canonical_float_nan = 0x7FFF'FFFF;
/// TF32 is a float whose other bits are zero.
constexpr Word tf32_mask = 0xFFFF'E000;

/// The lowest `count` bits.
constexpr Bits truncate(Bits value, unsigned count) {
    if (count >= wide_bits) return value;
    return value & ((Bits{1} << count) - 1);
}

constexpr Bits low_ones(unsigned count) { return truncate(all_bits, count); }
constexpr bool has_bit(Bits value, unsigned position) { return ((value >> position) & 1) != 0; }
constexpr Bits sign_bit(Type type) { return Bits{1} << (type.bits - 1); }

/// The lowest `count` bits as a signed number.
constexpr std::int64_t sign_extend(Bits value, unsigned count) {
    const unsigned unused = wide_bits - count;
    return static_cast<std::int64_t>(value << unused) >> unused;
}

/// An integer of `type` as 64 bits.
constexpr Bits extend(Bits value, Type type) {
    if (type.is_signed()) return sign_extend(value, type.bits);
    return truncate(value, type.bits);
}

constexpr bool is_negative(Bits value, Type type) { return type.is_signed() && (value & sign_bit(type)) != 0; }

constexpr bool is_less(Bits a, Bits b, Type type) {
    if (type.is_signed()) return sign_extend(a, type.bits) < sign_extend(b, type.bits);
    return truncate(a, type.bits) < truncate(b, type.bits);
}

constexpr Bits lesser_of(Bits a, Bits b, Type type) { return is_less(a, b, type) ? a : b; }
constexpr Bits greater_of(Bits a, Bits b, Type type) { return is_less(a, b, type) ? b : a; }

struct FloatFormat {
    int fraction_bits;
    int bias;

    /// That of the least normal number.
    [[nodiscard]] constexpr int least_exponent() const { return 1 - bias; }
    [[nodiscard]] constexpr Bits infinity() const { return static_cast<Bits>(2 * bias + 1) << fraction_bits; }
    [[nodiscard]] constexpr Bits quiet_bit() const { return Bits{1} << (fraction_bits - 1); }
};

constexpr FloatFormat half_format{.fraction_bits = 10, .bias = 15};
constexpr FloatFormat bfloat_format{.fraction_bits = 7, .bias = 127};
constexpr FloatFormat tf32_format{.fraction_bits = 10, .bias = 127};
constexpr FloatFormat float_format{.fraction_bits = 23, .bias = 127};
constexpr FloatFormat double_format{.fraction_bits = 52, .bias = 1023};

constexpr FloatFormat format_of(Type type) {
    if (type.kind == Type::tf32) return tf32_format;
    if (type.kind == Type::bfloat) return bfloat_format;
    if (type.bits == half_word_bits) return half_format;
    if (type.bits == word_bits) return float_format;
    return double_format;
}

/// One value of a floating-point type, exactly.
double to_double(Bits bits, Type type);
/// NaN becomes the card's one NaN, except as a double.
Bits from_double(double value, Type type, Rounding rounding = Rounding::nearest);
/// Zero of the same sign for a subnormal.
Bits flush_subnormal(Bits bits, Type type);
double largest_finite(Type type);

/// Applies `.sat`, which keeps a result between 0 and 1 and makes NaN 0, and `.relu`, which lets NaN through.
inline double clamped(const Instruction& in, double value) {
    if (in.saturate && !(value > 0)) return 0;
    if (in.saturate && value > 1) return 1;
    if (in.relu && value <= 0) return 0;
    return value;
}

/// `a + b`, rounded so that rounding it again, to a float or less, is as good as rounding once.
double sum_rounded_to_odd(double a, double b);

/// A number in the text as a value of `type`.
Bits literal_bits(const ptx::Operand& literal, Type type);

}  // namespace kgrade::emulator
