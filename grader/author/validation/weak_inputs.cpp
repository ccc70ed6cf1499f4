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

/// `pattern` gives nothing for an element that follows it whatever its value.
Match match_with(const Array& array, const std::function<std::optional<Number>(std::uint64_t index)>& pattern) {
    // Enough of a large input to tell, since it is made as it is read.
    constexpr std::uint64_t most_from_recipe = 4096;
    // A prime, so that the elements looked at are spread along every axis.
    constexpr std::uint64_t stride = 2'654'435'761;
    const bool is_sampled = array.is_recipe_only() && array.count() > most_from_recipe;

    Match match = Match::cannot_tell;
    for (std::uint64_t step = 0; step < (is_sampled ? most_from_recipe : array.count()); ++step) {
        const std::uint64_t index = is_sampled ? step * stride % array.count() : step;
        const std::optional<Number> value = pattern(index);
        if (!value) continue;
        if (array.at(index) != *value) return Match::no;
        match = Match::yes;
    }
    return match;
}

Match is_all_zeros(const Array& array, const Trial& /*trial*/) {
    return match_with(array, [](std::uint64_t) { return Number{0}; });
}

Match is_constant(const Array& array, const Trial& /*trial*/) {
    return match_with(array, [&](std::uint64_t) { return array.at(0); });
}

Match is_symmetric(const Array& array, const Mirror& mirror) {
    if (!mirror.fits(array.shape)) return Match::no;
    return match_with(array, [&](std::uint64_t index) -> std::optional<Number> {
        const std::uint64_t image = mirror.image_of(index, array.shape);
        if (image == index) return std::nullopt;
        return array.at(image);
    });
}

Match is_equal(const Array& array, const Array& other) {
    if (array.count() != other.count()) return Match::no;
    return match_with(array, [&](std::uint64_t index) { return other.at(index); });
}

/// Looks for patterns in one input, across the cases.
class InputReview {
public:
    InputReview(const Problem& problem, const std::vector<Trial>& trials, const Argument& input)
        : problem_(problem), trials_(trials), input_(input) {}

    void add_remarks(std::vector<Remark>& remarks) const {
        add_remark(remarks, remark_if_nan());
        // A constant input is symmetric too, which would only say the same again.
        if (std::optional<Remark> remark = remark_if_constant()) {
            if (!is_accumulator()) remarks.push_back(std::move(*remark));
            return;
        }
        add_remark(remarks, remark_if_symmetric());
        for (const Argument* earlier : problem_.assignment().input_arrays()) {
            if (earlier == &input_) break;
            add_remark(remarks, remark_if_equal_to(*earlier));
        }
    }

private:
    using Test = std::function<Match(const Array&, const Trial&)>;

    /// As bins that start from zero are.
    [[nodiscard]] bool is_accumulator() const {
        return input_.kind == ArgumentKind::inout && problem_.assignment().input_arrays().size() > 1;
    }

    /// Where some case is free of the pattern, that case fails the kernel. A generator's structure may be the point.
    [[nodiscard]] Remark remark_on(const WeakCases& cases, std::string message) const {
        const bool is_generated = !problem_.seeded_inputs(trials_.front().info, public_seed).at(input_.name).recipe;
        if (cases.is_every_case() && !is_generated) return Remark::error("inputs", std::move(message));
        return Remark::warning("inputs", std::move(message));
    }

    [[nodiscard]] std::optional<Remark> remark_if_nan() const {
        const std::optional<WeakCases> cases = find_weak_cases(trials_, [&](const Trial& trial) {
            return trial.inputs.at(input_.name).first_nan() ? Indication::conclusive : Indication::absent;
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
        return remark_on(
            *cases,
            fmt::format("{} is {} {}, so a kernel that reads the wrong element passes. Give it values that vary.",
                        input_.name, fault, cases->text()));
    }

    [[nodiscard]] std::optional<Remark> remark_if_symmetric() const {
        for (const Mirror& mirror : mirrors_of(input_.shape.size())) {
            const std::optional<WeakCases> cases =
                cases_where([&](const Array& array, const Trial&) { return is_symmetric(array, mirror); });
            if (!cases) continue;
            return remark_on(*cases, fmt::format("{} is symmetric {}, so a kernel that flips or transposes it "
                                                 "passes. Give it values with no pattern.",
                                                 input_.name, cases->text()));
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<Remark> remark_if_equal_to(const Argument& other) const {
        const std::optional<WeakCases> cases = cases_where(
            [&](const Array& array, const Trial& trial) { return is_equal(array, trial.inputs.at(other.name)); });
        if (!cases) return std::nullopt;
        return remark_on(*cases, fmt::format("{} equals {} {}, so a kernel that mixes them up passes.", input_.name,
                                             other.name, cases->text()));
    }

    [[nodiscard]] std::optional<WeakCases> cases_where(const Test& test) const {
        return find_weak_cases(trials_, [&](const Trial& trial) { return sign_in(trial, test); });
    }

    [[nodiscard]] Indication sign_in(const Trial& trial, const Test& test) const {
        const Array& array = trial.inputs.at(input_.name);
        if (array.count() < 2) return Indication::untestable;

        const Match match = test(array, trial);
        if (match == Match::cannot_tell) return Indication::untestable;
        if (match == Match::no) {
            // A case for reading has a range of its own, and so cannot clear the others.
            if (trial.info.whole) return Indication::untestable;
            return Indication::absent;
        }
        if (array.count() < fewest_telling_elements || !is_imported(array, trial)) return Indication::suggestive;
        return Indication::conclusive;
    }

    /// What the spec or the generator makes of one case is weak by luck, or on purpose.
    [[nodiscard]] bool is_imported(const Array& array, const Trial& trial) const {
        if (trial.secret || array.is_recipe_only() || problem_.has_generator()) return false;
        const Array made = problem_.seeded_inputs(trial.info, public_seed).at(input_.name);
        return array.bytes != made.spelled_out().bytes;
    }

    const Problem& problem_;
    const std::vector<Trial>& trials_;
    const Argument& input_;
};

std::optional<Remark> remark_if_fixed(const Argument& scalar, const std::vector<Trial>& trials) {
    const Number value = trials.front().inputs.at(scalar.name).at(0);
    const auto has_it = [&](const Trial& trial) { return trial.inputs.at(scalar.name).at(0) == value; };
    if (trials.size() < 2 || !std::ranges::all_of(trials, has_it)) return std::nullopt;
    const std::string fact = fmt::format("{} is always {}", scalar.name, number_text(value, scalar.type));
    if (value == 0 || value == 1) {
        return Remark::error("inputs", fact + ", so a kernel that ignores it passes. Give it a range of values.");
    }
    return Remark::warning("inputs", fact + ", so a kernel that has that number written into it passes.");
}

}  // namespace

std::vector<Remark> weak_inputs(const Problem& problem, const std::vector<Trial>& trials) {
    const Assignment& assignment = problem.assignment();
    std::vector<Remark> remarks;
    for (const Argument* input : assignment.input_arrays()) InputReview(problem, trials, *input).add_remarks(remarks);

    for (const Argument* scalar : assignment.of_kind(ArgumentKind::scalar)) {
        add_remark(remarks, remark_if_fixed(*scalar, trials));
    }
    return remarks;
}

}  // namespace kgrade
