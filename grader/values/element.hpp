// The one table of element types, and all that follows from it. The GPU's kernels and the handouts compile this file
// too, so it is C++17 and needs no library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>
#include <vector>

// Marks code that the host and the GPU share.
#ifdef __CUDACC__
#define KGRADE_PORTABLE __host__ __device__
#else
#define KGRADE_PORTABLE
#endif

// ROW(the name in a spec, the type that holds one element, the name in `solve`'s signature, the header of that name)
//
// To add a type, add a row. Other code asks `traits_of` or `visit_element_type`, and names a type only as a default.
#define KGRADE_ELEMENT_TYPES(ROW)                             \
    ROW(float32, float, "float", "")                          \
    ROW(float64, double, "double", "")                        \
    ROW(int32, int, "int", "")                                \
    ROW(uint8, unsigned char, "unsigned char", "")            \
    ROW(uint32, unsigned int, "unsigned int", "")             \
    ROW(int64, long long, "long long", "")                    \
    ROW(uint64, unsigned long long, "unsigned long long", "") \
    ROW(float16, kgrade::Float16, "__half", "cuda_fp16.h")    \
    ROW(bfloat16, kgrade::Bfloat16, "__nv_bfloat16", "cuda_bf16.h")

namespace kgrade {

/// A floating-point number of 16 bits, for storing only: arithmetic on it is a float's. It converts by integer steps,
/// so every compiler and every card gives the same bits.
template <int fraction_width>
struct ShortFloat {
    static constexpr int fraction_bits = fraction_width;
    static constexpr int exponent_bits = 15 - fraction_bits;
    static constexpr int bias = (1 << (exponent_bits - 1)) - 1;
    static constexpr std::uint16_t sign_bit = 0x8000;
    static constexpr std::uint16_t infinity_bits = ((1 << exponent_bits) - 1) << fraction_bits;
    static constexpr std::uint16_t nan_bits = 0x7FFF;

    std::uint16_t bits;

    ShortFloat() = default;

    /// Rounds once, to the nearest, with ties to even.
    KGRADE_PORTABLE ShortFloat(double value) {  // NOLINT(google-explicit-constructor)
        std::uint64_t wide = 0;
        memcpy(&wide, &value, sizeof wide);
        const auto sign = static_cast<std::uint16_t>((wide >> 48) & sign_bit);
        bits = value == value ? sign | rounded_magnitude(wide << 1 >> 1) : nan_bits;
    }

    KGRADE_PORTABLE operator float() const {  // NOLINT(google-explicit-constructor)
        constexpr int shift = 23 - fraction_bits;
        constexpr std::uint32_t float_infinity = 0x7F80'0000;
        constexpr std::uint32_t float_bias = 127;
        const std::uint32_t magnitude = bits & ~std::uint32_t{sign_bit};
        float value = float_of(magnitude << shift);
        if (magnitude >= infinity_bits) {
            value = float_of(magnitude << shift | float_infinity);
        } else {
            value *= float_of((2 * float_bias - bias) << 23);  // The exponent still has its own bias.
        }
        return (bits & sign_bit) != 0 ? -value : value;
    }

private:
    KGRADE_PORTABLE static float float_of(std::uint32_t word) {
        float value = 0;
        memcpy(&value, &word, sizeof value);
        return value;
    }

    /// `wide` is the bits of a double that is neither negative nor NaN.
    KGRADE_PORTABLE static std::uint16_t rounded_magnitude(std::uint64_t wide) {
        constexpr int wide_fraction_bits = 52;
        constexpr int wide_bias = 1023;
        constexpr std::uint64_t leading_one = std::uint64_t{1} << wide_fraction_bits;
        const int exponent = static_cast<int>(wide >> wide_fraction_bits) - wide_bias;
        if (exponent > bias) return infinity_bits;
        if (exponent < -bias - fraction_bits) return 0;

        const int stored_exponent = exponent > -bias ? exponent : 1 - bias;
        const int dropped = wide_fraction_bits - fraction_bits + stored_exponent - exponent;
        const std::uint64_t significand = leading_one | (wide & (leading_one - 1));
        const std::uint64_t is_odd = (significand >> dropped) & 1;
        const std::uint64_t units = (significand + (std::uint64_t{1} << (dropped - 1)) - 1 + is_odd) >> dropped;
        // The leading one, and a carry out of the fraction, land in the exponent, which is just right.
        return static_cast<std::uint16_t>(((stored_exponent + bias - 1) << fraction_bits) + units);
    }
};

using Float16 = ShortFloat<10>;
using Bfloat16 = ShortFloat<7>;

#define KGRADE_ENUMERATOR(name, Element, cpp_name, header) name,
enum class ElementType { KGRADE_ELEMENT_TYPES(KGRADE_ENUMERATOR) };
#undef KGRADE_ENUMERATOR

/// Of a size argument, which is an `int`.
constexpr ElementType size_element_type = ElementType::int32;
/// A double. It holds any value of any other type but the 64-bit integers.
constexpr ElementType widest_element_type = ElementType::float64;

struct ElementTraits {
    ElementType type{};
    std::string_view spec_name;
    std::string_view host_name;    ///< In plain C++, after this header.
    std::string_view cpp_name;     ///< In CUDA C++, after `cuda_header`.
    std::string_view cuda_header;  ///< Empty for C++'s own types.
    std::size_t size = 0;
    bool is_integer = false;
    bool is_signed = false;
    int digits = 0;              ///< Binary ones, without the sign.
    double largest = 0;          ///< Of the finite values; 0 for an integer type.
    double rounding_unit = 0;    ///< The largest relative error of one rounding; 0 for an integer type.
    double smallest_normal = 0;  ///< Smaller values may be flushed to zero; 0 for an integer type.

