#include "problem/problem.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "problem/compiled_checker.hpp"
#include "problem/compiled_generator.hpp"
#include "problem/compiled_oracle.hpp"
#include "problem/expectations.hpp"
#include "problem/problem_files.hpp"
#include "problem/provenance.hpp"
#include "problem/staff_program.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

/// About what kgrade and staff's code hold between them for one element of an array.
std::uint64_t bytes_held_for_element(const Problem& problem, const Argument& array) {
    const bool is_one_pass = problem.oracle().is_one_pass();
    const bool staff_hold_inputs = problem.has_generator() || problem.has_checker() || is_one_pass;
    const std::uint64_t answer_bytes = traits_of(array.type).is_integer ? size_of(array.type) : sizeof(double);
    std::uint64_t bytes = 0;
    if (array.has_values() && problem.has_generator()) bytes += size_of(array.type);
    if (array.kind == ArgumentKind::input && staff_hold_inputs) bytes += size_of(array.type);
    if (array.is_output() && is_one_pass) bytes += 2 * answer_bytes;
    if (array.is_output() && !problem.can_be_sampled(array)) bytes += sizeof(Number);
    return bytes;
}

void require_memory_for_shape(const Problem& problem, const Sizes& sizes) {
    const Assignment& assignment = problem.assignment();
    std::uint64_t needed = 0;
    for (const Argument& argument : assignment.arguments) {
        if (!argument.is_array()) continue;
        needed += element_count(argument.shape_at(sizes)) * bytes_held_for_element(problem, argument);
    }
    const std::uint64_t spare = StaffLimits{}.most_memory_bytes;
    if (needed <= spare) return;
    throw InputError(
        fmt::format("{} is too large: making its arrays takes about {} MB, and this machine can spare {} MB",
                    assignment.describe(sizes), needed / mebibyte, spare / mebibyte));
}

Case shape_case(const Problem& problem, const Sizes& sizes) {
    require_memory_for_shape(problem, sizes);
    return {.name = "shape", .sizes = sizes, .scale = scale_for(problem.assignment(), sizes)};
}

}  // namespace

Problem::Problem(Assignment assignment, ProblemParts parts)
    : assignment_(std::move(assignment)), parts_(std::move(parts)) {}

Problem Problem::load(const Course& course, Assignment assignment, const Toolchain& toolchain) {
    const fs::path generator = generator_file(course, assignment.name);
    const fs::path checker = checker_file(course, assignment.name);
    require_known_patterns(assignment, course.spec_file(assignment.name), generator);
    const auto is_made = [&](const Case& one) { return !is_imported(course, assignment, one); };
    ProblemParts parts{
        .oracle = compile_oracle(toolchain, assignment, course.oracle_file(assignment.name)),
        .published = std::make_shared<StoredInputs>(course),
        .ranges_are_proven = std::ranges::any_of(assignment.cases, is_made),
    };
    if (fs::exists(generator)) {
        parts.generator = compile_generator(toolchain, assignment, generator);
        parts.generator_digest = StaffSource::read(generator).digest();
    }
    if (fs::exists(checker)) parts.checker = compile_checker(toolchain, assignment, checker);
    return {std::move(assignment), std::move(parts)};
}

Problem Problem::watched(ShowPasses show) const {
    Problem copy = *this;
    copy.parts_.oracle = watched_oracle(parts_.oracle, std::move(show));
    return copy;
}

bool Problem::is_plain_formula() const {
    return !has_generator() && !oracle().is_one_pass() &&
           std::ranges::all_of(assignment_.outputs(), &Argument::is_fixed_array);
}

Arrays Problem::seeded_inputs(const Case& one, std::string_view seed) const {
    return parts_.generator->data_for(assignment_, one, seed).inputs;
}

Dataset Problem::public_dataset(const Case& one) const {
    return with_made_inputs(parts_.published->data_for(assignment_, one, public_seed));
}

Trial Problem::public_trial(const Case& one) const { return make_trial(one, public_dataset(one)); }

Arrays Problem::public_inputs(const Case& one) const { return public_dataset(one).inputs; }

Dataset Problem::with_made_inputs(Dataset dataset) const {
    if (!dataset.provenance.contains(provenance::inputs_from)) return dataset;
    const auto label = [&](const char* key) { return provenance::label(dataset.provenance, key); };
    const auto refuse = [&](const std::string& why) { return DatasetError(dataset.file, why); };
    if (!has_generator()) throw refuse("its inputs come from a generator.cpp, which the assignment no longer has");
    const std::string name = label(provenance::case_name);
    const auto one = std::ranges::find(assignment_.cases, name, &Case::name);
    if (one == assignment_.cases.end() || one->sizes != dataset.sizes) {
        throw refuse(fmt::format("generator.cpp makes its inputs for the case {} at {}, which the spec no longer has",
                                 name, assignment_.describe(dataset.sizes)));
    }

    Arrays made = seeded_inputs(*one, public_seed);
    if (digest_of_generated(made) != label(provenance::inputs_digest)) {
        const bool has_changed = generator_digest() != label(provenance::generator_digest);
        throw refuse(has_changed ? "generator.cpp has changed since it was made"
                                 : "generator.cpp now makes other inputs for it; either the case has changed, or the "
                                   "generator depends on something but `random`, such as the order of a hash table");
    }
    for (auto& [input, array] : made) {
        if (array.recipe) continue;
        Array& stored = dataset.inputs.at(input);
        if (!stored.is_recipe_only() && stored.bytes != array.bytes) {
            throw refuse(fmt::format("/inputs/{} is not what generator.cpp makes", input));
        }
        stored = std::move(array);
    }
    dataset.provenance.erase(provenance::inputs_from);
    return dataset;
}

