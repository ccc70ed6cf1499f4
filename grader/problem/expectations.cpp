#include "problem/expectations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "problem/problem.hpp"
#include "problem/provenance.hpp"
#include "problem/relevant_elements.hpp"
#include "problem/scales.hpp"
#include "problem/tolerance.hpp"
#include "problem/usable_answers.hpp"
#include "system/digest.hpp"
#include "system/text.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

/// Values that the spec's ranges make are `validate`'s to review, with all of its cases in view.
bool has_given_values(const Arrays& inputs) {
    return std::ranges::any_of(inputs, [](const auto& input) { return !input.second.recipe; });
}

/// Which elements are sampled follows from the inputs, so it is as secret as they are.
std::uint64_t sampling_seed(const Arrays& inputs) {
    std::uint64_t seed = 0;
    for (const auto& [name, array] : inputs) seed += array.recipe ? array.recipe->key : digest_of_bytes(array).low;
    return seed;
}

RelevantElements relevant_elements(const Problem& problem, const Trial& trial, const Argument& output) {
    const Sizes& sizes = trial.info.sizes;
    RelevantElements relevant(output, sizes);
    if (output.counted_by.empty()) return relevant;

    const Oracle& oracle = problem.oracle();
    const Number count = oracle.evaluate(output.counted_by, sizes, trial.inputs, Precision::float64).at(0);
    const std::int64_t rows = output.shape_at(sizes).front();
    const bool fits = count >= 0 && count <= static_cast<Number>(rows);
    if (!fits) {
        throw OracleError(fmt::format(
            "{}: the oracle makes {}[0] = {} when {}, but that counts the rows of {}, which has {}", oracle.file(),
            output.counted_by, shown_number(count), problem.assignment().describe(sizes), output.name, rows));
    }
    relevant.keep_first_rows(static_cast<std::int64_t>(count));
    return relevant;
}

bool has_measured_scales(const Problem& problem, const Argument& output, bool is_large_and_whole) {
    return is_scaled_by_magnitudes(problem.assignment(), output) || (problem.is_plain_formula() && !is_large_and_whole);
}

/// Sets `want` and `scale` at the expectation's `indices`.
void consult_oracle(Expectation& expected, const Problem& problem, const Trial& trial, const Argument& output) {
    const Oracle& oracle = problem.oracle();
    const Sizes& sizes = trial.info.sizes;
    expected.want = oracle.evaluate(expected.name, sizes, trial.inputs, Precision::float64, expected.indices);
    expected.scale.clear();
    const bool is_large_and_whole = !trial.is_small() && expected.indices.empty();
    if (has_measured_scales(problem, output, is_large_and_whole)) {
        measure_scales(expected, problem, sizes, trial.inputs);
    } else if (!is_large_and_whole) {
        std::vector<double> scales(expected.want.size());
        for (std::size_t place = 0; place < scales.size(); ++place) scales[place] = expected.scale_at(place);
        expected.scale = std::move(scales);
    }
    // One pass stores integers in their own type, where they wrap as on a card.
    if (oracle.is_one_pass() && traits_of(expected.type).is_integer) return;
    if (has_given_values(trial.inputs)) require_usable_answers(problem.assignment(), oracle, trial, expected);
    // To what the output's type can hold, so that an exact comparison is a fair one.
    for (Number& answer : expected.want) answer = rounded_to(expected.type, answer);
}

/// Those of a dataset that was written under another rule may lack the scales.
const OutputSample* usable_sample(const Assignment& assignment, const Argument& output, const Dataset& stored) {
    if (!stored.samples.contains(output.name)) return nullptr;
    const std::string unscaled = "," + provenance::label(stored.provenance, provenance::unscaled) + ",";
    if (contains(unscaled, "," + output.name + ",") && is_scaled_by_magnitudes(assignment, output)) return nullptr;
    return &stored.samples.at(output.name);
}

/// A level that may be one off is measured from the oracle's, and not from that of a reference which is one off itself.
bool allows_whole_steps(const Expectation& expected) {
    return traits_of(expected.type).is_integer && (expected.bound.absolute > 0 || expected.bound.relative > 0);
}

/// On a card, the reference's own run on the inputs' magnitudes gives the scales, in the output's type.
bool reference_gives_scales(const Problem& problem, const Trial& trial, const Expectation& expected) {
    if (trial.is_small() || expected.bound.per_scale == 0) return true;
    const auto loses_structure = [](const auto& input) {
        const Array& array = input.second;
        return !array.recipe && !traits_of(array.type).is_integer && array.absolute().bytes != array.bytes;
    };
    if (problem.has_generator() && std::ranges::any_of(trial.inputs, loses_structure)) return false;
    // Other values may give larger ones.
    const auto nearly_overflows = [&](double scale) { return !can_hold(expected.type, 2 * scale); };
    return !traits_of(expected.type).is_short_float() || std::ranges::none_of(expected.scale, nearly_overflows);
}

