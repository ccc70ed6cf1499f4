#include "emulator/instructions/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "emulator/program/decoder.hpp"

namespace kgrade::emulator {
namespace {

struct Format {
    int fraction_bits;
    int bias;
};

Format format_of(Type type) {
    if (type.kind == Type::tf32) return {10, 127};
    if (type.kind == Type::bfloat) return {7, 127};
    return type.bits == 16 ? Format{10, 15} : type.bits == 32 ? Format{23, 127} : Format{52, 1023};
}

bool rounds_outwards(Rounding rounding, bool negative, double whole, double rest) {
    switch (rounding) {
        case Rounding::nearest: return rest > 0.5 || (rest == 0.5 && std::fmod(whole, 2) != 0);
        case Rounding::away: return rest >= 0.5;
        case Rounding::down: return negative && rest > 0;
        case Rounding::up: return !negative && rest > 0;
        case Rounding::zero: break;
    }
    return false;
}

}  // namespace

double decode(std::uint64_t bits, Type type) {
    if (type.bits == 64) return std::bit_cast<double>(bits);
    if (type.bits == 32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    if (type.kind == Type::bfloat) return std::bit_cast<float>(static_cast<std::uint32_t>(bits << 16));
    const auto sign = static_cast<std::uint32_t>(bits & 0x8000) << 16;
    const auto rest = static_cast<std::uint32_t>(bits & 0x7FFF) << 13;
    if ((bits & 0x7C00) == 0x7C00) return std::bit_cast<float>(sign | 0x7F80'0000 | rest);
    return std::bit_cast<float>(sign | rest) * 0x1p112;
}

std::uint64_t encode(double value, Type type, Rounding rounding) {
    if (type.bits == 64) return std::bit_cast<std::uint64_t>(value);
    if (std::isnan(value)) return type.kind == Type::tf32 ? 0x7FFF'E000 : truncate(~std::uint64_t{0}, type.bits - 1);
    if (type.kind == Type::ieee && type.bits == 32 && rounding == Rounding::nearest) {
        return std::bit_cast<std::uint32_t>(static_cast<float>(value));
    }
    const auto [fraction_bits, bias] = format_of(type);
    const bool negative = std::signbit(value);
    const std::uint64_t infinity = static_cast<std::uint64_t>(2 * bias + 1) << fraction_bits;
    std::uint64_t magnitude = std::isinf(value) ? infinity : 0;
    if (value != 0 && std::isfinite(value)) {
        const int exponent = std::max(std::ilogb(value), 1 - bias);
        const double scaled = std::ldexp(std::fabs(value), fraction_bits - exponent);
        const double whole = std::floor(scaled);
        // A carry out of the fraction lands in the exponent, which is just right.
        magnitude = (static_cast<std::uint64_t>(exponent + bias - 1) << fraction_bits) +
                    static_cast<std::uint64_t>(whole) +
                    (rounds_outwards(rounding, negative, whole, scaled - whole) ? 1 : 0);
        if (magnitude >= infinity) magnitude = rounds_outwards(rounding, negative, 0, 0.75) ? infinity : infinity - 1;
    }
    if (type.kind == Type::tf32) magnitude <<= 13;
    return magnitude | std::uint64_t{negative} << (type.bits - 1);
}

std::uint64_t flush_subnormal(std::uint64_t bits, Type type) {
    const std::uint64_t sign = std::uint64_t{1} << (type.bits - 1);
    return (bits & (sign - 1)) >> format_of(type).fraction_bits == 0 ? bits & sign : bits;
}

double largest_finite(Type type) {
    return decode(encode(std::numeric_limits<double>::max(), type, Rounding::zero), type);
}

double round_to_odd(double exact_part, double rest) {
    const double sum = exact_part + rest;
    if (!std::isfinite(sum)) return sum;
    const double share = sum - exact_part;
    const double error = (exact_part - (sum - share)) + (rest - share);
    if (error == 0 || (std::bit_cast<std::uint64_t>(sum) & 1) != 0) return sum;
    return std::nextafter(sum, error * std::numeric_limits<double>::infinity());
}

std::optional<Rounding> take_rounding(Decoder& decoder) {
    const auto choice = decoder.take_one_of({"rn", "rz", "rm", "rp"});
    return choice ? std::optional(static_cast<Rounding>(*choice)) : std::nullopt;
}

}  // namespace kgrade::emulator
