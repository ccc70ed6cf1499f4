// A case made ready to run: its inputs, what must come out, and how nearly.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "dataset/dataset.hpp"
#include "problem/oracle.hpp"
#include "values/comparison.hpp"

namespace kgrade {

struct Expectation {
    std::string name;
    ElementType type = ElementType::float32;
    Shape shape;
    std::vector<std::uint64_t> indices;  ///< The elements that `want` holds; empty when it holds all.
    std::vector<double> want;
    std::vector<double> scale;
    double sequential_units = 0;
    Bound bound;

    [[nodiscard]] std::uint64_t index_at(std::size_t place) const { return indices.empty() ? place : indices[place]; }
    /// `got` holds the same elements as `want`. The comparison's indices are places in them.
    [[nodiscard]] Comparison compare(const Array& got) const;
};

struct Trial {
    Case info;
    bool secret = false;  ///< A hidden case, or a public one's shape with values that only staff can make.
    Arrays inputs;
    std::vector<Expectation> outputs;
    double flops = 0;
    double bytes = 0;

    /// Small enough for the emulator, and for the oracle to give every element.
    [[nodiscard]] bool whole() const { return info.scale == Scale::small; }
};

/// Samples that a dataset stores, and that stand in for a missing reference on fresh values.
constexpr std::size_t stored_samples = 2048;
constexpr std::size_t fresh_samples = 192;

/// Whatever the dataset does not give comes from the oracle. Throws an InputError if what it gives disagrees with it.
Trial make_trial(const Assignment& assignment, const Oracle& oracle, Case info, Dataset dataset,
                 std::size_t samples = fresh_samples);

/// `small` if a case of these sizes can be emulated in a few seconds, and `large` if not.
Scale scale_for(const Assignment& assignment, const Sizes& sizes);

/// Corners, edges and random elements, rising. The same seed gives the same ones.
std::vector<std::uint64_t> sample_indices(const Shape& shape, std::size_t count, std::uint64_t seed);

}  // namespace kgrade
