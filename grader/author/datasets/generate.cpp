#include "author/datasets/generate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "problem/expectations.hpp"
#include "problem/problem.hpp"
#include "problem/provenance.hpp"
#include "problem/tolerance.hpp"
#include "system/arithmetic.hpp"
#include "system/error.hpp"
#include "system/parallel.hpp"
#include "system/progress.hpp"
#include "system/text.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

OutputSample samples_from_oracle(const Expectation& output) {
    return {
        .indices = output.indices,
        .values = output.want,
        .scales = output.scale,
        .sequential_units = output.sequential_units,
    };
}

/// Every element of an output, on all cores.
Array output_from_oracle(const Oracle& oracle, const Argument& output, const Dataset& dataset, const ShowStep& show) {
    constexpr std::uint64_t block_elements = 16384;
    Array array{.type = output.type, .shape = output.shape_at(dataset.sizes)};
    if (oracle.is_one_pass()) {
        const auto show_share = [&](double share) { show(output.name + " from the oracle", share); };
        show_share(0);
        const OracleAnswer answer = oracle.answer(
            {.output = output.name, .sizes = dataset.sizes, .inputs = dataset.inputs, .show_share = show_share});
        return Array::from_values(array.type, array.shape, answer.values);
    }
    const std::size_t element_bytes = size_of(array.type);
    array.bytes.resize(array.count() * element_bytes);

    const std::uint64_t blocks = divide_up(array.count(), block_elements);
    const auto fill_block = [&](std::size_t block) {
        const std::uint64_t first = block * block_elements;
        std::vector<std::uint64_t> indices(std::min(block_elements, array.count() - first));
        std::iota(indices.begin(), indices.end(), first);
        const std::vector<Number> values =
            oracle.evaluate(output.name, dataset.sizes, dataset.inputs, Precision::float64, indices);
        const Array part = Array::from_values(array.type, {}, values);
        std::memcpy(&array.bytes[first * element_bytes], part.bytes.data(), part.bytes.size());
    };
    const auto show_block = [&](std::size_t block) {
        show(output.name + " from the oracle", static_cast<double>(block + 1) / static_cast<double>(blocks));
    };
    run_in_parallel({.count = blocks, .work = fill_block, .then = show_block});
    return array;
}

void spell_out_inputs(Dataset& dataset, const ShowStep& show) {
    for (auto& [name, array] : dataset.inputs) {
        throw_if_interrupted();
        show(name, 0);
        array.bytes = array.spelled_out().bytes;
        show(name, 1);
    }
}

/// Datasets are kept in git and copied into handouts. Arrays that one pass makes again in a moment are worth less room.
bool is_worth_storing_whole(const Problem& problem, const Dataset& dataset) {
    const std::size_t most_bytes = problem.oracle().is_one_pass() ? 16 * kibibyte : 256 * kibibyte;
    std::size_t bytes = 0;
    for (const auto& [name, array] : dataset.inputs) bytes += array.bytes.size();
    for (const auto& [name, array] : dataset.expected) bytes += array.bytes.size();
    return bytes <= most_bytes;
}

/// Gives each of the `seeded` inputs its recipe. For one that a generator has changed, that is what it started from.
void store_recipes(Dataset& dataset, const Problem& problem, const Case& one, const Arrays& seeded) {
    if (problem.has_generator()) {
        dataset.provenance[provenance::inputs_from] = "generator.cpp";
        dataset.provenance[provenance::inputs_digest] = digest_of_generated(seeded);
    }
    dataset.inputs = input_recipes(problem.assignment(), one, public_seed);
}

std::map<std::string, std::string> provenance_of(const Problem& problem, const Case& one) {
    std::map<std::string, std::string> labels{
        {provenance::case_name, one.name},
        {provenance::expected_from, "the oracle"},
        {provenance::oracle_digest, problem.oracle().digest()},
    };
    if (problem.has_generator()) labels[provenance::generator_digest] = problem.generator_digest();
    if (!one.pattern.empty()) labels[provenance::pattern] = one.pattern;
    return labels;
}

void store_samples(Dataset& dataset, const Problem& problem, const Trial& trial) {
    const Assignment& assignment = problem.assignment();
    std::vector<std::string> unscaled;
    for (const Expectation& output : trial.outputs) {
        if (output.indices.empty()) continue;
        dataset.samples[output.name] = samples_from_oracle(output);
        if (!problem.is_plain_formula() && !is_scaled_by_magnitudes(assignment, assignment.argument(output.name))) {
            unscaled.push_back(output.name);
        }
    }
    if (!unscaled.empty()) dataset.provenance[provenance::unscaled] = join(unscaled, ",");
}

