#include "problem/problem.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "problem/compiled_oracle.hpp"
#include "problem/relevant_elements.hpp"
#include "problem/tolerance.hpp"
#include "problem/usable_answers.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "values/number_text.hpp"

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
        const double units = std::fabs(narrow[i] - expected.want[i]) / (unit * scale);
        if (std::isfinite(units) && scale > least_scale) worst = std::max(worst, units);
    }
    return worst;
}

/// An input that is NaN or infinite, yet leaves an answer finite, is no term of it. In the scale it would let every
/// value pass, or none but the exact one.
void leave_out_of_scales(Expectation& expected, const Oracle& oracle, const Sizes& sizes, const Arrays& magnitudes) {
    std::vector<std::size_t> places;
    std::vector<std::uint64_t> indices;
    for (std::size_t place = 0; place < expected.want.size(); ++place) {
        if (!std::isfinite(expected.want[place]) || std::isfinite(expected.scale[place])) continue;
        places.push_back(place);
        indices.push_back(expected.index_at(place));
    }
    if (places.empty()) return;

    Arrays finite = magnitudes;
    for (auto& [name, array] : finite) {
        if (!array.is_finite()) array = array.with_zeros_for([](double value) { return !std::isfinite(value); });
    }
    const std::vector<Number> scales = oracle.evaluate(expected.name, sizes, finite, Precision::float64, indices);
    for (std::size_t i = 0; i < places.size(); ++i) expected.scale[places[i]] = scales[i];
}

void consult_oracle(Expectation& expected, const Oracle& oracle, const Trial& trial) {
    const auto ask = [&](const Arrays& inputs, Precision precision) {
        return oracle.evaluate(expected.name, trial.info.sizes, inputs, precision, expected.indices);
    };
    Arrays magnitudes;
    for (const auto& [name, array] : trial.inputs) magnitudes[name] = array.absolute();
    expected.want = ask(trial.inputs, Precision::float64);
    const std::vector<Number> scales = ask(magnitudes, Precision::float64);
    expected.scale.assign(scales.begin(), scales.end());
    leave_out_of_scales(expected, oracle, trial.info.sizes, magnitudes);
    expected.sequential_units = worst_units(expected, ask(trial.inputs, Precision::float32));
}

/// Values that the spec makes are `validate`'s to review, with all of its cases in view.
bool has_given_values(const Arrays& inputs) {
    return std::ranges::any_of(inputs, [](const auto& input) { return !input.second.recipe; });
}

/// To what the output's type can hold, so that an exact comparison is a fair one.
void round_answers(Expectation& expected) {
    const Shape flat{static_cast<std::int64_t>(expected.want.size())};
    expected.want = Array::from_values(expected.type, flat, expected.want).numbers();
}

void adopt_sample(Expectation& expected, const OutputSample& sample) {
    expected.indices = sample.indices;
    expected.want = sample.values;
    expected.scale = sample.scales;
    expected.sequential_units = sample.sequential_units;
}

/// The stored values take the place of the oracle's, with which they must agree.
void adopt_stored(Expectation& expected, const Array& stored) {
    for (std::size_t place = 0; place < expected.want.size(); ++place) {
        const std::uint64_t index = expected.index_at(place);
        const Number value = stored.at(index);
        if (!within(expected.bound, value, expected.want[place], expected.scale[place])) {
            const auto [in_file, by_oracle] = shown_apart(value, expected.want[place]);
            throw InputError(fmt::format("it expects {} = {}, but the oracle makes {} of its inputs",
                                         element_name(expected.name, expected.shape, index), in_file, by_oracle));
        }
        expected.want[place] = value;
    }
}

/// Which elements are sampled follows from the inputs' seeds, so it is as secret as they are.
std::uint64_t sampling_seed(const Arrays& inputs) {
    std::uint64_t seed = 0;
    for (const auto& [name, array] : inputs) {
        if (array.recipe) seed += array.recipe->key;
    }
    return seed;
}

void put_in_running_order(std::vector<Trial>& trials) {
    std::stable_sort(trials.begin(), trials.end(), [](const Trial& left, const Trial& right) {
        return std::pair(left.secret, left.info.scale) < std::pair(right.secret, right.info.scale);
    });
}

}  // namespace

Problem::Problem(Assignment assignment, ProblemParts parts)
    : assignment_(std::move(assignment)), parts_(std::move(parts)) {}

Problem Problem::load(const Course& course, Assignment assignment, const Toolchain& toolchain) {
    ProblemParts parts{
        .oracle = compile_oracle(toolchain, assignment, course.oracle_file(assignment.name)),
        .published = std::make_shared<StoredInputs>(course),
    };
    return {std::move(assignment), std::move(parts)};
}

Arrays Problem::seeded_inputs(const Case& one, std::string_view seed) const {
    return parts_.generator->data_for(assignment_, one, seed).inputs;
}

Arrays Problem::fresh_inputs(const Case& one) const { return seeded_inputs(one, random_digest().hex()); }

Arrays Problem::fresh_inputs(const Trial& trial) const {
    Arrays inputs = fresh_inputs(trial.info);
    for (const std::string& name : trial.kept_inputs) inputs[name] = trial.inputs.at(name);
    return inputs;
}

