#include "author/datasets/generate.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "author/datasets/provenance.hpp"
#include "problem/problem.hpp"
#include "system/arithmetic.hpp"
#include "system/error.hpp"
#include "system/parallel.hpp"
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

/// Datasets are kept in git and copied into handouts.
bool is_worth_storing_whole(const Dataset& dataset) {
    constexpr std::size_t most_bytes = 256 * kibibyte;
    std::size_t bytes = 0;
    for (const auto& [name, array] : dataset.inputs) bytes += array.bytes.size();
    for (const auto& [name, array] : dataset.expected) bytes += array.bytes.size();
    return bytes <= most_bytes;
}

}  // namespace

Dataset Generator::generate(const Case& one) const {
    if (one.scale != Scale::small) return make(one, WantedOutputs::checked_elements);

    Dataset dataset = make(one, WantedOutputs::all_elements);
    if (is_worth_storing_whole(dataset)) return dataset;
    dataset.inputs = judge_.problem().seeded_inputs(one, public_seed);
    dataset.expected.clear();
    dataset.provenance[provenance::expected_from] = "the oracle";
    return dataset;
}

Dataset Generator::generate_full(const Case& one, const ShowStep& show) const {
    Dataset dataset = make(one, WantedOutputs::all_elements);
    if (one.scale == Scale::small) return dataset;

    spell_out_inputs(dataset, show);
    for (const Argument* output : judge_.assignment().of_kind(ArgumentKind::output)) {
        if (dataset.expected.contains(output->name)) continue;
        dataset.expected[output->name] = output_from_oracle(judge_.problem().oracle(), *output, dataset, show);
    }
    return dataset;
}

Dataset Generator::make(const Case& one, WantedOutputs wanted) const {
    const Trial trial = judge_.problem().seeded_trial(one, public_seed, stored_samples);
    Dataset dataset{.sizes = one.sizes, .inputs = trial.inputs};
    dataset.provenance = {
        {provenance::case_name, one.name},
        {provenance::expected_from, "the oracle"},
        {provenance::oracle_digest, judge_.problem().oracle().digest()},
        {provenance::reference_digest, reference_.digest()},
        {provenance::toolkit, judge_.toolchain().cuda_version},
    };
    if (one.scale != Scale::small) {
        for (const Expectation& output : trial.outputs) dataset.samples[output.name] = samples_from_oracle(output);
    }
    if (!ReferenceSolution::can_run(judge_, one.scale)) return dataset;

    TrustedRun run = reference_.run(trial, one.scale, wanted);
    dataset.expected = std::move(run.all_elements);
    for (auto& [name, samples] : dataset.samples) samples.values = run.checked_elements.at(name).numbers();
    dataset.provenance[provenance::expected_from] = reference_.description(one.scale);
    return dataset;
}

}  // namespace kgrade
