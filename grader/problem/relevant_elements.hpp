#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spec/assignment.hpp"

namespace kgrade {

/// The box of an output's elements that matter: its region, and no more rows than its count.
class RelevantElements {
public:
    /// The region alone. It is empty where the sizes are too small to have one.
    RelevantElements(const Argument& output, const Sizes& sizes);

    void keep_first_rows(std::int64_t rows);

    /// For each of `indices`, or for every element if there are none, whether it lies outside. Empty if none does.
    [[nodiscard]] std::vector<bool> outside(std::span<const std::uint64_t> indices) const;
    /// As `sample_indices`, from within. An empty box gives the output's first element.
    [[nodiscard]] std::vector<std::uint64_t> sample(std::size_t count, std::uint64_t seed) const;

private:
    [[nodiscard]] bool contains(std::uint64_t index) const;

    Shape whole_;
    Shape first_;
    Shape extents_;
};

}  // namespace kgrade
