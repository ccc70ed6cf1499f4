// A case made ready to run: its inputs, what must come out, and how nearly.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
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
    std::vector<Number> want;
    /// For each of `want`, the sum of the magnitudes of its terms. A large output that is held whole has none unless
    /// its bound needs them.
    std::vector<double> scale;
    double sequential_units = 0;  ///< The oracle's worst error in float32, in rounding units of the scale.
    Bound bound;

    /// For each of `want`, whether it lies outside the region or past the oracle's count. Empty if none does.
    std::vector<bool> ignored;
    std::string counted_by;   ///< The output that says how many rows matter; or empty.
    bool any_order = false;   ///< Of the rows that matter. `want` then holds all elements.
    bool by_checker = false;  ///< Only `Trial::objection` judges it. `want` then holds all of one right answer.
    /// Every element has one right value in one place, and the reference on the inputs' magnitudes gives any scale that
    /// the bound needs. So the reference on a card may stand in for the oracle.
    bool is_plain = true;

    [[nodiscard]] std::uint64_t index_at(std::size_t place) const { return indices.empty() ? place : indices[place]; }
    /// Whether an element is right or wrong only together with the rest.
    [[nodiscard]] bool is_judged_whole() const { return any_order || by_checker; }
    [[nodiscard]] bool matters(std::size_t place) const { return ignored.empty() || !ignored[place]; }
    /// With no scales it is the answer's own magnitude, or 0 where no error is a matter of rounding.
    [[nodiscard]] double scale_at(std::size_t place) const {
        if (!scale.empty()) return scale[place];
        return bound.is_exact() ? 0 : static_cast<double>(std::fabs(want[place]));
    }
    /// Each element of `got` that matters, against the one at the same place in `want`. A verdict comes from
    /// `Trial::check`.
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
    std::shared_ptr<const Checker> checker;  ///< Staff's, if there is one.
    /// Imported inputs that may have a structure which nothing here can make. Every new draw keeps their values.
    std::vector<std::string> kept_inputs;

    /// Small enough for the emulator, and for the oracle to give every element.
    [[nodiscard]] bool is_small() const { return info.scale == Scale::small; }
    /// The `want` of each output, as arrays. No output may be sampled.
    [[nodiscard]] Arrays answers() const;
    /// The name of a size that is 0, if any is.
    [[nodiscard]] std::optional<std::string> size_of_zero() const;

    /// Judges one of `outputs`. `got` holds the same elements as its `want`.
    [[nodiscard]] Comparison check(const Expectation& output, const Array& got) const;

    [[nodiscard]] bool has_checker() const { return checker != nullptr; }
    /// The checker's message on `got`, which holds every output whole. Nothing if it passes, or there is no checker.
    /// Throws an OracleError if the checker itself fails.
    [[nodiscard]] std::optional<std::string> objection(const Arrays& got) const;
};

/// Public before secret, and small before large.
void put_in_running_order(std::vector<Trial>& trials);

/// How many elements of a large output a dataset stores.
constexpr std::size_t stored_samples = 2048;
/// Fewer will do where a submission's elements can soon be compared with all of the oracle's.
constexpr std::size_t stored_samples_of_one_pass = 512;
/// How many the oracle gives where nothing is stored.
constexpr std::size_t fresh_samples = 192;
/// In place of a number of samples.
constexpr std::size_t every_element = std::numeric_limits<std::size_t>::max();

/// `small` if a case of these sizes can be emulated in a few seconds, and `large` if not.
Scale scale_for(const Assignment& assignment, const Sizes& sizes);

/// Corners, edges and random elements, rising. The same seed gives the same ones.
std::vector<std::uint64_t> sample_indices(const Shape& shape, std::size_t count, std::uint64_t seed);

}  // namespace kgrade
