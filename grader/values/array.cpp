#include "values/array.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "system/text.hpp"

namespace kgrade {
namespace {

template <class Element>
double load(const std::byte* bytes, std::uint64_t index) {
    Element value;
    std::memcpy(&value, bytes + index * sizeof value, sizeof value);
    return value;
}

template <class Element>
void put(std::byte* bytes, std::uint64_t index, Element value) {
    std::memcpy(bytes + index * sizeof value, &value, sizeof value);
}

void store(ElementType type, std::byte* bytes, std::uint64_t index, double value) {
    switch (type) {
        case ElementType::float32: return put(bytes, index, static_cast<float>(value));
        case ElementType::float64: return put(bytes, index, value);
        case ElementType::int32:
            return put(bytes, index, static_cast<std::int32_t>(std::fmin(std::fmax(value, INT_MIN), INT_MAX)));
    }
}

}  // namespace

double element_at(ElementType type, const std::byte* bytes, std::uint64_t index) {
    if (type == ElementType::float32) return load<float>(bytes, index);
    return type == ElementType::float64 ? load<double>(bytes, index) : load<std::int32_t>(bytes, index);
}

Array Array::from_values(ElementType type, Shape shape, std::span<const double> values) {
    Array array{type, std::move(shape), std::vector<std::byte>(values.size() * size_of(type))};
    for (std::size_t i = 0; i < values.size(); ++i) store(type, array.bytes.data(), i, values[i]);
    return array;
}

double Array::at(std::uint64_t index) const {
    if (!recipe || !bytes.empty()) return element_at(type, bytes.data(), index);
    const std::uint64_t per_group = sizeof(ValueGroup) / size_of(type);
    const ValueGroup group = value_group(*recipe, index / per_group);
    return element_at(type, reinterpret_cast<const std::byte*>(&group), index % per_group);
}

std::vector<double> Array::values() const {
    std::vector<double> all(count());
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = at(i);
    return all;
}

Array Array::spelled_out() const {
    if (!recipe || !bytes.empty()) return {type, shape, bytes};
    Array array{type, shape, std::vector<std::byte>(count() * size_of(type))};
    for (std::size_t at = 0; at < array.bytes.size(); at += sizeof(ValueGroup)) {
        const ValueGroup group = value_group(*recipe, at / sizeof group);
        std::memcpy(&array.bytes[at], &group, std::min(sizeof group, array.bytes.size() - at));
    }
    return array;
}

Array Array::absolute() const {
    Array array = *this;
    if (array.recipe) {
        array.recipe->absolute = true;
        array.bytes = {};
    } else {
        for (std::uint64_t i = 0, end = count(); i < end; ++i) store(type, array.bytes.data(), i, std::fabs(at(i)));
    }
    return array;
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
    std::vector<std::string> extents;
    for (const std::int64_t extent : shape) extents.push_back(std::to_string(extent));
    return extents.empty() ? "a single value" : join(extents, " x ");
}

}  // namespace kgrade
