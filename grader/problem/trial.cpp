#include "problem/trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <random>
#include <set>

#include "system/error.hpp"

namespace kgrade {
namespace {

constexpr double float32_unit = 0x1p-24;

Bound bound_for(const Tolerance& tolerance, ElementType type, double sequential_units) {
    if (tolerance.rule == Rule::absolute_relative) return {tolerance.absolute, tolerance.relative, 0};
    if (tolerance.rule == Rule::exact || type == ElementType::int32) return {};
    const double units = std::max(tolerance.units, 4 * sequential_units);
    // The floor forgives results and terms that are flushed to zero.
    return type == ElementType::float32 ? Bound{units * FLT_MIN, 0, units * float32_unit}
                                        : Bound{units * DBL_MIN, 0, units * 0x1p-53};
}

void consult_oracle(Expectation& expected, const Oracle& oracle, const Sizes& sizes, const Arrays& inputs) {
    Arrays magnitudes;
    for (const auto& [name, array] : inputs) magnitudes[name] = array.absolute();
    const auto evaluate = [&](const Arrays& values, ElementType precision) {
        return oracle.evaluate(expected.name, sizes, values, precision, expected.indices);
    };
    expected.want = evaluate(inputs, ElementType::float64);
    expected.scale = evaluate(magnitudes, ElementType::float64);
    const std::vector<double> narrow = evaluate(inputs, ElementType::float32);
    for (std::size_t i = 0; i < narrow.size(); ++i) {
        const double units = std::fabs(narrow[i] - expected.want[i]) / (float32_unit * std::fabs(expected.scale[i]));
        if (std::isfinite(units) && std::fabs(expected.scale[i]) > 0x1p24 * FLT_MIN)
            expected.sequential_units = std::max(expected.sequential_units, units);
    }
    // What the output's type can hold, so that an exact comparison is a fair one.
    expected.want =
        Array::from_values(expected.type, {static_cast<std::int64_t>(narrow.size())}, expected.want).values();
}

void adopt_stored(Expectation& expected, const Array& stored) {
    std::vector<double> values(expected.want.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = stored.at(expected.index_at(i));
        if (within(expected.bound, values[i], expected.want[i], expected.scale[i])) continue;
        throw InputError(fmt::format("it expects {} = {:.9g}, but the oracle makes {:.9g} of its inputs",
                                     element_name(expected.name, expected.shape, expected.index_at(i)), values[i],
                                     expected.want[i]));
    }
    expected.want = std::move(values);
}

template <class Element>
Comparison compare_as(const Expectation& expected, const Array& got) {
    Comparison comparison;
    for (std::size_t i = 0; i < expected.want.size(); ++i) {
        Element value;
        std::memcpy(&value, &got.bytes[i * sizeof value], sizeof value);
        comparison.add(i, value, expected.want[i], expected.scale[i], expected.bound);
    }
    return comparison;
}

}  // namespace

Comparison Expectation::compare(const Array& got) const {
    if (type == ElementType::float32) return compare_as<float>(*this, got);
    return type == ElementType::float64 ? compare_as<double>(*this, got) : compare_as<std::int32_t>(*this, got);
}

std::vector<std::uint64_t> sample_indices(const Shape& shape, std::size_t count, std::uint64_t seed) {
    const std::uint64_t total = element_count(shape);
    std::set<std::uint64_t> chosen{0, total - 1};
    std::mt19937_64 random(seed);  // Its raw output, unlike a distribution's, is the same in every library.
    for (std::size_t tries = 0; chosen.size() < std::min<std::uint64_t>(count, total) && tries < 20 * count; ++tries) {
        std::uint64_t index = 0;
        for (const std::uint64_t extent : shape) {
            const std::uint64_t near = random() % std::min<std::uint64_t>(extent, 2);
            const std::uint64_t where = random() % 6;
            index = index * extent + (where == 0 ? near : where == 1 ? extent - 1 - near : random() % extent);
        }
        chosen.insert(index);
    }
    return {chosen.begin(), chosen.end()};
}

Scale scale_for(const Assignment& assignment, const Sizes& sizes) {
    constexpr std::int64_t most_flops = 80'000'000;
    constexpr std::uint64_t most_elements = 4 << 20;
    std::uint64_t elements = 0;
    for (const Argument& argument : assignment.arguments) elements += element_count(argument.shape_at(sizes));
    return elements <= most_elements && evaluate(assignment.work.flops, sizes) <= most_flops ? Scale::small
                                                                                             : Scale::large;
}

Trial make_trial(const Assignment& assignment, const Oracle& oracle, Case info, Dataset dataset, std::size_t samples) {
    Trial trial{std::move(info), false, std::move(dataset.inputs)};
    const Sizes& sizes = trial.info.sizes;
    trial.secret = trial.info.hidden;
    trial.flops = static_cast<double>(evaluate(assignment.work.flops, sizes));
    trial.bytes = static_cast<double>(evaluate(assignment.work.bytes, sizes));
    std::uint64_t seed = 0;
    for (auto& input : trial.inputs) {
        if (input.second.recipe) seed += input.second.recipe->key;
        if (trial.whole()) input.second = input.second.spelled_out();
    }
    for (const Argument* output : assignment.of_kind(ArgumentKind::output)) {
        Expectation expected{output->name, output->type, output->shape_at(sizes)};
        const auto sampled = dataset.samples.find(output->name);
        if (sampled != dataset.samples.end() && !trial.whole()) {
            expected.indices = sampled->second.indices;
            expected.want = sampled->second.values;
            expected.scale = sampled->second.scales;
            expected.sequential_units = sampled->second.sequential_units;
        } else {
            if (!trial.whole()) expected.indices = sample_indices(expected.shape, samples, seed);
            consult_oracle(expected, oracle, sizes, trial.inputs);
        }
        expected.bound = bound_for(assignment.tolerance, output->type, expected.sequential_units);
        if (const auto stored = dataset.expected.find(output->name); stored != dataset.expected.end())
            adopt_stored(expected, stored->second);
        trial.outputs.push_back(std::move(expected));
    }
    return trial;
}

}  // namespace kgrade
