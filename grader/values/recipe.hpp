// Input values as a pure function of a recipe and an index, so that the host, the emulator and the GPU make the same
// bits, in any order, and a large input never has to be stored or copied. Datasets depend on every step here.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "values/element.hpp"

namespace kgrade {

struct Recipe {
    ElementType type = ElementType::float32;
    std::uint64_t key = 0;  ///< `key` and `stream` are the two halves of a 128-bit seed.
    std::uint64_t stream = 0;
    double low = -1;
    double high = 1;
    bool whole = false;     ///< Whole numbers from `low` to `high`, both included. Always so for an integer type.
    bool absolute = false;  ///< The magnitudes of the same values.
    // What an end of a 64-bit integer's range has beyond its double, which is rounded towards zero.
    int low_rest = 0;
    int high_rest = 0;
};

/// Sixteen bytes: of an array, or of random bits.
struct alignas(16) ValueGroup {
    std::uint32_t words[4];
};

KGRADE_PORTABLE inline std::uint32_t low_word(std::uint64_t value) { return static_cast<std::uint32_t>(value); }
KGRADE_PORTABLE inline std::uint32_t high_word(std::uint64_t value) { return static_cast<std::uint32_t>(value >> 32); }

/// Philox 4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). It is spelled out here because handouts compile this file, and
/// must need no library.
KGRADE_PORTABLE inline ValueGroup philox(std::uint64_t key, std::uint64_t counter_low, std::uint64_t counter_high) {
    constexpr std::uint32_t rounds = 10;
    constexpr std::uint64_t first_multiplier = 0xD2511F53;
    constexpr std::uint64_t second_multiplier = 0xCD9E8D57;
    constexpr std::uint32_t first_key_step = 0x9E3779B9;
    constexpr std::uint32_t second_key_step = 0xBB67AE85;

    ValueGroup state{{low_word(counter_low), high_word(counter_low), low_word(counter_high), high_word(counter_high)}};
    for (std::uint32_t round = 0; round < rounds; ++round) {
        const std::uint32_t first_key = low_word(key) + round * first_key_step;
        const std::uint32_t second_key = high_word(key) + round * second_key_step;
        const std::uint64_t first = first_multiplier * state.words[0];
        const std::uint64_t second = second_multiplier * state.words[2];
        state.words[0] = high_word(second) ^ state.words[1] ^ first_key;
        state.words[1] = low_word(second);
        state.words[2] = high_word(first) ^ state.words[3] ^ second_key;
        state.words[3] = low_word(first);
    }
    return state;
}

/// The `place`th half of `bits`.
KGRADE_PORTABLE inline std::uint64_t two_words_of(const ValueGroup& bits, int place) {
    return std::uint64_t{bits.words[2 * place]} << 32 | bits.words[2 * place + 1];
}

/// The `place`th fraction in [0, 1) that `bits` hold. An element wider than a word takes two words, for 53 bits.
template <class Element>
KGRADE_PORTABLE double fraction_for(const ValueGroup& bits, int place) {
    if constexpr (sizeof(Element) > sizeof(std::uint32_t)) {
        return static_cast<double>(two_words_of(bits, place) >> 11) * 0x1p-53;
    } else {
        return bits.words[place] * 0x1p-32;
    }
}

/// The 64-bit integer that lies `bits` / 2^64 of the way through the recipe's range. No double comes between, so every
/// value of the range can come out.
template <class Element>
KGRADE_PORTABLE Element wide_integer_at(const Recipe& recipe, std::uint64_t bits) {
    const std::uint64_t low = static_cast<std::uint64_t>(static_cast<Element>(recipe.low)) + recipe.low_rest;
    const std::uint64_t high = static_cast<std::uint64_t>(static_cast<Element>(recipe.high)) + recipe.high_rest;
    const __uint128_t width = __uint128_t{high - low} + 1;
    std::uint64_t value = low + static_cast<std::uint64_t>((width * bits) >> 64);
    const bool is_negative = std::numeric_limits<Element>::is_signed && (value >> 63) != 0;
    if (recipe.absolute && is_negative) value = 0 - value;
    return static_cast<Element>(value);
}

/// The value that lies `fraction` of the way through the recipe's range.
template <class Element>
KGRADE_PORTABLE Element element_at_fraction(const Recipe& recipe, double fraction) {
    constexpr bool is_integer = std::numeric_limits<Element>::is_integer;
    const bool whole = is_integer || recipe.whole;
    double width = recipe.high - recipe.low;
    if (whole) width += 1;
    double value = fma(width, fraction, recipe.low);
    if (whole) value = fmin(floor(value), recipe.high);
    if (recipe.absolute) value = fabs(value);
    if constexpr (is_integer) {
        // The magnitude of the lowest value does not fit its type. Through an integer, it wraps alike everywhere.
        return static_cast<Element>(static_cast<std::int64_t>(value));
    } else {
        return static_cast<Element>(value);
    }
}

template <class Element>
KGRADE_PORTABLE Element drawn_element(const Recipe& recipe, const ValueGroup& bits, int place) {
    if constexpr (std::numeric_limits<Element>::is_integer && sizeof(Element) == sizeof(std::uint64_t)) {
        return wide_integer_at<Element>(recipe, two_words_of(bits, place));
    } else {
        return element_at_fraction<Element>(recipe, fraction_for<Element>(bits, place));
    }
}

template <class Element>
KGRADE_PORTABLE ValueGroup value_group_as(const Recipe& recipe, std::uint64_t group) {
    constexpr int per_group = sizeof(ValueGroup) / sizeof(Element);
    constexpr int per_draw = per_group < 4 ? per_group : 4;  // No element has less than a word of random bits.
    constexpr int draws = per_group / per_draw;

    Element elements[per_group];
    for (int draw = 0; draw < draws; ++draw) {
        const ValueGroup bits = philox(recipe.key, group * draws + draw, recipe.stream);
        for (int place = 0; place < per_draw; ++place) {
            elements[draw * per_draw + place] = drawn_element<Element>(recipe, bits, place);
        }
    }
    ValueGroup values;
    memcpy(&values, elements, sizeof values);
    return values;
}

/// Bytes `16 * group` to `16 * group + 15` of the array.
KGRADE_PORTABLE inline ValueGroup value_group(const Recipe& recipe, std::uint64_t group) {
    return visit_element_type(recipe.type, [&](auto zero) { return value_group_as<decltype(zero)>(recipe, group); });
}

}  // namespace kgrade
