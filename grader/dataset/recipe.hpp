// Input values as a pure function of a recipe and an index, so that the host, the emulator and the GPU make the same
// bits, in any order, and a large input never has to be stored or copied. Datasets depend on every step here.
#pragma once

#include <Random123/philox.h>

#include <cmath>
#include <cstdint>
#include <cstring>

#include "spec/element.hpp"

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

KGRADE_PORTABLE inline double value_at_fraction(const Recipe& recipe, double fraction) {
    const bool whole = recipe.whole || recipe.type == ElementType::int32;
    const double value = fma(recipe.high - recipe.low + (whole ? 1 : 0), fraction, recipe.low);
    const double rounded = whole ? fmin(floor(value), recipe.high) : value;
    return recipe.absolute ? fabs(rounded) : rounded;
}

/// Bytes `16 * group` to `16 * group + 15` of the array.
KGRADE_PORTABLE inline ValueGroup value_group(const Recipe& recipe, std::uint64_t group) {
    using Word = std::uint32_t;
    const philox4x32_ctr_t counter = {{Word(group), Word(group >> 32), Word(recipe.stream), Word(recipe.stream >> 32)}};
    const philox4x32_key_t key = {{Word(recipe.key), Word(recipe.key >> 32)}};
    const philox4x32_ctr_t bits = philox4x32(counter, key);
    ValueGroup values{};
    if (recipe.type == ElementType::float64) {
        for (int i = 0; i < 4; i += 2) {
            const std::uint64_t mantissa = (std::uint64_t{bits.v[i]} << 21) | (bits.v[i + 1] >> 11);
            const double value = value_at_fraction(recipe, static_cast<double>(mantissa) * 0x1p-53);
            memcpy(&values.words[i], &value, sizeof value);
        }
        return values;
    }
    for (int i = 0; i < 4; ++i) {
        const double value = value_at_fraction(recipe, bits.v[i] * 0x1p-32);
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
