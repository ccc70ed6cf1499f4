#include "author/import.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "author/generate.hpp"
#include "system/error.hpp"
#include "system/text.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

Array narrowed(const Argument& argument, const Array& wide, const std::string& file) {
    Array array = Array::from_values(argument.type, wide.shape, wide.values());
    for (std::uint64_t i = 0, end = array.count(); i < end; ++i) {
        if (argument.type == ElementType::int32 ? array.at(i) == wide.at(i) : std::isfinite(array.at(i))) continue;
        throw InputError(fmt::format("cannot import {}: {} is {}, which {} cannot hold", file,
                                     element_name(argument.name, array.shape, i), wide.at(i),
                                     spec_name(argument.type)));
    }
    return array;
}

/// The decimals that the values were printed with. Fewer than two could excuse a wrong answer, and count as none.
std::optional<int> printed_decimals(const std::vector<double>& values) {
    for (int decimals = 0; decimals <= 9; ++decimals) {
        const double shift = std::pow(10.0, decimals);
        const auto ends_here = [&](double value) { return std::round(value * shift) / shift == value; };
        if (std::all_of(values.begin(), values.end(), ends_here))
            return decimals < 2 ? std::nullopt : std::optional(decimals);
    }
    return std::nullopt;
}

void require_agreement(const Expectation& output, const Array& answer, const std::string& source, TextFiles& files) {
    const std::string& file = files.files.at(output.name);
    const std::vector<double> written = files.arrays.at(output.name).values();
    const Array given = Array::from_values(output.type, output.shape, written);
    const std::optional<int> decimals = printed_decimals(written);
    Bound lenient = output.bound;
    if (decimals) lenient.absolute += 0.5 * std::pow(10.0, -*decimals);
    std::uint64_t coarse = 0;
    std::vector<std::size_t> wrong;
    for (std::size_t i = 0; i < written.size(); ++i) {
        if (within(output.bound, given.at(i), answer.at(i), output.scale[i])) continue;
        ++coarse;
        if (!within(lenient, given.at(i), answer.at(i), output.scale[i])) wrong.push_back(i);
    }
    if (!wrong.empty()) {
        constexpr std::size_t most_shown = 5;
        std::string listing;
        for (std::size_t i = 0; i < std::min(wrong.size(), most_shown); ++i) {
            listing += fmt::format("\n  {} is {} in the file, but should be {}",
                                   element_name(output.name, output.shape, wrong[i]), written[wrong[i]],
                                   number_text(answer.at(wrong[i]), output.type));
        }
        throw InputError(
            fmt::format("{} disagrees with {} in {} of {}:{}\nNothing was written. To import the inputs alone, leave "
                        "that file out.",
                        file, source, wrong.size(), counted(written.size(), "element"), listing));
    }
    files.remarks.push_back(coarse == 0 ? fmt::format("{} agrees with {}", file, source)
                                        : fmt::format("{} agrees with {} only to its {} decimals: {} of its values "
                                                      "would fail the tolerance, so the dataset has the exact ones",
                                                      file, source, decimals.value_or(0), coarse));
}

}  // namespace

Dataset import_dataset(const SubmissionJudge& judge, TextFiles& files) {
    const Assignment& assignment = judge.assignment();
    Dataset dataset{files.sizes};
    std::vector<std::string> names;
    for (const Argument* argument : arguments_in_file_order(assignment)) {
        if (!files.arrays.contains(argument->name)) continue;
        const std::string& file = files.files.at(argument->name);
        Array array = narrowed(*argument, files.arrays.at(argument->name), file);
        if (argument->has_values()) dataset.inputs[argument->name] = std::move(array);
        names.push_back(fs::path(file).filename().string());
    }
    for (const Argument* size : assignment.of_kind(ArgumentKind::size)) {
        if (dataset.sizes.at(size->name) > size->max)
            files.remarks.push_back(
                fmt::format("{} is above the spec's max of {}, so a right solution may fail", size->name, size->max));
    }
    // As a small case whatever its size, so that every element is checked.
    const Trial trial = make_trial(assignment, judge.oracle(), {"being imported", dataset.sizes}, dataset);
    const std::vector<Card>& cards = judge.hardware().cards;
    const bool small = scale_for(assignment, dataset.sizes) == Scale::small;
    std::string source = "the oracle";
    if (fs::exists(judge.course().reference_file(assignment.name)) && (small || !cards.empty())) {
        const std::optional<Card> card = small ? std::nullopt : std::optional(cards.front());
        dataset.expected = Generator(judge).run_reference(trial, card);
        source = reference_on(card);
    }
    for (const Expectation& output : trial.outputs) {
        if (!dataset.expected.contains(output.name))
            dataset.expected[output.name] = Array::from_values(output.type, output.shape, output.want);
        if (files.arrays.contains(output.name))
            require_agreement(output, dataset.expected.at(output.name), source, files);
    }
    dataset.provenance = {{"imported_from", join(names, ", ")}, {"expected_from", source}};
    return dataset;
}

}  // namespace kgrade
