// New values are what tells a kernel from a table of the public answers, or from an answer kept since the last run.
#include <fmt/core.h>

#include <algorithm>

#include "author/validation/weak_data.hpp"
#include "author/validation/weakness.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

std::optional<Remark> remark_if_inputs_kept(const Trial& trial) {
    if (trial.secret || trial.kept_inputs.empty()) return std::nullopt;
    return Remark::warning(
        "inputs", fmt::format("in the case {}, {} keeps its imported values in grading, as others might break its "
                              "structure. For secret ones, write a generator.cpp.",
                              trial.info.name, join(trial.kept_inputs, " and ")));
}

bool have_same_values(const Array& left, const Array& right) {
    if (!left.is_recipe_only() && !right.is_recipe_only()) return left.bytes == right.bytes;
    // A recipe draws each element alike, so its start tells for the rest.
    constexpr std::uint64_t most_from_recipe = 4096;
    for (std::uint64_t index = 0; index < std::min(left.count(), most_from_recipe); ++index) {
        if (left.at(index) != right.at(index)) return false;
    }
    return true;
}

std::optional<Remark> remark_if_timed_runs_repeat(const Problem& problem, const Trial& trial) {
    if (trial.info.scale != Scale::timed || problem.assignment().points.speed == 0) return std::nullopt;
    const Arrays first_run = problem.fresh_inputs(trial);
    for (const auto& [name, of_second_run] : problem.fresh_inputs(trial)) {
        if (!have_same_values(first_run.at(name), of_second_run)) return std::nullopt;
    }
    const char* remedy = problem.has_generator() ? "Let generator.cpp draw them from `random`." : "Give them a range.";
    return Remark::warning("inputs", fmt::format("the timed case {} gets the same values in every run, so a solution "
                                                 "that keeps its answer earns the speed points. {}",
                                                 trial.info.name, remedy));
}

std::optional<Remark> remark_if_answers_repeat(const std::vector<Trial>& trials) {
    const auto repeats_public_answers = [&](const Trial& trial) {
        if (!trial.secret || trial.info.hidden || !trial.is_small()) return Indication::untestable;
        const auto is_its_case = [&](const Trial& other) {
            return !other.secret && other.info.name == trial.info.name;
        };
        const Trial& open = *std::ranges::find_if(trials, is_its_case);
        const bool is_same =
            std::ranges::equal(trial.outputs, open.outputs, {}, &Expectation::want, &Expectation::want);
        return is_same ? Indication::suggestive : Indication::absent;
    };
    if (!find_weak_cases(trials, repeats_public_answers)) return std::nullopt;
    return Remark::warning("inputs",
                           "secret values give the same answers as the public ones in every small case, so a "
                           "solution can pass without reading its inputs. Draw inputs whose answers vary.");
}

}  // namespace

std::vector<Remark> weak_secrets(const Problem& problem, const std::vector<Trial>& trials) {
    std::vector<Remark> remarks;
    for (const Trial& trial : trials) {
        add_remark(remarks, remark_if_inputs_kept(trial));
        add_remark(remarks, remark_if_timed_runs_repeat(problem, trial));
    }
    add_remark(remarks, remark_if_answers_repeat(trials));
    return remarks;
}

}  // namespace kgrade
