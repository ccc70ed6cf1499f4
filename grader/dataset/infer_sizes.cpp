#include <fmt/core.h>

#include <climits>
#include <optional>

#include "dataset/dataset.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// An extent's expression in the spec, and what it must come to.
struct Equation {
    std::string expression;
    std::int64_t extent = 0;
};

struct GivenShape {
    const Argument* argument = nullptr;
    Shape shape;
};

/// The same elements, with as many extents as the argument has.
Shape with_rank_of(const Argument& argument, const Shape& given) {
    const std::size_t rank = argument.shape.size();
    Shape shape = given;
    if (rank == 0 && element_count(shape) == 1) shape.clear();
    // A column vector saved as n x 1 is a vector too.
    if (rank == 1 && shape.size() > 1) std::erase(shape, 1);
    if (shape.size() > rank) {
        throw InputError(
            fmt::format("{} is {}, but it must be [{}]", argument.name, describe(given), join(argument.shape, "][")));
    }
    shape.insert(shape.begin(), rank - shape.size(), 1);
    return shape;
}

/// The least value of `size` at which the expression reaches its extent, if `size` is all that it still needs.
std::optional<std::int64_t> solve_for(const std::string& size, const Equation& equation, Sizes sizes) {
    const auto extent_at = [&](std::int64_t value) {
        sizes[size] = value;
        return evaluate(equation.expression, sizes);
    };
    try {
        constexpr std::int64_t far_value = 1 << 20;
        const bool depends_on_size = extent_at(1) != extent_at(far_value);
        if (!depends_on_size) return std::nullopt;
        std::int64_t low = 1;
        std::int64_t high = INT_MAX;
        while (low < high) {
            const std::int64_t middle = low + (high - low) / 2;
            if (extent_at(middle) < equation.extent) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        // A size is 0 only where even 1 gives too much.
        return low == 1 && extent_at(1) > equation.extent && extent_at(0) == equation.extent ? 0 : low;
    } catch (const InputError&) {  // It needs another size as well.
        return std::nullopt;
    }
}

/// From the first equation that tells it, if any does.
void learn_size(const std::string& size, const std::vector<Equation>& equations, Sizes& known) {
    for (const Equation& equation : equations) {
        const std::optional<std::int64_t> value = solve_for(size, equation, known);
        if (!value) continue;
        known[size] = *value;
        return;
    }
}

}  // namespace

Sizes infer_sizes(const Assignment& assignment, const std::map<std::string, Shape>& shapes, Sizes known) {
    std::vector<GivenShape> given;
    std::vector<Equation> equations;
    for (const Argument& argument : assignment.arguments) {
        if (!shapes.contains(argument.name)) continue;
        const Shape shape = with_rank_of(argument, shapes.at(argument.name));
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            equations.push_back({.expression = argument.shape[axis], .extent = shape[axis]});
        }
        given.push_back({.argument = &argument, .shape = shape});
    }

    // One size may be needed to tell another, so each gets as many turns as there are sizes.
    const std::vector<const Argument*> sizes = assignment.of_kind(ArgumentKind::size);
    for (std::size_t turn = 0; turn < sizes.size(); ++turn) {
        for (const Argument* size : sizes) {
            if (!known.contains(size->name)) learn_size(size->name, equations, known);
        }
    }

    for (const Argument* size : sizes) {
        if (known.contains(size->name)) continue;
        throw UndeterminedSize(fmt::format("the arrays' shapes do not tell the size '{}'", size->name));
    }
    for (const GivenShape& array : given) {
        const Shape wanted = array.argument->shape_at(known);
        if (wanted == array.shape) continue;
        throw InputError(fmt::format("{} is {}, but with {} it must be {}", array.argument->name, describe(array.shape),
                                     assignment.describe(known), describe(wanted)));
    }
    return known;
}

}  // namespace kgrade
