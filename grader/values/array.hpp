#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "values/element.hpp"
#include "values/number.hpp"
#include "values/recipe.hpp"

namespace kgrade {

/// A row-major array, held as its bytes, as the recipe that makes them, or as both.
struct Array {
    ElementType type = ElementType::float32;
    Shape shape;
    std::vector<std::byte> bytes;
    std::optional<Recipe> recipe;
    /// Of an output of integers, once `settle_unwritten` has told which of them nothing wrote.
    std::vector<bool> unwritten;

    /// Each value is rounded to `type`, and an integer is held to its range.
    static Array from_values(ElementType type, Shape shape, std::span<const double> values);
    static Array from_values(ElementType type, Shape shape, std::span<const Number> values);
    /// Of doubles, or of 64-bit integers where only those hold every value.
    static Array holding(Shape shape, std::span<const Number> values);

    [[nodiscard]] std::uint64_t count() const { return element_count(shape); }
    [[nodiscard]] bool is_recipe_only() const { return recipe && bytes.empty(); }
    [[nodiscard]] Number at(std::uint64_t index) const;
    [[nodiscard]] std::vector<Number> numbers() const;
    /// For statistics: a 64-bit integer may be rounded.
    [[nodiscard]] std::vector<double> values() const;
    /// The same values as bytes.
    [[nodiscard]] Array spelled_out() const;
    [[nodiscard]] Array absolute() const;
    [[nodiscard]] Array with_zeros_for(bool (*is_replaced)(double value)) const;

    // A recipe makes only finite values, so these look at the bytes alone.
    [[nodiscard]] bool is_finite() const;
    [[nodiscard]] std::optional<std::uint64_t> first_nan() const;

    // Of an output, which must have its bytes.
    /// Whether nothing wrote the element. Until that is settled, whether it holds the poison that an output starts
    /// with.
    [[nodiscard]] bool is_unwritten(std::uint64_t index) const;
    /// An integer may equal the poison by right, and only a second call can tell.
    /// `again` is the same elements after a second call, which started from `second_poison`.
    void settle_unwritten(const Array& again);
};

template <class Element>
Element load_element(const std::byte* bytes, std::uint64_t index) {
    Element element;
    std::memcpy(&element, bytes + index * sizeof element, sizeof element);
    return element;
}

Number element_at(ElementType type, const std::byte* bytes, std::uint64_t index);

/// The nearest value of the type. An integer is cut towards zero, and held to its range.
Number rounded_to(ElementType type, Number value);
/// Whether `value` is still finite as a `type`, and for an integer type, unchanged.
bool can_hold(ElementType type, Number value);

// The ends of a recipe's range, exactly.
void set_range(Recipe& recipe, Number low, Number high);
Number low_of(const Recipe& recipe);
Number high_of(const Recipe& recipe);

/// Makes one value throughout, which is not the poison. For an integer type.
Recipe second_poison(ElementType type);

/// "c[3][7]". The index may lie outside the array.
std::string element_name(const std::string& array, const Shape& shape, std::int64_t index);
/// "8 x 10".
std::string describe(const Shape& shape);

}  // namespace kgrade
