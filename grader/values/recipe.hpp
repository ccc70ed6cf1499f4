// Input values as a pure function of a recipe and an index, so that the host, the emulator and the GPU make the same
// bits, in any order, and a large input never has to be stored or copied. Datasets depend on every step here.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "values/element.hpp"

namespace kgrade {

struct Recipe {
    ElementType type = ElementType::float32;
    std::uint64_t key = 0;  ///< `key` and `stream` are the two halves of a 128-bit seed.
    std::uint64_t stream = 0;
    double low = -1;
    double high = 1;
    bool whole = false;     ///< Whole numbers from `low` to `high`, both included. Always so for int32.
    bool absolute = false;  ///< The magnitudes of the same values.
};

/// Sixteen bytes of an array: four 32-bit elements or two 64-bit ones.
struct alignas(16) ValueGroup {
    std::uint32_t words[4];
};

/// Philox 4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). It is spelled out here because handouts compile this file, and
/// must need no library.
KGRADE_PORTABLE inline ValueGroup philox(std::uint64_t key, std::uint64_t counter_low, std::uint64_t counter_high) {
    using Word = std::uint32_t;
    ValueGroup state{{Word(counter_low), Word(counter_low >> 32), Word(counter_high), Word(counter_high >> 32)}};
    for (Word round = 0; round < 10; ++round) {
        const std::uint64_t first = std::uint64_t{0xD2511F53} * state.words[0];
        const std::uint64_t second = std::uint64_t{0xCD9E8D57} * state.words[2];
        state = {{Word(second >> 32) ^ state.words[1] ^ (Word(key) + round * 0x9E3779B9U), Word(second),
                  Word(first >> 32) ^ state.words[3] ^ (Word(key >> 32) + round * 0xBB67AE85U), Word(first)}};
    }
    return state;
}

KGRADE_PORTABLE inline double value_at_fraction(const Recipe& recipe, double fraction) {
    const bool whole = recipe.whole || recipe.type == ElementType::int32;
    const double value = fma(recipe.high - recipe.low + (whole ? 1 : 0), fraction, recipe.low);
    const double rounded = whole ? fmin(floor(value), recipe.high) : value;
    return recipe.absolute ? fabs(rounded) : rounded;
}

/// Bytes `16 * group` to `16 * group + 15` of the array.
KGRADE_PORTABLE inline ValueGroup value_group(const Recipe& recipe, std::uint64_t group) {
    using Word = std::uint32_t;
    const ValueGroup bits = philox(recipe.key, group, recipe.stream);
    ValueGroup values{};
    if (recipe.type == ElementType::float64) {
        for (int i = 0; i < 4; i += 2) {
            const std::uint64_t mantissa = (std::uint64_t{bits.words[i]} << 21) | (bits.words[i + 1] >> 11);
            const double value = value_at_fraction(recipe, static_cast<double>(mantissa) * 0x1p-53);
            memcpy(&values.words[i], &value, sizeof value);
        }
        return values;
    }
    for (int i = 0; i < 4; ++i) {
        const double value = value_at_fraction(recipe, bits.words[i] * 0x1p-32);
        if (recipe.type == ElementType::int32) {
            values.words[i] = static_cast<Word>(static_cast<std::int64_t>(value));
        } else {
            const auto narrow = static_cast<float>(value);
            memcpy(&values.words[i], &narrow, sizeof narrow);
        }
    }
    return values;
}

}  // namespace kgrade
