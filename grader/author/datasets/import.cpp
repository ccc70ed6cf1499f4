#include "author/datasets/import.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "author/datasets/provenance.hpp"
#include "author/datasets/reference_solution.hpp"
#include "author/text_files/layout.hpp"
#include "system/error.hpp"
#include "system/text.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

Array in_spec_type(const Argument& argument, const ArrayFile& file) {
    const std::vector<double> written = file.array.values();
    for (std::size_t i = 0; i < written.size(); ++i) {
        if (can_hold(argument.type, written[i])) continue;
        throw InputError(fmt::format("cannot import {}: {} is {}, which {} cannot hold", file.path,
                                     element_name(argument.name, file.array.shape, i), written[i],
                                     traits_of(argument.type).spec_name));
    }
    return Array::from_values(argument.type, file.array.shape, written);
}

/// The sizes and the inputs. An output's file is only checked for values that its type cannot hold.
Dataset dataset_of_inputs(const Assignment& assignment, const ArrayFiles& files) {
    Dataset dataset{.sizes = files.sizes};
    std::vector<std::string> file_names;
    for (const Argument* argument : arguments_in_file_order(assignment)) {
        if (!files.by_argument.contains(argument->name)) continue;
        const ArrayFile& file = files.by_argument.at(argument->name);
        Array array = in_spec_type(*argument, file);
        if (argument->has_values()) dataset.inputs[argument->name] = std::move(array);
        file_names.push_back(fs::path(file.path).filename().string());
    }
    dataset.provenance[provenance::imported_from] = join(file_names, ", ");
    return dataset;
}

void remark_on_large_sizes(std::vector<std::string>& remarks, const Assignment& assignment, const Sizes& sizes) {
    for (const Argument* size : assignment.of_kind(ArgumentKind::size)) {
        if (sizes.at(size->name) <= size->max) continue;
        remarks.push_back(
            fmt::format("{} is above the spec's max of {}, so a right solution may fail", size->name, size->max));
    }
}

void add_expected_outputs(Dataset& dataset, const SubmissionJudge& judge, const Trial& trial) {
    const Scale scale = scale_for(judge.assignment(), dataset.sizes);
    const bool has_reference = fs::exists(judge.course().reference_file(judge.assignment().name));
    if (has_reference && ReferenceSolution::can_run(judge, scale)) {
        const ReferenceSolution reference(judge);
        dataset.expected = reference.run(trial, scale, WantedOutputs::checked_elements).checked_elements;
        dataset.provenance[provenance::expected_from] = reference.description(scale);
        return;
    }
    for (const Expectation& output : trial.outputs)
        dataset.expected[output.name] = Array::from_values(output.type, output.shape, output.want);
    dataset.provenance[provenance::expected_from] = "the oracle";
}

/// The decimals that the values were printed with. Empty if they have too many to matter, or so few that they could
/// excuse a wrong answer.
std::optional<int> printed_decimals(const std::vector<double>& values) {
    constexpr int fewest_decimals = 2;
    constexpr int most_decimals = 9;
    for (int decimals = 0; decimals <= most_decimals; ++decimals) {
        const double shift = std::pow(10.0, decimals);
        const auto ends_here = [&](double value) { return std::round(value * shift) / shift == value; };
        if (!std::all_of(values.begin(), values.end(), ends_here)) continue;
        if (decimals < fewest_decimals) return std::nullopt;
        return decimals;
    }
    return std::nullopt;
}

std::vector<std::size_t> elements_outside(const Bound& bound, const Array& given, const Array& answer,
                                          const std::vector<double>& scales) {
    std::vector<std::size_t> outside;
    for (std::size_t i = 0; i < scales.size(); ++i) {
        if (!within(bound, given.at(i), answer.at(i), scales[i])) outside.push_back(i);
    }
    return outside;
}

std::string list_wrong_elements(const std::vector<std::size_t>& wrong, const Expectation& output, const ArrayFile& file,
                                const Array& answer) {
    constexpr std::size_t most_listed = 5;
    std::string listing;
    for (std::size_t i = 0; i < std::min(wrong.size(), most_listed); ++i) {
        const std::size_t index = wrong[i];
        listing +=
            fmt::format("\n  {} is {} in the file, but should be {}", element_name(output.name, output.shape, index),
                        file.array.at(index), number_text(answer.at(index), output.type));
    }
    return listing;
}

/// Says how well the file agrees with the dataset's answer. Throws an InputError if it does not.
std::string require_agreement(const ArrayFile& file, const Expectation& output, const Dataset& dataset) {
    const Array& answer = dataset.expected.at(output.name);
    const std::string& source = dataset.provenance.at(provenance::expected_from);
    const std::vector<double> written = file.array.values();
    const Array given = Array::from_values(output.type, output.shape, written);

    const std::size_t beyond_tolerance = elements_outside(output.bound, given, answer, output.scale).size();
    if (beyond_tolerance == 0) return fmt::format("{} agrees with {}", file.path, source);

    const std::optional<int> decimals = printed_decimals(written);
    Bound as_printed = output.bound;
    if (decimals) as_printed.absolute += 0.5 * std::pow(10.0, -*decimals);
    const std::vector<std::size_t> wrong = elements_outside(as_printed, given, answer, output.scale);
    if (!wrong.empty()) {
        throw InputError(
            fmt::format("{} disagrees with {} in {} of {}:{}\nNothing was written. To import the inputs alone, leave "
                        "that file out.",
                        file.path, source, wrong.size(), counted(written.size(), "element"),
                        list_wrong_elements(wrong, output, file, answer)));
    }
    return fmt::format(
        "{} agrees with {} only to its {} decimals: {} of its values would fail the tolerance, so the dataset has the "
        "exact ones",
        file.path, source, decimals.value_or(0), beyond_tolerance);
}

}  // namespace

ImportedDataset import_dataset(const SubmissionJudge& judge, const ArrayFiles& files) {
    const Assignment& assignment = judge.assignment();
    Dataset dataset = dataset_of_inputs(assignment, files);
    std::vector<std::string> remarks = files.remarks;
    remark_on_large_sizes(remarks, assignment, dataset.sizes);

    // Small whatever its size, so that every element is checked.
    const Case as_small{.name = "being imported", .sizes = dataset.sizes, .scale = Scale::small};
    const Trial trial = judge.problem().make_trial(as_small, dataset);
    add_expected_outputs(dataset, judge, trial);
    for (const Expectation& output : trial.outputs) {
        if (!files.by_argument.contains(output.name)) continue;
        remarks.push_back(require_agreement(files.by_argument.at(output.name), output, dataset));
    }
    return {.dataset = std::move(dataset), .remarks = std::move(remarks)};
}

}  // namespace kgrade
