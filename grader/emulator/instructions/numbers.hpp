// Values of PTX's types as raw bits.
#pragma once

#include <cstdint>
#include <optional>

#include "emulator/program/instruction.hpp"

namespace kgrade::emulator {

class Decoder;

constexpr std::uint64_t truncate(std::uint64_t value, unsigned bits) {
    return bits >= 64 ? value : value & ((std::uint64_t{1} << bits) - 1);
}

constexpr std::int64_t sign_extend(std::uint64_t value, unsigned bits) {
    return static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
}

/// An integer of `type` as 64 bits.
constexpr std::uint64_t extend(std::uint64_t value, Type type) {
    return type.is_signed() ? static_cast<std::uint64_t>(sign_extend(value, type.bits)) : truncate(value, type.bits);
}

constexpr bool is_less(std::uint64_t a, std::uint64_t b, Type type) {
    return type.is_signed() ? sign_extend(a, type.bits) < sign_extend(b, type.bits)
                            : truncate(a, type.bits) < truncate(b, type.bits);
}

/// One value of a floating-point type, exactly.
double decode(std::uint64_t bits, Type type);
/// NaN becomes the card's one NaN, except as a double.
std::uint64_t encode(double value, Type type, Rounding rounding);
/// Zero of the same sign for a subnormal.
std::uint64_t flush_subnormal(std::uint64_t bits, Type type);
double largest_finite(Type type);

/// `exact_part + rest`, rounded so that rounding it again, to a float or less, is as good as rounding once.
double round_to_odd(double exact_part, double rest);

/// Takes `.rn`, `.rz`, `.rm` or `.rp`.
std::optional<Rounding> take_rounding(Decoder& decoder);

}  // namespace kgrade::emulator