Arrays Problem::magnitudes_of(const Arrays& inputs) const {
    Arrays magnitudes;
    for (const auto& [name, array] : inputs) {
        const bool may_be_indices = has_generator() && traits_of(array.type).is_integer;
        magnitudes[name] = may_be_indices ? array : array.absolute();
    }
    return magnitudes;
}

RelevantElements Problem::relevant_elements(const Argument& output, const Trial& trial) const {
    RelevantElements relevant(output, trial.info.sizes);
    if (output.counted_by.empty()) return relevant;
    const auto rows = oracle().evaluate(output.counted_by, trial.info.sizes, trial.inputs, Precision::float64).at(0);
    relevant.keep_first_rows(static_cast<std::int64_t>(rows));
    return relevant;
}

Trial Problem::assemble_trial(const Case& one, Dataset dataset, std::size_t samples) const {
    if (dataset.sizes != one.sizes) {
        throw InputError(fmt::format("it has {}, but the spec says {}", assignment_.describe(dataset.sizes),
                                     assignment_.describe(one.sizes)));
    }
    const bool values_are_given = has_given_values(dataset.inputs);
    Trial trial{
        .info = one,
        .secret = one.hidden,
        .inputs = std::move(dataset.inputs),
        .flops = static_cast<double>(evaluate(assignment_.work.flops, one.sizes)),
        .bytes = static_cast<double>(evaluate(assignment_.work.bytes, one.sizes)),
        .checker = parts_.checker,
    };
    if (trial.is_small()) {
        for (auto& [name, array] : trial.inputs) array = array.spelled_out();
    }
    for (const Argument* output : assignment_.outputs()) {
        Expectation expected{.name = output->name, .type = output->type, .shape = output->shape_at(one.sizes)};
        expected.counted_by = output->counted_by;
        expected.any_order = output->any_order;
        expected.by_checker = has_checker();
        expected.is_plain = output->is_fixed_array() && !has_checker();
        const RelevantElements relevant = relevant_elements(*output, trial);
        const bool is_sampled = !trial.is_small() && samples != every_element && !output->any_order && !has_checker();
        if (is_sampled && dataset.samples.contains(output->name)) {
            adopt_sample(expected, dataset.samples.at(output->name));
        } else {
            if (is_sampled) expected.indices = relevant.sample(samples, sampling_seed(trial.inputs));
            consult_oracle(expected, oracle(), trial);
            if (values_are_given) require_usable_answers(assignment_, oracle(), trial, expected);
            round_answers(expected);
        }
        expected.ignored = relevant.outside(expected.indices);
        expected.bound = bound_for(assignment_, expected);
        if (dataset.expected.contains(output->name)) adopt_stored(expected, dataset.expected.at(output->name));
        trial.outputs.push_back(std::move(expected));
    }
    return trial;
}

Trial Problem::make_trial(const Case& one, Dataset dataset, std::size_t samples) const {
    const std::filesystem::path file = dataset.file;
    try {
        return assemble_trial(one, std::move(dataset), samples);
    } catch (const OracleError&) {
        throw;  // No fault of the file.
    } catch (const InputError& error) {
        if (file.empty()) throw;
        throw DatasetError(file, error.what());
    }
}

Trial Problem::seeded_trial(const Case& one, std::string_view seed, std::size_t samples) const {
    return make_trial(one, parts_.generator->data_for(assignment_, one, seed), samples);
}

Expectation Problem::expectation_at(const Trial& trial, const Expectation& output,
                                    std::vector<std::uint64_t> indices) const {
    Expectation expected = output;
    expected.indices = std::move(indices);
    expected.ignored = relevant_elements(assignment_.argument(output.name), trial).outside(expected.indices);
    consult_oracle(expected, oracle(), trial);
    if (has_given_values(trial.inputs)) require_usable_answers(assignment_, oracle(), trial, expected);
    round_answers(expected);
    return expected;
}

Trial Problem::shape_trial(const Sizes& sizes) const {
    constexpr std::size_t shape_samples = 512;
    const Case one{.name = "shape", .sizes = sizes, .scale = scale_for(assignment_, sizes)};
    return seeded_trial(one, public_seed, shape_samples);
}

Trial Problem::file_trial(const std::filesystem::path& file) const {
    Dataset dataset = read_dataset(file, assignment_);
    const Case one{
        .name = file.stem().string(),
        .sizes = dataset.sizes,
        .scale = scale_for(assignment_, dataset.sizes),
    };
    return make_trial(one, std::move(dataset));
}

std::vector<Trial> Problem::public_trials() const {
    std::vector<Trial> trials;
    for (const Case& one : assignment_.cases) {
        if (one.hidden) continue;
        try {
            trials.push_back(make_trial(one, parts_.published->data_for(assignment_, one, public_seed)));
        } catch (const DatasetError& error) {
            throw InputError(fmt::format("{}\nTo write it afresh, run: kgrade dataset generate -a {}", error.what(),
                                         assignment_.name));
        }
    }
    put_in_running_order(trials);
    return trials;
}

std::vector<Trial> Problem::graded_trials(std::string_view secret) const {
    std::vector<Trial> trials = public_trials();
    for (const Case& one : assignment_.cases) {
        if (one.scale == Scale::timed && !one.hidden) continue;  // Its timed runs draw their own values.
        trials.push_back(seeded_trial(one, secret));
        trials.back().secret = true;
    }
    put_in_running_order(trials);
    return trials;
}

}  // namespace kgrade
