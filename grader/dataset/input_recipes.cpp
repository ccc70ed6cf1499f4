#include <cmath>

#include "dataset/dataset.hpp"
#include "system/digest.hpp"

namespace kgrade {
namespace {

/// One digit each, keeping the range's sign, so that a divisor stays away from zero.
void narrow_to_digits(Recipe& recipe) {
    constexpr double largest = 5;
    if (recipe.low > 0) recipe.low = 1;
    if (recipe.low < 0) recipe.low = -largest;
    if (recipe.high > 0) recipe.high = largest;
    if (recipe.high < 0) recipe.high = -1;
}

}  // namespace

Arrays input_recipes(const Assignment& assignment, const Case& one, std::string_view seed) {
    Arrays inputs;
    for (const Argument& argument : assignment.arguments) {
        if (!argument.has_values()) continue;
        const Digest key = digest_of({seed, assignment.name, one.name, argument.name});
        const ValueRange range = argument.range_in(one);
        // A constant, or a range that the case itself states, is meant as it stands.
        const bool is_stated = one.values.contains(argument.name) || range.low == range.high;
        const bool has_whole_ends = std::floor(range.low) == range.low && std::floor(range.high) == range.high;
        Recipe recipe{
            .type = argument.type,
            .key = key.high,
            .stream = key.low,
            .whole = one.whole && (has_whole_ends || !is_stated),
        };
        set_range(recipe, range.low, range.high);
        if (one.whole && !is_stated && !traits_of(argument.type).is_integer) narrow_to_digits(recipe);
        inputs[argument.name] = {.type = argument.type, .shape = argument.shape_at(one.sizes), .recipe = recipe};
    }
    return inputs;
}

}  // namespace kgrade
