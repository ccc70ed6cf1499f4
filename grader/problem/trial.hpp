// A case made ready to run: its inputs, what must come out, and how nearly.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "dataset/dataset.hpp"
#include "problem/checker.hpp"
#include "values/comparison.hpp"

namespace kgrade {

/// What one output must hold.
struct Expectation {
    std::string name;
    ElementType type = ElementType::float32;
    Shape shape;
    std::vector<std::uint64_t> indices;  ///< The elements that `want` holds; empty when it holds all.
    std::vector<double> want;
    std::vector<double> scale;    ///< For each of `want`, the sum of the magnitudes of its terms.
    double sequential_units = 0;  ///< The oracle's worst error in float32, in rounding units of the scale.
    Bound bound;

    [[nodiscard]] std::uint64_t index_at(std::size_t place) const { return indices.empty() ? place : indices[place]; }
    /// Each element of `got` against the one at the same place in `want`. A verdict comes from `Trial::check`.
    [[nodiscard]] Comparison compare(const Array& got) const;
};

struct Trial {
    Case info;
    /// Students may not see its values: it is a hidden case, or a public one on values from the course's secret.
    bool secret = false;
    Arrays inputs;
    std::vector<Expectation> outputs;
    double flops = 0;
    double bytes = 0;
    std::shared_ptr<const Checker> checker = tolerance_checker();

    /// Small enough for the emulator, and for the oracle to give every element.
    [[nodiscard]] bool is_small() const { return info.scale == Scale::small; }

    /// Judges one of `outputs`. `got` holds the same elements as its `want`.
    [[nodiscard]] Comparison check(const Expectation& output, const Array& got) const;
};

/// How many elements of a large output a dataset stores.
constexpr std::size_t stored_samples = 2048;
/// How many the oracle gives where nothing is stored.
constexpr std::size_t fresh_samples = 192;

/// `small` if a case of these sizes can be emulated in a few seconds, and `large` if not.
Scale scale_for(const Assignment& assignment, const Sizes& sizes);

/// Corners, edges and random elements, rising. The same seed gives the same ones.
std::vector<std::uint64_t> sample_indices(const Shape& shape, std::size_t count, std::uint64_t seed);

}  // namespace kgrade
