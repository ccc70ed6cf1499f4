#include <fmt/core.h>

#include <algorithm>

#include "author/validation/mirror.hpp"
#include "author/validation/weak_data.hpp"
#include "author/validation/weakness.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

/// Whether an input follows a pattern.
enum class Match { cannot_tell, no, yes };

Match match_with(const Array& array, const std::function<double(std::uint64_t index)>& pattern) {
    // Enough of a large input to tell, since it is made as it is read.
    constexpr std::uint64_t most_from_recipe = 4096;
    std::uint64_t count = array.count();
    if (array.is_recipe_only()) count = std::min(count, most_from_recipe);

    for (std::uint64_t index = 0; index < count; ++index) {
        if (array.at(index) != pattern(index)) return Match::no;
    }
    return Match::yes;
}

Match is_all_zeros(const Array& array, const Trial& /*trial*/) {
    return match_with(array, [](std::uint64_t) { return 0.0; });
}

Match is_constant(const Array& array, const Trial& /*trial*/) {
    return match_with(array, [&](std::uint64_t) { return array.at(0); });
}

Match is_symmetric(const Array& array, const Mirror& mirror) {
    if (!mirror.applies_to(array.shape)) return Match::cannot_tell;
    return match_with(array, [&](std::uint64_t index) { return array.at(mirror.image_of(index, array.shape)); });
}

Match is_equal(const Array& array, const Array& other) {
    if (array.count() != other.count()) return Match::cannot_tell;
    return match_with(array, [&](std::uint64_t index) { return other.at(index); });
}

/// Looks for patterns in one input, across the cases.
class InputReview {
public:
    InputReview(const Problem& problem, const std::vector<Trial>& trials, const Argument& input)
        : problem_(problem), trials_(trials), input_(input) {}

    void add_remarks(std::vector<Remark>& remarks) const {
        if (std::optional<Remark> remark = remark_if_nan()) remarks.push_back(std::move(*remark));
        // A constant input is symmetric too, which would only say the same again.
        if (std::optional<Remark> remark = remark_if_constant()) {
            remarks.push_back(std::move(*remark));
            return;
        }
        if (std::optional<Remark> remark = remark_if_symmetric()) remarks.push_back(std::move(*remark));
        for (const Argument* earlier : problem_.assignment().of_kind(ArgumentKind::input)) {
            if (earlier == &input_) break;
            if (std::optional<Remark> remark = remark_if_equal_to(*earlier)) remarks.push_back(std::move(*remark));
        }
    }

private:
    using Test = std::function<Match(const Array&, const Trial&)>;

    [[nodiscard]] std::optional<Remark> remark_if_nan() const {
        const std::optional<WeakCases> cases = find_weak_cases(trials_, [&](const Trial& trial) {
            return trial.inputs.at(input_.name).first_nan() ? Sign::conclusive : Sign::absent;
        });
        if (!cases) return std::nullopt;
        return Remark::warning("inputs", fmt::format("{} holds a NaN {}. Two right ways to write a maximum differ on "
                                                     "one, so the statement must say what becomes of it.",
                                                     input_.name, cases->text()));
    }

    [[nodiscard]] std::optional<Remark> remark_if_constant() const {
        const std::optional<WeakCases> cases = cases_where(is_constant);
        if (!cases) return std::nullopt;
        const char* fault = cases_where(is_all_zeros) == cases ? "all zeros" : "constant";
        return Remark::error(
            "inputs",
            fmt::format("{} is {} {}, so a kernel that reads the wrong element passes. Give it values that vary.",
                        input_.name, fault, cases->text()));
    }

    [[nodiscard]] std::optional<Remark> remark_if_symmetric() const {
        for (const Mirror& mirror : mirrors_of(input_.shape.size())) {
            const std::optional<WeakCases> cases =
                cases_where([&](const Array& array, const Trial&) { return is_symmetric(array, mirror); });
            if (!cases) continue;
            return Remark::error("inputs", fmt::format("{} is symmetric {}, so a kernel that flips or transposes it "
                                                       "passes. Give it values with no pattern.",
                                                       input_.name, cases->text()));
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<Remark> remark_if_equal_to(const Argument& other) const {
        const std::optional<WeakCases> cases = cases_where(
            [&](const Array& array, const Trial& trial) { return is_equal(array, trial.inputs.at(other.name)); });
        if (!cases) return std::nullopt;
        return Remark::error("inputs", fmt::format("{} equals {} {}, so a kernel that mixes them up passes.",
                                                   input_.name, other.name, cases->text()));
    }

    [[nodiscard]] std::optional<WeakCases> cases_where(const Test& test) const {
        return find_weak_cases(trials_, [&](const Trial& trial) { return sign_in(trial, test); });
    }

    [[nodiscard]] Sign sign_in(const Trial& trial, const Test& test) const {
        const Array& array = trial.inputs.at(input_.name);
        if (array.count() < 2) return Sign::untestable;

        const Match match = test(array, trial);
        if (match == Match::cannot_tell) return Sign::untestable;
        if (match == Match::no) {
            // A case for reading has a range of its own, and so cannot clear the others.
            if (trial.info.whole) return Sign::untestable;
            return Sign::absent;
        }
        // Random values that are sound in other cases are weak here by luck alone, and grading draws others.
        if (array.count() < fewest_telling_elements || is_random(array, trial)) return Sign::suggestive;
        return Sign::conclusive;
    }

    [[nodiscard]] bool is_random(const Array& array, const Trial& trial) const {
        if (array.is_recipe_only()) return true;
        const Array made = problem_.seeded_inputs(trial.info, public_seed).at(input_.name);
        return array.bytes == made.spelled_out().bytes;
    }

    const Problem& problem_;
    const std::vector<Trial>& trials_;
    const Argument& input_;
};

}  // namespace

std::vector<Remark> weak_inputs(const Problem& problem, const std::vector<Trial>& trials) {
    const Assignment& assignment = problem.assignment();
    std::vector<Remark> remarks;
    for (const Argument* input : assignment.of_kind(ArgumentKind::input))
        InputReview(problem, trials, *input).add_remarks(remarks);

    for (const Argument* scalar : assignment.of_kind(ArgumentKind::scalar)) {
        if (scalar->low != scalar->high) continue;
        remarks.push_back(Remark::error(
            "inputs", fmt::format("{} is always {}, so a kernel that ignores it passes. Give it a range of values.",
                                  scalar->name, number_text(scalar->low, scalar->type))));
    }
    return remarks;
}

}  // namespace kgrade
