#include "author/datasets/audit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compile/staff_files.hpp"
#include "compile/submission.hpp"
#include "problem/provenance.hpp"
#include "report/words.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

bool same_recipe(const Recipe& left, const Recipe& right) {
    const bool same_seed = left.key == right.key && left.stream == right.stream;
    const bool same_range = low_of(left) == low_of(right) && high_of(left) == high_of(right);
    return same_seed && same_range && left.whole == right.whole;
}

std::optional<std::string> changed_input(const Problem& problem, const Case& one, const Dataset& dataset) {
    const bool holds_generators_start = dataset.provenance.contains(provenance::inputs_from);
    const Arrays made = holds_generators_start ? input_recipes(problem.assignment(), one, public_seed)
                                               : problem.seeded_inputs(one, public_seed);
    for (const auto& [name, array] : made) {
        const Array& stored = dataset.inputs.at(name);
        const bool is_same = stored.recipe && array.recipe ? same_recipe(*stored.recipe, *array.recipe)
                                                           : stored.spelled_out().bytes == array.spelled_out().bytes;
        if (!is_same) return name;
    }
    return std::nullopt;
}

/// Empty if the spec, the oracle and the generator would make the same file.
std::optional<std::string> why_stale(const Problem& problem, const Case& one, const Dataset& dataset) {
    const auto label = [&](const char* key) { return provenance::label(dataset.provenance, key); };
    if (label(provenance::oracle_digest) != problem.oracle().digest())
        return "oracle.cpp has changed since it was made";
    if (label(provenance::generator_digest) != problem.generator_digest())
        return "generator.cpp has changed since it was made";
    if (label(provenance::pattern) != one.pattern) return "the case's pattern has changed since it was made";

    const auto is_sampled = [&](const Argument* output) {
        return one.scale != Scale::small && problem.can_be_sampled(*output);
    };
    if (dataset.samples.empty() == std::ranges::any_of(problem.assignment().outputs(), is_sampled))
        return "the case's scale, or how its outputs are judged, has changed since it was made";

    if (const std::optional<std::string> name = changed_input(problem, one, dataset))
        return fmt::format("the values of {} are not those that the spec makes", *name);
    return std::nullopt;
}

bool is_from_older_reference(const Dataset& dataset, const Course& course, const Assignment& assignment) {
    const fs::path reference = course.reference_file(assignment.name);
    if (!dataset.provenance.contains(provenance::reference_digest) || !fs::exists(reference)) return false;
    const Submission completed = StaffFiles::load(course, assignment).completed(Submission::load(reference));
    return dataset.provenance.at(provenance::reference_digest) != completed.digest();
}

void require_inputs_match_recipes(const Dataset& dataset) {
    for (const auto& [name, array] : dataset.inputs) {
        if (!array.recipe || array.is_recipe_only()) continue;
        const Array made{.type = array.type, .shape = array.shape, .recipe = array.recipe};
        if (array.bytes != made.spelled_out().bytes)
            throw InputError(fmt::format("/inputs/{} is not what its recipe makes", name));
    }
}

void require_samples_match_oracle(const Oracle& oracle, const Trial& trial, const Expectation& output) {
    const std::vector<Number> answers =
        oracle.evaluate(output.name, trial.info.sizes, trial.inputs, Precision::float64, output.indices);
    const Array rounded = Array::from_values(output.type, {}, answers);
    for (std::size_t i = 0; i < answers.size(); ++i) {
        if (!output.matters(i) || within(output.bound, output.want[i], rounded.at(i), output.scale[i])) continue;
        const auto [in_file, by_oracle] = shown_apart(output.want[i], answers[i]);
        throw InputError(fmt::format("it expects {} = {}, but the oracle makes {} of its inputs",
                                     element_name(output.name, output.shape, output.indices[i]), in_file, by_oracle));
    }
}

/// Throws an InputError for values that contradict each other or the oracle.
Trial checked_trial(const Problem& problem, const Case& one, Dataset dataset) {
    dataset = problem.with_made_inputs(std::move(dataset));
    require_inputs_match_recipes(dataset);
    const bool has_stored_samples = !dataset.samples.empty() && one.scale != Scale::small;
    Trial trial = problem.make_trial(one, std::move(dataset), stored_samples);
    // A trial takes these on trust, to spare each grading run the oracle's time.
    if (has_stored_samples) {
        for (const Expectation& output : trial.outputs) {
            if (!output.indices.empty()) require_samples_match_oracle(problem.oracle(), trial, output);
        }
    }
    return trial;
}

Case unlisted_case(const Assignment& assignment, const fs::path& file, const Sizes& sizes) {
    return {.name = file.stem().string(), .sizes = sizes, .scale = scale_for(assignment, sizes)};
}

/// Fills in `audit` as it goes, so that what it has found outlasts an InputError.
void audit_contents(Audit& audit, const Course& course, const Problem& problem, const fs::path& file,
                    const Case* listed, Reading reading) {
    const Assignment& assignment = problem.assignment();
    audit.generated = provenance::is_generated(read_labels(file));
    Dataset dataset = read_dataset(file, assignment, reading);
    const Case one = listed != nullptr ? *listed : unlisted_case(assignment, file, dataset.sizes);
    if (dataset.sizes != one.sizes) {
        audit.condition = Audit::Condition::stale;
        audit.reason = fmt::format("it has {}, but the spec says {}", assignment.describe(dataset.sizes),
                                   assignment.describe(one.sizes));
        return;
    }
    if (is_from_older_reference(dataset, course, assignment)) {
        audit.condition = Audit::Condition::older_reference;
        audit.reason = "solution.cu has changed since it was made";
    }
    if (audit.generated && listed != nullptr) {
        if (const std::optional<std::string> reason = why_stale(problem, one, dataset)) {
            audit.condition = Audit::Condition::stale;
            audit.reason = *reason;
        }
    }
    audit.trial = checked_trial(problem, one, std::move(dataset));
}

/// In a stale file, wrong values come from its age, and are no damage.
void add_fault(Audit& audit, const std::string& fault) {
    if (audit.condition == Audit::Condition::stale) {
        audit.reason += "; " + fault;
        return;
    }
    audit.condition = Audit::Condition::damaged;
    audit.reason = fault;
}

}  // namespace

Audit audit_dataset(const Course& course, const Problem& problem, const fs::path& file, const Case* listed,
                    Reading reading) {
    if (!fs::exists(file)) return {.condition = Audit::Condition::missing, .reason = "there is no such file"};
    Audit audit;
    try {
        audit_contents(audit, course, problem, file, listed, reading);
    } catch (const OracleError&) {
        throw;  // It is no fault of the file, and would come again for each of the others.
    } catch (const ForeignDataset& error) {
        audit.generated = false;
        add_fault(audit, error.reason());
    } catch (const DatasetError& error) {
        add_fault(audit, error.reason());
    } catch (const InputError& error) {
        add_fault(audit, error_text(error));
    }
    return audit;
}

}  // namespace kgrade
