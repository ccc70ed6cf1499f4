// The one table of element types, and all that follows from it. The GPU's kernels and the handouts compile this file
// too, so it is C++17 and needs no library.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>
#include <vector>

// Marks code that the host and the GPU share.
#ifdef __CUDACC__
#define KGRADE_PORTABLE __device__
#else
#define KGRADE_PORTABLE
#endif

// ROW(the name in a spec, the type that holds one element, the name in `solve`'s signature)
//
// To add a type, add a row. Other code asks `traits_of` or `visit_element_type`, and names a type only as a default.
// That is all for C++'s own number types. A class such as __half also needs its header, and a type in HDF5.
#define KGRADE_ELEMENT_TYPES(ROW)  \
    ROW(float32, float, "float")   \
    ROW(float64, double, "double") \
    ROW(int32, std::int32_t, "int")

namespace kgrade {

#define KGRADE_ENUMERATOR(name, Element, cpp_name) name,
enum class ElementType { KGRADE_ELEMENT_TYPES(KGRADE_ENUMERATOR) };
#undef KGRADE_ENUMERATOR

/// Of a size argument, which is an `int`.
constexpr ElementType size_element_type = ElementType::int32;
/// A double. It holds any value of any type, so numbers are read, compared and printed in it.
constexpr ElementType widest_element_type = ElementType::float64;

struct ElementTraits {
    ElementType type{};
    std::string_view spec_name;
    std::string_view cpp_name;
    std::size_t size = 0;
    bool is_integer = false;
    bool is_signed = false;
    /// The finite values. An integer type's range ends where a double would stop telling neighbours apart.
    double lowest = 0;
    double highest = 0;
    double rounding_unit = 0;    ///< The largest relative error of one rounding; 0 for an integer type.
    double smallest_normal = 0;  ///< Smaller values may be flushed to zero; 0 for an integer type.
};

template <class Element>
constexpr ElementTraits make_element_traits(ElementType type, std::string_view spec_name, std::string_view cpp_name) {
    using Limits = std::numeric_limits<Element>;
    ElementTraits traits{type, spec_name, cpp_name};
    traits.size = sizeof(Element);
    traits.is_integer = Limits::is_integer;
    traits.is_signed = Limits::is_signed;
    traits.lowest = static_cast<double>(Limits::lowest());
    traits.highest = static_cast<double>(Limits::max());
    if (traits.is_integer) {
        constexpr double largest_exact = 0x1p53 - 1;
        traits.lowest = std::max(traits.lowest, -largest_exact);
        traits.highest = std::min(traits.highest, largest_exact);
    } else {
        traits.rounding_unit = static_cast<double>(Limits::epsilon()) / 2;
        traits.smallest_normal = static_cast<double>(Limits::min());
    }
    return traits;
}

/// Every type, in the enum's order.
#define KGRADE_TRAITS(name, Element, cpp_name) make_element_traits<Element>(ElementType::name, #name, cpp_name),
inline constexpr ElementTraits element_types[] = {KGRADE_ELEMENT_TYPES(KGRADE_TRAITS)};
#undef KGRADE_TRAITS

constexpr const ElementTraits& traits_of(ElementType type) { return element_types[static_cast<std::size_t>(type)]; }
constexpr std::size_t size_of(ElementType type) { return traits_of(type).size; }

/// Calls `visitor` with a zero of the type that holds one element:
///     visit_element_type(type, [&](auto zero) { return work<decltype(zero)>(); });
template <class Visitor>
KGRADE_PORTABLE auto visit_element_type(ElementType type, Visitor visitor) {
#define KGRADE_CASE(name, Element, cpp_name) \
    case ElementType::name: return visitor(static_cast<Element>(0));
    switch (type) { KGRADE_ELEMENT_TYPES(KGRADE_CASE) }
#undef KGRADE_CASE
    __builtin_unreachable();
}

/// Memory that nothing has written repeats this word: a NaN both as a float and, doubled, as a double, with a payload
/// that no arithmetic produces.
constexpr std::uint32_t poison_word = 0x7FF5'DEAD;

/// Whether `element` is what unwritten memory holds. One that is narrower than the word may be any part of it.
template <class Element>
KGRADE_PORTABLE bool is_poison(Element element) {
    static_assert(sizeof element <= sizeof(std::uint64_t));
    constexpr std::uint64_t two_words = std::uint64_t{poison_word} << 32 | poison_word;
    constexpr std::uint64_t element_mask = ~std::uint64_t{0} >> (64 - 8 * sizeof element);
    std::uint64_t bits = 0;
    memcpy(&bits, &element, sizeof element);
    for (std::size_t offset = 0; offset < sizeof poison_word; offset += sizeof element) {
        const std::uint64_t part = (two_words >> (8 * offset)) & element_mask;
        if (bits == part) return true;
    }
    return false;
}

/// Extents of a row-major array, outermost first. A scalar has none.
using Shape = std::vector<std::int64_t>;

inline std::uint64_t element_count(const Shape& shape) {
    std::uint64_t count = 1;
    for (const std::int64_t extent : shape) count *= static_cast<std::uint64_t>(extent);
    return count;
}

}  // namespace kgrade
