#include "problem/scales.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "problem/problem.hpp"
#include "problem/tolerance.hpp"

namespace kgrade {
namespace {

/// The worst error of `narrow`, the oracle's answers in float32, in rounding units of each element's scale.
double worst_units(const Expectation& expected, const std::vector<Number>& narrow) {
    constexpr double unit = std::numeric_limits<float>::epsilon() / 2;
    // Below this scale the error is underflow, and not rounding.
    constexpr double least_scale = std::numeric_limits<float>::min() / unit;
    double worst = 0;
    for (std::size_t i = 0; i < narrow.size(); ++i) {
        const double scale = std::fabs(expected.scale[i]);
        const double units = std::fabs(static_cast<double>(narrow[i] - expected.want[i])) / (unit * scale);
        if (std::isfinite(units) && scale > least_scale && expected.matters(i)) worst = std::max(worst, units);
    }
    return worst;
}

/// An input that is NaN or infinite, yet leaves an answer finite, is no term of it. In the scale it would let every
/// value pass, or none but the exact one.
void leave_out_of_scales(Expectation& expected, const Oracle& oracle, const Sizes& sizes, const Arrays& magnitudes) {
    std::vector<std::size_t> places;
    std::vector<std::uint64_t> indices;
    for (std::size_t place = 0; place < expected.want.size(); ++place) {
        if (std::isfinite(expected.scale[place]) || !std::isfinite(expected.want[place])) continue;
        places.push_back(place);
        indices.push_back(expected.index_at(place));
    }
    if (places.empty()) return;

    Arrays finite = magnitudes;
    for (auto& [name, array] : finite) {
        if (!array.is_finite()) array = array.with_zeros_for([](double value) { return !std::isfinite(value); });
    }
    const std::vector<Number> scales = oracle.evaluate(expected.name, sizes, finite, Precision::float64, indices);
    for (std::size_t i = 0; i < places.size(); ++i) expected.scale[places[i]] = static_cast<double>(scales[i]);
}

std::vector<double> scales_from(const Oracle& oracle, const Expectation& expected, const Sizes& sizes,
                                const Arrays& magnitudes) {
    try {
        const std::vector<Number> scales =
            oracle.evaluate(expected.name, sizes, magnitudes, Precision::float64, expected.indices);
        return {scales.begin(), scales.end()};
    } catch (const OracleError& error) {
        throw OracleError(fmt::format(
            "{}\nThat was on the magnitudes of the inputs, from which the rule \"rounding\" takes the scale of {}. If "
            "they make no sense here, give it tolerance = {{ rule = \"exact\" }}, or an 'absolute' or 'relative' one.",
            error.what(), expected.name));
    }
}

}  // namespace

void measure_scales(Expectation& expected, const Problem& problem, const Sizes& sizes, const Arrays& inputs) {
    const Oracle& oracle = problem.oracle();
    const Arrays magnitudes = problem.magnitudes_of(inputs);
    expected.scale = scales_from(oracle, expected, sizes, magnitudes);
    leave_out_of_scales(expected, oracle, sizes, magnitudes);
    expected.sequential_units =
        worst_units(expected, oracle.evaluate(expected.name, sizes, inputs, Precision::float32, expected.indices));
}

int most_other_values(const Assignment& assignment, const Sizes& sizes, const Argument& output) {
    constexpr std::uint64_t enough_sums = 8;
    // A sum with fewer terms keeps well within the default bound.
    constexpr double fewest_flops = 256;
    const std::uint64_t sums = element_count(output.shape_at(sizes));
    if (sums == 0 || flops_per_element(assignment, output, sizes) < fewest_flops) return 0;
    return static_cast<int>((enough_sums - 1) / sums);
}

double sequential_units_on_other_values(const Problem& problem, const Case& one, const Argument& output) {
    // Sums whose first draws all err by less than a unit keep well within the default bound, as when the terms' signs
    // are mixed.
    constexpr int first_draws = 2;
    const int draws = most_other_values(problem.assignment(), one.sizes, output);
    double worst = 0;
    for (int draw = 1; draw <= draws; ++draw) {
        const Arrays inputs = problem.seeded_inputs(one, fmt::format("rounding {}", draw));
        Expectation expected{.name = output.name};
        expected.want = problem.oracle().evaluate(output.name, one.sizes, inputs, Precision::float64);
        measure_scales(expected, problem, one.sizes, inputs);
        worst = std::max(worst, expected.sequential_units);
        if (draw == first_draws && worst < 1) break;
    }
    return worst;
}

}  // namespace kgrade
