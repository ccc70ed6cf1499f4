#include "author/datasets/import.hpp"

#include <fmt/core.h>

#include "author/datasets/agreement.hpp"
#include "author/datasets/reference_solution.hpp"
#include "author/text_files/layout.hpp"
#include "problem/provenance.hpp"
#include "system/error.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

Array in_spec_type(const Argument& argument, const ArrayFile& file) {
    const std::vector<Number> written = file.array.numbers();
    for (std::size_t i = 0; i < written.size(); ++i) {
        if (can_hold(argument.type, written[i])) continue;
        throw InputError(fmt::format("cannot import {}: {} is {}, which {} cannot hold", file.path,
                                     element_name(argument.name, file.array.shape, i),
                                     number_text(written[i], file.array.type), traits_of(argument.type).spec_name));
    }
    return Array::from_values(argument.type, file.array.shape, written);
}

/// The sizes and the inputs. An output's file is only checked for values that its type cannot hold.
Dataset dataset_of_inputs(const Assignment& assignment, const ArrayFiles& files) {
    Dataset dataset{.sizes = files.sizes};
    std::vector<std::string> file_names;
    for (const auto [argument, is_expected] : roles_in_file_order(assignment)) {
        const auto& side = is_expected ? files.outputs : files.inputs;
        if (!side.contains(argument->name)) continue;
        const ArrayFile& file = side.at(argument->name);
        Array array = in_spec_type(*argument, file);
        if (!is_expected) dataset.inputs[argument->name] = std::move(array);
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

/// For outputs that have more than one right answer, so that a file cannot be held against the oracle's.
std::string require_acceptance(const Assignment& assignment, const ArrayFiles& files, const Trial& trial,
                               const Expectation& output) {
    Arrays given;
    for (const auto& [name, file] : files.outputs) given[name] = in_spec_type(assignment.argument(name), file);
    std::optional<std::string> fault = trial.objection(given);
    if (!output.by_checker) {
        const Comparison comparison = trial.check(output, given.at(output.name));
        const std::uint64_t wrong = comparison.wrong + comparison.unwritten;
        if (wrong > 0) fault = fmt::format("in any order, it has {}", counted(wrong, "wrong element"));
    }
    const std::string& path = files.outputs.at(output.name).path;
    if (!fault) return path + " would pass";
    throw InputError(
        fmt::format("{} would fail: {}\nNothing was written. To import the inputs alone, leave that file out.", path,
                    printable(*fault)));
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
        if (!files.outputs.contains(output.name)) continue;
        if (output.is_judged_whole()) {
            remarks.push_back(require_acceptance(assignment, files, trial, output));
        } else {
            remarks.push_back(require_agreement(judge.problem().oracle(), files, output, dataset));
        }
    }
    return {.dataset = std::move(dataset), .remarks = std::move(remarks)};
}

}  // namespace kgrade
