#include "values/array.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include "system/text.hpp"

namespace kgrade {
namespace {

template <class Element, class Value>
Element element_from(Value value) {
    using Limits = std::numeric_limits<Element>;
    if constexpr (Limits::is_integer) {
        if (std::isnan(value) || value <= static_cast<Value>(Limits::lowest())) return Limits::lowest();
        if (value >= static_cast<Value>(Limits::max())) return Limits::max();
    }
    if constexpr (Limits::is_specialized) {
        return static_cast<Element>(value);
    } else {
        return Element(static_cast<double>(value));
    }
}

template <class Element>
void store_element(std::byte* bytes, std::uint64_t index, Element element) {
    std::memcpy(bytes + index * sizeof element, &element, sizeof element);
}

template <class Value>
Array array_of(ElementType type, Shape shape, std::span<const Value> values) {
    Array array{.type = type, .shape = std::move(shape)};
    array.bytes.resize(values.size() * size_of(type));
    visit_element_type(type, [&](auto zero) {
        for (std::size_t i = 0; i < values.size(); ++i) {
            store_element(array.bytes.data(), i, element_from<decltype(zero)>(values[i]));
        }
    });
    return array;
}

template <class Value>
std::vector<Value> elements_as(const Array& array) {
    if (array.is_recipe_only() && array.count() > 0) return elements_as<Value>(array.spelled_out());
    std::vector<Value> all(array.count());
    visit_element_type(array.type, [&](auto zero) {
        for (std::size_t i = 0; i < all.size(); ++i) {
            all[i] = static_cast<Value>(load_element<decltype(zero)>(array.bytes.data(), i));
        }
    });
    return all;
}

bool holds_poison_at(const Array& array, std::uint64_t index) {
    return visit_element_type(
        array.type, [&](auto zero) { return is_poison(load_element<decltype(zero)>(array.bytes.data(), index)); });
}

/// The end of a range as a recipe holds it: a double, and the whole number that the end has beyond it.
std::pair<double, int> split_end(ElementType type, Number end) {
    auto rounded = static_cast<double>(end);
    if (!traits_of(type).exceeds_double()) return {rounded, 0};
    if (std::fabs(rounded) > std::fabs(end)) rounded = std::nextafter(rounded, 0.0);
    return {rounded, static_cast<int>(end - rounded)};
}

}  // namespace

Number element_at(ElementType type, const std::byte* bytes, std::uint64_t index) {
    return visit_element_type(
        type, [&](auto zero) { return static_cast<Number>(load_element<decltype(zero)>(bytes, index)); });
}

Number rounded_to(ElementType type, Number value) {
    return visit_element_type(type,
                              [&](auto zero) { return static_cast<Number>(element_from<decltype(zero)>(value)); });
}

bool can_hold(ElementType type, Number value) {
    const Number held = rounded_to(type, value);
    if (traits_of(type).is_integer) return held == value;
    return std::isfinite(held);
}

void set_range(Recipe& recipe, Number low, Number high) {
    std::tie(recipe.low, recipe.low_rest) = split_end(recipe.type, low);
    std::tie(recipe.high, recipe.high_rest) = split_end(recipe.type, high);
}

Number low_of(const Recipe& recipe) { return Number{recipe.low} + recipe.low_rest; }
Number high_of(const Recipe& recipe) { return Number{recipe.high} + recipe.high_rest; }

Recipe second_poison(ElementType type) {
    constexpr std::uint8_t value = ~poison_word & 0xFF;
    return {.type = type, .low = value, .high = value};
}

Array Array::from_values(ElementType type, Shape shape, std::span<const double> values) {
    return array_of(type, std::move(shape), values);
}

Array Array::from_values(ElementType type, Shape shape, std::span<const Number> values) {
    return array_of(type, std::move(shape), values);
}

Array Array::holding(Shape shape, std::span<const Number> values) {
    for (const ElementType type : {widest_element_type, ElementType::int64, ElementType::uint64}) {
        const auto is_kept = [&](Number value) { return rounded_to(type, value) == value; };
        if (std::ranges::all_of(values, is_kept)) return from_values(type, std::move(shape), values);
    }
    return from_values(widest_element_type, std::move(shape), values);
}

Number Array::at(std::uint64_t index) const {
    if (!is_recipe_only()) return element_at(type, bytes.data(), index);
    const std::uint64_t per_group = sizeof(ValueGroup) / size_of(type);
    const ValueGroup group = value_group(*recipe, index / per_group);
    return element_at(type, reinterpret_cast<const std::byte*>(&group), index % per_group);
}

bool Array::is_unwritten(std::uint64_t index) const {
    if (!unwritten.empty()) return unwritten[index];
    return holds_poison_at(*this, index);
}

void Array::settle_unwritten(const Array& again) {
    const Number second = low_of(second_poison(type));
    unwritten.resize(count());
    for (std::size_t i = 0; i < unwritten.size(); ++i)
        unwritten[i] = holds_poison_at(*this, i) && again.at(i) == second;
}

std::vector<Number> Array::numbers() const { return elements_as<Number>(*this); }

std::vector<double> Array::values() const { return elements_as<double>(*this); }

Array Array::spelled_out() const {
    Array array{.type = type, .shape = shape, .bytes = bytes};
    if (!is_recipe_only()) return array;
    const std::size_t length = count() * size_of(type);
    array.bytes.resize(length);
    for (std::size_t offset = 0; offset < length; offset += sizeof(ValueGroup)) {
        const ValueGroup group = value_group(*recipe, offset / sizeof group);
        std::memcpy(&array.bytes[offset], &group, std::min(sizeof group, length - offset));
    }
    return array;
}

Array Array::absolute() const {
    Array array{.type = type, .shape = shape, .recipe = recipe};
    if (array.recipe) {
        array.recipe->absolute = true;
        return array;
    }
    array.bytes = bytes;
    if (!traits_of(type).is_signed) return array;
    visit_element_type(type, [&](auto zero) {
        using Element = decltype(zero);
        const std::uint64_t elements = count();
        for (std::uint64_t i = 0; i < elements; ++i) {
            const auto value = static_cast<Number>(load_element<Element>(bytes.data(), i));
            store_element(array.bytes.data(), i, element_from<Element>(std::fabs(value)));
        }
    });
    return array;
}

Array Array::with_zeros_for(bool (*is_replaced)(double value)) const {
    std::vector<Number> all = numbers();
    std::ranges::replace_if(
        all, [&](Number value) { return is_replaced(static_cast<double>(value)); }, 0);
    return from_values(type, shape, all);
}

bool Array::is_finite() const {
    if (traits_of(type).is_integer) return true;
    const std::uint64_t stored = bytes.size() / size_of(type);
    for (std::uint64_t i = 0; i < stored; ++i) {
        if (!std::isfinite(at(i))) return false;
    }
    return true;
}

std::optional<std::uint64_t> Array::first_nan() const {
    const std::uint64_t stored = bytes.size() / size_of(type);
    for (std::uint64_t i = 0; i < stored; ++i) {
        if (std::isnan(at(i))) return i;
    }
    return std::nullopt;
}

std::string element_name(const std::string& array, const Shape& shape, std::int64_t index) {
    if (shape.empty()) return array;
    std::string subscripts;
    for (std::size_t axis = shape.size() - 1; axis > 0; --axis) {
        // Division rounds towards zero, so just before the array this gives a[0][-1], which is what the student
        // computed. a[-1][63] would be a riddle.
        const std::int64_t extent = std::max<std::int64_t>(shape[axis], 1);
        subscripts.insert(0, fmt::format("[{}]", index % extent));
        index /= extent;
    }
    return fmt::format("{}[{}]{}", array, index, subscripts);
}

std::string describe(const Shape& shape) {
    if (shape.empty()) return "a single value";
    std::vector<std::string> extents;
    for (const std::int64_t extent : shape) extents.push_back(std::to_string(extent));
    return join(extents, " x ");
}

}  // namespace kgrade
