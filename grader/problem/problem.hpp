#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "problem/checker.hpp"
#include "problem/input_source.hpp"
#include "problem/oracle.hpp"
#include "problem/trial.hpp"
#include "problem/watched_oracle.hpp"
#include "spec/course.hpp"

namespace kgrade {

struct Toolchain;

struct ProblemParts {
    std::shared_ptr<const Oracle> oracle;
    /// Gives the public cases as students have them.
    std::shared_ptr<const InputSource> published = std::make_shared<RecipeInputs>();
    /// Makes values from a seed: for hidden cases, secret values, timed runs and shapes that the spec does not list.
    std::shared_ptr<const InputSource> generator = std::make_shared<RecipeInputs>();
    std::shared_ptr<const Checker> checker;  ///< Staff's, if there is one.
    std::string generator_digest;            ///< Of staff's generator; empty if there is none.
    /// Whether the spec has a case that is not imported, and so shows that values from its ranges are valid.
    bool ranges_are_proven = true;
};

/// All that an assignment is: its spec, where its inputs come from, its formula, and how its outputs are judged. Trials
/// are made here and nowhere else. Many threads may use one.
///
/// Making a trial throws an OracleError if staff's code fails, and a DatasetError if a file is at fault.
class Problem {
public:
    Problem(Assignment assignment, ProblemParts parts);
    /// With the course's datasets, and its oracle, generator and checker, which are compiled if the cache lacks them.
    static Problem load(const Course& course, Assignment assignment, const Toolchain& toolchain);

    /// A copy for one thread, which tells how far its oracle has come.
    [[nodiscard]] Problem watched(ShowPasses show) const;

    [[nodiscard]] const Assignment& assignment() const { return assignment_; }
    [[nodiscard]] const Oracle& oracle() const { return *parts_.oracle; }
    /// Whether seeded inputs come from staff's generator.cpp, so that they may be bytes with no recipe.
    [[nodiscard]] bool has_generator() const { return !parts_.generator_digest.empty(); }
    [[nodiscard]] bool has_checker() const { return parts_.checker != nullptr; }
    /// Empty if there is no generator.
    [[nodiscard]] const std::string& generator_digest() const { return parts_.generator_digest; }
    /// Whether the oracle takes a range, and any inputs at all. Its answers on their magnitudes then always serve to
    /// tell a small error from a gross one.
    [[nodiscard]] bool is_plain_formula() const;
    /// Whether some elements of a large `output` can be judged without the others.
    [[nodiscard]] bool can_be_sampled(const Argument& output) const { return !output.any_order && !has_checker(); }

    [[nodiscard]] Arrays seeded_inputs(const Case& one, std::string_view seed) const;
    /// A public case's, as students have them.
    [[nodiscard]] Arrays public_inputs(const Case& one) const;
    /// A file may hold only the recipes that the generator starts from. This runs it, and throws a DatasetError unless
    /// it makes what it made then. Any other dataset comes back as it is.
    [[nodiscard]] Dataset with_made_inputs(Dataset dataset) const;
    /// Values that nobody has seen, or can guess, but for the trial's `kept_inputs`.
    [[nodiscard]] Arrays fresh_inputs(const Trial& trial) const;
    /// The inputs on which the formula gives each element's scale. A generator's integers stay, as they may be indices.
    [[nodiscard]] Arrays magnitudes_of(const Arrays& inputs) const;

    /// Whatever the dataset does not give comes from the oracle: of a large output, `samples` elements. Throws an
    /// InputError if the dataset disagrees with the oracle or with the case.
    [[nodiscard]] Trial make_trial(const Case& one, Dataset dataset, std::size_t samples = fresh_samples) const;
    /// Throws an InputError if nothing shows that values from the spec's ranges have the structure that they need.
    [[nodiscard]] Trial seeded_trial(const Case& one, std::string_view seed, std::size_t samples = fresh_samples) const;
    [[nodiscard]] Trial public_trial(const Case& one) const;

    /// What some elements of a trial's output must hold, under its bound. Throws an InputError where given
    /// inputs make one of them unfit to grade with.
    [[nodiscard]] Expectation expectation_at(const Trial& trial, const Expectation& output,
                                             std::vector<std::uint64_t> indices) const;

    // One case that is not in the spec.
    /// Throws an InputError if making it would need more memory than there is.
    [[nodiscard]] Trial shape_trial(const Sizes& sizes) const;
    [[nodiscard]] Arrays shape_inputs(const Sizes& sizes) const;
    [[nodiscard]] Trial file_trial(const std::filesystem::path& file) const;

    // These are in the order of running: public before secret, small before large.
    [[nodiscard]] std::vector<Trial> public_trials() const;
    /// The public cases, each once more on values made from `secret`, and the hidden ones.
    [[nodiscard]] std::vector<Trial> graded_trials(std::string_view secret) const;

private:
    /// Throws an InputError where made-up integers might not be valid inputs.
    [[nodiscard]] Dataset seeded_dataset(const Case& one, std::string_view seed) const;
    [[nodiscard]] Dataset public_dataset(const Case& one) const;
    [[nodiscard]] Trial secret_repeat(const Trial& open, std::string_view secret) const;
    [[nodiscard]] std::vector<std::string> inputs_to_keep(const Case& one, const Dataset& dataset) const;
    [[nodiscard]] Trial assemble_trial(const Case& one, Dataset dataset, std::vector<std::string> kept_inputs,
                                       std::size_t samples) const;

    Assignment assignment_;
    ProblemParts parts_;
};

}  // namespace kgrade