[[noreturn]] void refuse_stored(const Expectation& expected, std::size_t place, Number value) {
    const std::string element = element_name(expected.name, expected.shape, expected.index_at(place));
    if (expected.any_order) {
        throw InputError(fmt::format("it expects {} = {}, but the oracle's answer has no such row to spare", element,
                                     shown_number(value)));
    }
    const auto [in_file, by_oracle] = shown_apart(value, expected.want[place]);
    throw InputError(
        fmt::format("it expects {} = {}, but the oracle makes {} of its inputs", element, in_file, by_oracle));
}

void adopt_stored_output(const Trial& trial, Expectation& expected, const Array& stored) {
    if (expected.any_order) {
        const Comparison comparison = trial.check(expected, stored);
        const std::size_t place = std::min(comparison.first_wrong, comparison.first_unwritten);
        if (place != Comparison::none) refuse_stored(expected, place, stored.at(place));
        return;
    }
    for (std::size_t place = 0; place < expected.want.size(); ++place) {
        if (!expected.matters(place)) continue;
        const Number value = stored.at(expected.index_at(place));
        if (!within(expected.bound, value, expected.want[place], expected.scale_at(place))) {
            refuse_stored(expected, place, value);
        }
        if (!allows_whole_steps(expected)) expected.want[place] = value;
    }
}

}  // namespace

Expectation make_expectation(const Problem& problem, const Trial& trial, const Argument& output, const Dataset& stored,
                             std::size_t samples) {
    const Assignment& assignment = problem.assignment();
    const Sizes& sizes = trial.info.sizes;
    Expectation expected{
        .name = output.name,
        .type = output.type,
        .shape = output.shape_at(sizes),
        .bound = bound_for(assignment, output, sizes, 0),
        .counted_by = output.counted_by,
        .any_order = output.any_order,
        .by_checker = trial.has_checker(),
    };
    const RelevantElements relevant = relevant_elements(problem, trial, output);
    const bool is_sampled = !trial.is_small() && samples != every_element && problem.can_be_sampled(output);
    const OutputSample* sample = is_sampled ? usable_sample(assignment, output, stored) : nullptr;
    if (sample != nullptr) {
        expected.indices = sample->indices;
        expected.ignored = relevant.outside(expected.indices);
        expected.want = sample->values;
        expected.scale = sample->scales;
        expected.sequential_units = sample->sequential_units;
    } else {
        if (is_sampled) expected.indices = relevant.sample(samples, sampling_seed(trial.inputs));
        expected.ignored = relevant.outside(expected.indices);
        consult_oracle(expected, problem, trial, output);
        if (is_scaled_by_magnitudes(assignment, output) && trial.kept_inputs.empty()) {
            const double on_other_values = sequential_units_on_other_values(problem, trial.info, output);
            expected.sequential_units = std::max(expected.sequential_units, on_other_values);
        }
    }
    expected.bound = bound_for(assignment, output, sizes, expected.sequential_units);
    expected.is_plain = output.is_fixed_array() && !expected.by_checker && !allows_whole_steps(expected) &&
                        reference_gives_scales(problem, trial, expected);
    return expected;
}

int most_oracle_passes(const Problem& problem, const Case& one) {
    constexpr int passes_with_scales = 3;
    const Assignment& assignment = problem.assignment();
    int passes = 0;
    for (const Argument* output : assignment.outputs()) {
        if (!output->counted_by.empty()) ++passes;
        const bool is_large_and_whole = one.scale != Scale::small && !problem.can_be_sampled(*output);
        passes += has_measured_scales(problem, *output, is_large_and_whole) ? passes_with_scales : 1;
        if (is_scaled_by_magnitudes(assignment, *output)) {
            passes += passes_with_scales * most_other_values(assignment, one.sizes, *output);
        }
    }
    return passes;
}

Expectation moved_expectation(const Problem& problem, const Trial& trial, Expectation output,
                              std::vector<std::uint64_t> indices) {
    const Argument& argument = problem.assignment().argument(output.name);
    output.indices = std::move(indices);
    output.ignored = relevant_elements(problem, trial, argument).outside(output.indices);
    consult_oracle(output, problem, trial, argument);
    return output;
}

void adopt_stored_outputs(Trial& trial, const Arrays& stored) {
    if (!trial.has_checker()) {
        for (Expectation& expected : trial.outputs) {
            if (stored.contains(expected.name)) adopt_stored_output(trial, expected, stored.at(expected.name));
        }
        return;
    }
    // One right answer's output need not go with another's, so only all of them together can be judged.
    if (stored.size() < trial.outputs.size()) return;
    if (const std::optional<std::string> objection = trial.objection(stored)) {
        throw InputError("the checker rejects the outputs that it expects: " + *objection);
    }
}

void require_checker_accepts_oracle(const Problem& problem, const Trial& trial) {
    if (!trial.has_checker()) return;
    const std::optional<std::string> objection = trial.objection(trial.answers());
    if (!objection) return;
    throw OracleError(fmt::format(
        "{}: the checker rejects the oracle's own answer when {}, so one of them is wrong: {}",
        trial.checker->place_of_message(*objection), problem.assignment().describe(trial.info.sizes), *objection));
}

}  // namespace kgrade