    [[nodiscard]] constexpr bool is_short_float() const { return !is_integer && size < sizeof(float); }
    /// Whether it has values that no double holds.
    [[nodiscard]] constexpr bool exceeds_double() const { return digits > std::numeric_limits<double>::digits; }
};

constexpr double power_of_two(int exponent) {
    double power = 1;
    for (; exponent > 0; --exponent) power *= 2;
    for (; exponent < 0; ++exponent) power /= 2;
    return power;
}

/// `traits` has the names.
template <class Element>
constexpr ElementTraits with_limits(ElementTraits traits) {
    using Limits = std::numeric_limits<Element>;
    traits.size = sizeof(Element);
    if constexpr (Limits::is_specialized) {
        traits.is_integer = Limits::is_integer;
        traits.is_signed = Limits::is_signed;
        traits.digits = Limits::digits;
        if constexpr (!Limits::is_integer) {
            traits.largest = Limits::max();
            traits.smallest_normal = Limits::min();
        }
    } else {
        traits.is_signed = true;
        traits.digits = Element::fraction_bits + 1;
        traits.largest = (2 - power_of_two(-Element::fraction_bits)) * power_of_two(Element::bias);
        traits.smallest_normal = power_of_two(1 - Element::bias);
    }
    if (!traits.is_integer) traits.rounding_unit = power_of_two(-traits.digits);
    return traits;
}

/// Every type, in the enum's order.
#define KGRADE_TRAITS(name, Element, cpp_name, header) \
    with_limits<Element>({ElementType::name, #name, #Element, cpp_name, header}),
inline constexpr ElementTraits element_types[] = {KGRADE_ELEMENT_TYPES(KGRADE_TRAITS)};
#undef KGRADE_TRAITS

constexpr const ElementTraits& traits_of(ElementType type) { return element_types[static_cast<std::size_t>(type)]; }
constexpr std::size_t size_of(ElementType type) { return traits_of(type).size; }

/// Calls `visitor` with a zero of the type that holds one element:
///     visit_element_type(type, [&](auto zero) { return work<decltype(zero)>(); });
template <class Visitor>
KGRADE_PORTABLE auto visit_element_type(ElementType type, Visitor visitor) {
#define KGRADE_CASE(name, Element, cpp_name, header) \
    case ElementType::name: return visitor(static_cast<Element>(0));
    switch (type) { KGRADE_ELEMENT_TYPES(KGRADE_CASE) }
#undef KGRADE_CASE
    __builtin_unreachable();
}

/// Memory that nothing has written repeats this word: a NaN both as a float and, doubled, as a double, with a payload
/// that no arithmetic produces.
constexpr std::uint32_t poison_word = 0x7FF5'DEAD;

/// The word that an array of narrower elements repeats instead, so that each element holds the same. Two bytes make a
/// NaN of both short types.
KGRADE_PORTABLE constexpr std::uint32_t poison_word_for(std::size_t element_bytes) {
    if (element_bytes == 1) return (poison_word & 0xFF) * 0x0101'0101;
    if (element_bytes == 2) return (poison_word >> 16) * 0x0001'0001;
    return poison_word;
}

/// Whether `element` is what unwritten memory holds. An integer may be so by right.
template <class Element>
KGRADE_PORTABLE bool is_poison(Element element) {
    static_assert(sizeof element <= sizeof(std::uint64_t));
    constexpr std::uint64_t word = poison_word_for(sizeof element);
    constexpr std::uint64_t poison = (word << 32 | word) >> (64 - 8 * sizeof element);
    std::uint64_t bits = 0;
    memcpy(&bits, &element, sizeof element);
    return bits == poison;
}

/// Extents of a row-major array, outermost first. A scalar has none.
using Shape = std::vector<std::int64_t>;

inline std::uint64_t element_count(const Shape& shape) {
    std::uint64_t count = 1;
    for (const std::int64_t extent : shape) count *= static_cast<std::uint64_t>(extent);
    return count;
}

}  // namespace kgrade
