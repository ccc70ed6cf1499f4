#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "values/element.hpp"
#include "values/recipe.hpp"

namespace kgrade {

/// A row-major array, held as its bytes, as the recipe that makes them, or as both.
struct Array {
    ElementType type = ElementType::float32;
    Shape shape;
    std::vector<std::byte> bytes;
    std::optional<Recipe> recipe;

    /// Each value is rounded to `type`.
    static Array from_values(ElementType type, Shape shape, std::span<const double> values);

    [[nodiscard]] std::uint64_t count() const { return element_count(shape); }
    [[nodiscard]] double at(std::uint64_t index) const;
    [[nodiscard]] std::vector<double> values() const;
    /// The same values as bytes.
    [[nodiscard]] Array spelled_out() const;
    [[nodiscard]] Array absolute() const;
};

double element_at(ElementType type, const std::byte* bytes, std::uint64_t index);

/// "c[3][7]". The index may lie outside the array.
std::string element_name(const std::string& array, const Shape& shape, std::int64_t index);
/// "8 x 10".
std::string describe(const Shape& shape);

}  // namespace kgrade