/// How long the oracle takes for so many elements from the middle of `output`.
double seconds_for_middle(const Oracle& oracle, const Argument& output, const Sizes& sizes, const Arrays& inputs,
                          std::size_t elements) {
    const std::vector<std::uint64_t> middle(elements, element_count(output.shape_at(sizes)) / 2);
    return oracle.answer({.output = output.name, .sizes = sizes, .inputs = inputs, .indices = middle}).seconds;
}

/// A large case's samples take long if each starts from scratch. Empty if they do not.
std::string warning_of_slow_samples(const Problem& problem, const Case& one, const Arrays& inputs) {
    constexpr double questions_per_sample = 3;
    constexpr double seconds_worth_telling = 60;
    constexpr std::size_t batch = 64;
    const Oracle& oracle = problem.oracle();
    if (oracle.is_one_pass()) return {};
    for (const Argument* output : problem.assignment().outputs()) {
        const std::uint64_t samples =
            std::min<std::uint64_t>(element_count(output->shape_at(one.sizes)), stored_samples);
        const double each = seconds_for_middle(oracle, *output, one.sizes, inputs, 1);
        const double seconds = questions_per_sample * static_cast<double>(samples) * each;
        if (seconds < seconds_worth_telling) continue;
        const bool shares_work = 2 * seconds_for_middle(oracle, *output, one.sizes, inputs, batch) < batch * each;
        if (shares_work) continue;
        return fmt::format(" (about {} in all; an oracle that takes no range would do it in one go)",
                           duration_text(seconds));
    }
    return {};
}

}  // namespace

Dataset Generator::generate(const Case& one, const ShowStep& show) const {
    const Problem& problem = judge_.problem();
    if (one.scale != Scale::small) {
        Dataset dataset = make(one, WantedOutputs::checked_elements, show);
        store_recipes(dataset, problem, one, dataset.inputs);
        return dataset;
    }
    Dataset dataset = make(one, WantedOutputs::all_elements, show);
    if (is_worth_storing_whole(problem, dataset)) return dataset;
    store_recipes(dataset, problem, one, problem.seeded_inputs(one, public_seed));
    dataset.expected.clear();
    dataset.provenance[provenance::expected_from] = "the oracle";
    return dataset;
}

Dataset Generator::generate_full(const Case& one, const ShowStep& show) const {
    Dataset dataset = make(one, WantedOutputs::all_elements, show);
    if (one.scale == Scale::small) return dataset;

    spell_out_inputs(dataset, show);
    for (const Argument* output : judge_.assignment().outputs()) {
        if (dataset.expected.contains(output->name)) continue;
        dataset.expected[output->name] = output_from_oracle(judge_.problem().oracle(), *output, dataset, show);
    }
    Arrays whole = std::move(dataset.inputs);
    store_recipes(dataset, judge_.problem(), one, whole);
    for (auto& [name, array] : whole) dataset.inputs.at(name).bytes = std::move(array.bytes);
    return dataset;
}

Dataset Generator::make(const Case& one, WantedOutputs wanted, const ShowStep& show) const {
    const Problem& problem = judge_.problem();
    const bool is_small = one.scale == Scale::small;
    const bool runs_reference = ReferenceSolution::can_run(judge_, one.scale);
    // The inputs, each of the oracle's passes and the reference count alike.
    const int passes = most_oracle_passes(problem, one);
    const double steps = 1 + passes + (runs_reference ? 1 : 0);
    if (!is_small) show("the inputs", 0);
    Arrays inputs = problem.seeded_inputs(one, public_seed);
    const std::string warning = is_small ? std::string() : warning_of_slow_samples(problem, one, inputs);
    const auto show_passes = [&](int finished, double share) {
        if (is_small) return;
        const int pass = std::min(finished + 1, passes);
        show(fmt::format("the oracle, pass {} of {}{}", pass, passes, warning), (pass + share) / steps);
    };
    const std::size_t samples = problem.oracle().is_one_pass() ? stored_samples_of_one_pass : stored_samples;
    const Trial trial =
        problem.watched(show_passes).make_trial(one, {.sizes = one.sizes, .inputs = std::move(inputs)}, samples);
    Dataset dataset{.sizes = one.sizes, .inputs = trial.inputs, .provenance = provenance_of(problem, one)};
    dataset.provenance[provenance::reference_digest] = reference_.digest();
    dataset.provenance[provenance::toolkit] = judge_.toolchain().cuda_version;
    store_samples(dataset, problem, trial);
    if (!runs_reference) return dataset;

    if (!is_small) show("the reference", (1 + passes) / steps);
    TrustedRun run = reference_.run(trial, one.scale, wanted);
    if (std::ranges::all_of(trial.outputs, &Expectation::is_plain)) {
        dataset.expected = std::move(run.all_elements);
        for (auto& [name, sample] : dataset.samples) sample.values = run.checked_elements.at(name).numbers();
        dataset.provenance[provenance::expected_from] = reference_.description(one.scale);
    } else if (is_small) {
        dataset.expected = trial.answers();
    }
    return dataset;
}

}  // namespace kgrade
