#include "emulator/instructions/numbers.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace kgrade::emulator {
namespace {

/// How far a fraction of ten bits lies from a float's.
constexpr int ten_bit_shift = float_format.fraction_bits - half_format.fraction_bits;

float as_float(Bits bits) { return std::bit_cast<float>(low_word(bits)); }

double half_to_double(Bits bits) {
    const Bits sign = (bits & sign_bit(ptx::f16)) << half_word_bits;
    const Bits magnitude = truncate(bits, half_word_bits - 1);
    const Bits as_in_float = sign | (magnitude << ten_bit_shift);
    if (magnitude >= half_format.infinity()) return as_float(as_in_float | float_format.infinity());
    // The exponent still has a half's bias.
    constexpr double bias_difference = 0x1p112;
    return as_float(as_in_float) * bias_difference;
}

/// Whether a magnitude of `units + rest`, in units of the last place, is rounded away from zero.
bool rounds_outwards(Rounding rounding, bool negative, double units, double rest) {
    switch (rounding) {
        case Rounding::nearest: return rest > 0.5 || (rest == 0.5 && std::fmod(units, 2) != 0);
        case Rounding::away: return rest >= 0.5;
        case Rounding::down: return negative && rest > 0;
        case Rounding::up: return !negative && rest > 0;
        case Rounding::zero: break;
    }
    return false;
}

/// Otherwise it stops at the largest finite number.
bool overflows_to_infinity(Rounding rounding, bool negative) {
    if (rounding == Rounding::down) return negative;
    if (rounding == Rounding::up) return !negative;
    return rounding != Rounding::zero;
}

/// The exponent and the fraction of a value that is not NaN.
Bits magnitude_bits(double value, FloatFormat format, Rounding rounding) {
    if (value == 0) return 0;
    if (std::isinf(value)) return format.infinity();

    const bool negative = std::signbit(value);
    const int exponent = std::max(std::ilogb(value), format.least_exponent());
    const double scaled = std::ldexp(std::fabs(value), format.fraction_bits - exponent);
    const double units = std::floor(scaled);
    // The leading one of a normal number, and a carry out of the fraction, land in the exponent, which is just right.
    Bits bits = static_cast<Bits>(exponent - format.least_exponent()) << format.fraction_bits;
    bits += static_cast<Bits>(units);
    if (rounds_outwards(rounding, negative, units, scaled - units)) ++bits;

    if (bits < format.infinity()) return bits;
    return overflows_to_infinity(rounding, negative) ? format.infinity() : format.infinity() - 1;
}

}  // namespace

double to_double(Bits bits, Type type) {
    if (type.bits == wide_bits) return std::bit_cast<double>(bits);
    if (type.bits == word_bits) return as_float(bits);
    if (type.kind == Type::bfloat) return as_float(bits << half_word_bits);
    return half_to_double(bits);
}

Bits from_double(double value, Type type, Rounding rounding) {
    if (type.bits == wide_bits) return std::bit_cast<Bits>(value);
    if (std::isnan(value)) {
        if (type.kind == Type::tf32) return canonical_float_nan & tf32_mask;
        return low_ones(type.bits - 1);
    }
    if (type.kind == Type::ieee && type.bits == word_bits && rounding == Rounding::nearest) {
        return std::bit_cast<Word>(static_cast<float>(value));
    }

    Bits bits = magnitude_bits(value, format_of(type), rounding);
    if (type.kind == Type::tf32) bits <<= ten_bit_shift;
    if (std::signbit(value)) bits |= sign_bit(type);
    return bits;
}

Bits flush_subnormal(Bits bits, Type type) {
    const Bits exponent = truncate(bits, type.bits - 1) >> format_of(type).fraction_bits;
    return exponent == 0 ? bits & sign_bit(type) : bits;
}

double largest_finite(Type type) {
    return to_double(from_double(std::numeric_limits<double>::max(), type, Rounding::zero), type);
}

double sum_rounded_to_odd(double a, double b) {
    const double sum = a + b;
    if (!std::isfinite(sum)) return sum;
    // Knuth's two-sum gives exactly what the rounding lost.
    const double share_of_b = sum - a;
    const double error = (a - (sum - share_of_b)) + (b - share_of_b);
    const bool is_odd = has_bit(std::bit_cast<Bits>(sum), 0);
    if (error == 0 || is_odd) return sum;
    return std::nextafter(sum, error * std::numeric_limits<double>::infinity());
}

Bits literal_bits(const ptx::Operand& literal, Type type) {
    if (literal.kind == ptx::Operand::integer || !type.is_float()) return literal.value;
    const Type written = literal.kind == ptx::Operand::single ? ptx::f32 : ptx::f64;
    if (type == written) return literal.value;
    return from_double(to_double(literal.value, written), type);
}

}  // namespace kgrade::emulator
