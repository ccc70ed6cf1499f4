#include "author/generate.hpp"

#include <fmt/core.h>

#include <numeric>

#include "author/parallel.hpp"
#include "problem/plan.hpp"
#include "report/words.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

Array whole_from_oracle(const Oracle& oracle, const Argument& output, const Dataset& dataset,
                        const Progress& progress) {
    constexpr std::uint64_t block = 16384;
    Array array{output.type, output.shape_at(dataset.sizes)};
    array.bytes.resize(array.count() * size_of(array.type));
    const std::uint64_t blocks = (array.count() + block - 1) / block;
    const auto fill = [&](std::size_t number) {
        std::vector<std::uint64_t> indices(std::min(block, array.count() - number * block));
        std::iota(indices.begin(), indices.end(), number * block);
        const Array part = Array::from_values(
            array.type, {}, oracle.evaluate(output.name, dataset.sizes, dataset.inputs, ElementType::float64, indices));
        std::memcpy(&array.bytes[indices[0] * size_of(array.type)], part.bytes.data(), part.bytes.size());
    };
    for_each_in_parallel(blocks, fill, [&](std::size_t number) {
        progress(output.name + " from the oracle", static_cast<double>(number + 1) / static_cast<double>(blocks));
    });
    return array;
}

}  // namespace

bool is_generated(const std::map<std::string, std::string>& provenance) { return provenance.contains("oracle_digest"); }

std::string reference_on(const std::optional<Card>& card) {
    return "the reference on the " + (card ? card->name : "emulator");
}

Generator::Generator(const SubmissionJudge& judge) : judge_(judge) {
    const fs::path file = judge.course().reference_file(judge.assignment().name);
    if (!fs::exists(file))
        throw InputError(fmt::format("datasets come from the reference solution, but {} is missing", file.string()));
    reference_digest_ = Submission::load(file).digest();
    reference_ = judge.builder().build_trusted(judge.assignment(), file);
}

Arrays Generator::run_reference(const Trial& trial, const std::optional<Card>& card, Arrays* whole) const {
    const WantedOutputs wanted = whole != nullptr ? WantedOutputs::all_elements : WantedOutputs::checked_elements;
    TrustedRun run = judge_.run_trusted(reference_, trial, card, wanted);
    for (const Finding& finding : run.findings) {
        if (finding.severity == Severity::warning) continue;
        throw InputError(fmt::format("{}{}: on the case {}, the reference fails or disagrees with the oracle: {}",
                                     judge_.course().reference_file(judge_.assignment().name).string(),
                                     finding.where.line == 0 ? "" : fmt::format(":{}", finding.where.line),
                                     trial.info.name, words_for(finding).message));
    }
    if (whole != nullptr) *whole = std::move(run.all_elements);
    return std::move(run.checked_elements);
}

Dataset Generator::make(const Case& one, bool full) const {
    const Trial trial = seeded_trial(judge_.assignment(), judge_.oracle(), one, public_seed, stored_samples);
    const std::vector<Card>& cards = judge_.hardware().cards;
    // Small cases come from the emulator on every machine, which also holds the reference to its checks.
    const std::optional<Card> card = trial.whole() || cards.empty() ? std::nullopt : std::optional(cards.front());
    const bool runnable = trial.whole() || card;
    Dataset dataset{one.sizes, trial.inputs};
    const Arrays got =
        runnable ? run_reference(trial, card, full || trial.whole() ? &dataset.expected : nullptr) : Arrays{};
    for (const Expectation& output : trial.outputs) {
        if (trial.whole()) break;
        dataset.samples[output.name] = {output.indices, runnable ? got.at(output.name).values() : output.want,
                                        output.scale, output.sequential_units};
    }
    dataset.provenance = {
        {"case", one.name},
        {"expected_from", runnable ? reference_on(card) : "the oracle"},
        {"oracle_digest", judge_.oracle().digest()},
        {"reference_digest", reference_digest_},
        {"toolkit", judge_.toolchain().cuda_version},
    };
    return dataset;
}

Dataset Generator::generate(const Case& one) const { return make(one, false); }

Dataset Generator::generate_full(const Case& one, const Progress& progress) const {
    Dataset dataset = make(one, true);
    if (one.scale == Scale::small) return dataset;
    for (auto& [name, array] : dataset.inputs) {
        throw_if_interrupted();
        progress(name, 0);
        array.bytes = array.spelled_out().bytes;
        progress(name, 1);
    }
    for (const Argument* output : judge_.assignment().of_kind(ArgumentKind::output)) {
        if (!dataset.expected.contains(output->name))
            dataset.expected[output->name] = whole_from_oracle(judge_.oracle(), *output, dataset, progress);
    }
    return dataset;
}

}  // namespace kgrade
