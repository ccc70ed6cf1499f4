#include "author/audit.hpp"

#include <fmt/core.h>

#include "author/generate.hpp"
#include "problem/plan.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

bool same_values(const Array& stored, const Array& made) {
    if (!stored.bytes.empty()) return stored.bytes == made.spelled_out().bytes;
    const auto terms = [](const Recipe& one) { return std::tuple(one.key, one.stream, one.low, one.high, one.whole); };
    return terms(*stored.recipe) == terms(*made.recipe);
}

/// Empty if the spec and the oracle would make the same file.
std::string why_stale(const Assignment& assignment, const Oracle& oracle, const Case& one, const Dataset& dataset) {
    if (dataset.provenance.at("oracle_digest") != oracle.digest()) return "oracle.cpp has changed since it was made";
    if (dataset.samples.empty() != (one.scale == Scale::small)) return "the case's scale has changed since it was made";
    for (const auto& [name, made] : input_recipes(assignment, one, public_seed)) {
        if (!same_values(dataset.inputs.at(name), made))
            return fmt::format("the values of {} are not those that the spec makes", name);
    }
    return {};
}

/// Throws an InputError for values that contradict each other or the oracle.
Trial checked_trial(const Assignment& assignment, const Oracle& oracle, const Case& one, Dataset dataset) {
    for (const auto& [name, array] : dataset.inputs) {
        if (array.recipe && !array.bytes.empty() && !same_values(array, {array.type, array.shape, {}, array.recipe}))
            throw InputError(fmt::format("/inputs/{} is not what its recipe makes", name));
    }
    // Grading takes a large case's samples on trust.
    const bool sampled = !dataset.samples.empty() && one.scale != Scale::small;
    Trial trial = make_trial(assignment, oracle, one, std::move(dataset), stored_samples);
    for (const Expectation& output : trial.outputs) {
        if (!sampled) break;
        const std::vector<double> want =
            oracle.evaluate(output.name, one.sizes, trial.inputs, ElementType::float64, output.indices);
        const Array rounded = Array::from_values(output.type, {}, want);
        for (std::size_t i = 0; i < want.size(); ++i) {
            if (within(output.bound, output.want[i], rounded.at(i), output.scale[i])) continue;
            throw InputError(fmt::format("it expects {} = {:.9g}, but the oracle makes {:.9g} of its inputs",
                                         element_name(output.name, output.shape, output.indices[i]), output.want[i],
                                         want[i]));
        }
    }
    return trial;
}

bool from_older_reference(const Course& course, const Assignment& assignment, const Dataset& dataset) {
    const fs::path reference = course.reference_file(assignment.name);
    const auto digest = dataset.provenance.find("reference_digest");
    return digest != dataset.provenance.end() && fs::exists(reference) &&
           digest->second != Submission::load(reference).digest();
}

void examine(Audit& audit, const Course& course, const Assignment& assignment, const Oracle& oracle,
             const fs::path& file, const Case* listed, Reading reading) {
    const auto find = [&](Condition condition, std::string reason) {
        audit.condition = condition;
        audit.reason = std::move(reason);
    };
    audit.generated = is_generated(read_labels(file));
    Dataset dataset = read_dataset(file, assignment, reading);
    const Case one =
        listed != nullptr ? *listed : Case{file.stem().string(), dataset.sizes, scale_for(assignment, dataset.sizes)};
    if (dataset.sizes != one.sizes) {
        return find(Condition::stale, fmt::format("it has {}, but the spec says {}", assignment.describe(dataset.sizes),
                                                  assignment.describe(one.sizes)));
    }
    if (from_older_reference(course, assignment, dataset))
        find(Condition::older_reference, "solution.cu has changed since it was made");
    if (audit.generated && listed != nullptr) {
        if (std::string reason = why_stale(assignment, oracle, one, dataset); !reason.empty())
            find(Condition::stale, std::move(reason));
    }
    audit.trial = checked_trial(assignment, oracle, one, std::move(dataset));
}

}  // namespace

Audit audit_dataset(const Course& course, const Assignment& assignment, const Oracle& oracle, const fs::path& file,
                    const Case* listed, Reading reading) {
    if (!fs::exists(file)) return {Condition::missing, "there is no such file"};
    Audit audit;
    try {
        examine(audit, course, assignment, oracle, file, listed, reading);
    } catch (const InputError& error) {
        const std::string reason =
            replace_all(error.what(), fmt::format("cannot use the dataset {}: ", file.string()), "");
        audit.reason = audit.condition == Condition::stale ? audit.reason + "; " + reason : reason;
        if (audit.condition != Condition::stale) audit.condition = Condition::damaged;
    }
    return audit;
}

}  // namespace kgrade
