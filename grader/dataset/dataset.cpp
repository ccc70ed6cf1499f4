#include "dataset/dataset.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

struct Equation {
    const std::string& expression;
    std::int64_t extent;
};

/// The least value of `size` at which the expression reaches its extent, if `size` is all that it still needs.
std::optional<std::int64_t> solve_for(const std::string& size, const Equation& equation, Sizes sizes) {
    std::int64_t low = 1;
    std::int64_t high = INT_MAX;
    try {
        const auto value_at = [&](std::int64_t trial) {
            sizes[size] = trial;
            return evaluate(equation.expression, sizes);
        };
        if (value_at(1) == value_at(1 << 20)) return std::nullopt;
        while (low < high) {
            const std::int64_t middle = low + (high - low) / 2;
            if (value_at(middle) < equation.extent) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
    } catch (const InputError&) {
        return std::nullopt;
    }
    return low;
}

}  // namespace

Sizes infer_sizes(const Assignment& assignment, const std::map<std::string, Shape>& shapes, Sizes known) {
    std::map<const Argument*, Shape> padded;
    std::vector<Equation> equations;
    for (const Argument& argument : assignment.arguments) {
        const auto given = shapes.find(argument.name);
        if (given == shapes.end()) continue;
        Shape& shape = padded[&argument] = given->second;
        if (argument.shape.empty() && element_count(shape) == 1) shape.clear();
        // A column vector saved as n x 1 is a vector too.
        if (shape.size() > argument.shape.size() && argument.shape.size() == 1) std::erase(shape, 1);
        if (shape.size() > argument.shape.size()) {
            throw InputError(fmt::format("{} is {}, but it must be [{}]", argument.name, describe(given->second),
                                         join(argument.shape, "][")));
        }
        shape.insert(shape.begin(), argument.shape.size() - shape.size(), 1);
        for (std::size_t axis = 0; axis < shape.size(); ++axis)
            equations.push_back({argument.shape[axis], shape[axis]});
    }
    const std::vector<const Argument*> sizes = assignment.of_kind(ArgumentKind::size);
    for (std::size_t round = 0; round < sizes.size(); ++round) {
        for (const Argument* size : sizes) {
            for (const Equation& equation : equations) {
                if (known.contains(size->name)) break;
                if (const auto value = solve_for(size->name, equation, known)) known[size->name] = *value;
            }
        }
    }
    for (const Argument* size : sizes) {
        if (!known.contains(size->name))
            throw UndeterminedSize(fmt::format("the arrays' shapes do not tell the size '{}'", size->name));
    }
    for (const auto& [argument, shape] : padded) {
        if (const Shape wanted = argument->shape_at(known); wanted != shape) {
            throw InputError(fmt::format("{} is {}, but with {} it must be {}", argument->name, describe(shape),
                                         assignment.describe(known), describe(wanted)));
        }
    }
    return known;
}

Arrays input_recipes(const Assignment& assignment, const Case& one, std::string_view seed) {
    Arrays inputs;
    for (const Argument& argument : assignment.arguments) {
        if (!argument.has_values()) continue;
        const Digest key = digest_of({seed, assignment.name, one.name, argument.name});
        Recipe recipe{argument.type, key.high, key.low, argument.low, argument.high, one.whole};
        if (one.whole && argument.type != ElementType::int32) {
            // One digit each, keeping the range's sign, so that a divisor stays away from zero.
            recipe.low = argument.low > 0 ? 1 : argument.low < 0 ? -5 : 0;
            recipe.high = argument.high < 0 ? -1 : argument.high > 0 ? 5 : 0;
        }
        inputs[argument.name] = {argument.type, argument.shape_at(one.sizes), {}, recipe};
    }
    return inputs;
}

}  // namespace kgrade