Arrays Problem::fresh_inputs(const Trial& trial) const {
    Arrays inputs = seeded_inputs(trial.info, random_digest().hex());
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

std::vector<std::string> Problem::inputs_to_keep(const Case& one, const Dataset& dataset) const {
    if (has_generator() || dataset.file.empty() || provenance::is_generated(dataset.provenance)) return {};
    return inputs_with_structure(assignment_, one, dataset.inputs, parts_.ranges_are_proven);
}

Trial Problem::assemble_trial(const Case& one, Dataset dataset, std::vector<std::string> kept_inputs,
                              std::size_t samples) const {
    Trial trial{
        .info = one,
        .secret = one.hidden,
        .inputs = std::move(dataset.inputs),
        .flops = static_cast<double>(evaluate(assignment_.work.flops, one.sizes)),
        .bytes = static_cast<double>(evaluate(assignment_.work.bytes, one.sizes)),
        .checker = parts_.checker,
        .kept_inputs = std::move(kept_inputs),
    };
    // The recipes stay until the oracle has been asked, to tell the spec's own values from given ones.
    if (trial.is_small()) {
        for (auto& [name, array] : trial.inputs) array.bytes = array.spelled_out().bytes;
    }
    for (const Argument* output : assignment_.outputs()) {
        trial.outputs.push_back(make_expectation(*this, trial, *output, dataset, samples));
    }
    if (trial.is_small()) {
        for (auto& [name, array] : trial.inputs) array.recipe.reset();
    }
    require_checker_accepts_oracle(*this, trial);
    adopt_stored_outputs(trial, dataset.expected);
    return trial;
}

Trial Problem::make_trial(const Case& one, Dataset dataset, std::size_t samples) const {
    const fs::path file = dataset.file;
    try {
        if (dataset.sizes != one.sizes) {
            throw InputError(fmt::format("it has {}, but the spec says {}", assignment_.describe(dataset.sizes),
                                         assignment_.describe(one.sizes)));
        }
        std::vector<std::string> kept_inputs = inputs_to_keep(one, dataset);
        return assemble_trial(one, with_made_inputs(std::move(dataset)), std::move(kept_inputs), samples);
    } catch (const OracleError&) {
        throw;  // No fault of the file.
    } catch (const DatasetError&) {
        throw;
    } catch (const InputError& error) {
        if (!file.empty()) throw DatasetError(file, error.what());
        if (!has_generator()) throw;
        throw InputError(fmt::format("{}: on the case {}, {}", oracle().file(), one.name, error.what()));
    }
}

Dataset Problem::seeded_dataset(const Case& one, std::string_view seed) const {
    const auto is_integer = [](const Argument* input) { return traits_of(input->type).is_integer; };
    if (!has_generator() && !parts_.ranges_are_proven && std::ranges::any_of(assignment_.input_arrays(), is_integer)) {
        throw InputError(
            fmt::format("{} has only imported cases and no generator.cpp, so kgrade cannot make valid "
                        "inputs of another shape",
                        assignment_.name));
    }
    return parts_.generator->data_for(assignment_, one, seed);
}

Trial Problem::seeded_trial(const Case& one, std::string_view seed, std::size_t samples) const {
    return make_trial(one, seeded_dataset(one, seed), samples);
}

Expectation Problem::expectation_at(const Trial& trial, const Expectation& output,
                                    std::vector<std::uint64_t> indices) const {
    return moved_expectation(*this, trial, output, std::move(indices));
}

Trial Problem::shape_trial(const Sizes& sizes) const {
    constexpr std::size_t shape_samples = 512;
    return seeded_trial(shape_case(*this, sizes), public_seed, shape_samples);
}

Arrays Problem::shape_inputs(const Sizes& sizes) const {
    return seeded_dataset(shape_case(*this, sizes), public_seed).inputs;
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
            trials.push_back(public_trial(one));
        } catch (const DatasetError& error) {
            throw InputError(fmt::format("{}\nTo write it afresh, run: kgrade dataset generate -a {}", error.what(),
                                         assignment_.name));
        }
    }
    put_in_running_order(trials);
    return trials;
}

Trial Problem::secret_repeat(const Trial& open, std::string_view secret) const {
    if (open.kept_inputs.empty()) return seeded_trial(open.info, secret);
    Dataset dataset{.sizes = open.info.sizes, .inputs = seeded_inputs(open.info, secret)};
    for (const std::string& name : open.kept_inputs) dataset.inputs[name] = open.inputs.at(name);
    return assemble_trial(open.info, std::move(dataset), open.kept_inputs, fresh_samples);
}

std::vector<Trial> Problem::graded_trials(std::string_view secret) const {
    std::vector<Trial> trials = public_trials();
    for (const Case& one : assignment_.cases) {
        if (one.hidden) {
            trials.push_back(seeded_trial(one, secret));
            continue;
        }
        const Trial& open = *std::ranges::find(trials, one.name, [](const Trial& trial) { return trial.info.name; });
        const bool has_no_new_values = !open.inputs.empty() && open.kept_inputs.size() == open.inputs.size();
        if (has_no_new_values && one.scale == Scale::timed && assignment_.points.speed > 0) {
            throw InputError(fmt::format(
                "the timed case {} is imported, and kgrade cannot make other values with its structure, so a solution "
                "could keep its answer from one run to the next. Write reference/{}/generator.cpp, or time a "
                "generated case.",
                one.name, assignment_.name));
        }
        if (has_no_new_values || one.scale == Scale::timed) continue;  // Timed runs draw their own values.
        Trial repeat = secret_repeat(open, secret);
        repeat.secret = true;
        trials.push_back(std::move(repeat));
    }
    put_in_running_order(trials);
    return trials;
}

}  // namespace kgrade
