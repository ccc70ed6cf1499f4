#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "author/validation/guesses.hpp"
#include "author/validation/weak_data.hpp"
#include "author/validation/weakness.hpp"
#include "problem/tolerance.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

/// Beyond this, asking the oracle for an output once more is not worth the wait.
constexpr std::size_t most_asked_again = 1 << 20;
/// Another order of the same arithmetic may err by this many times as much.
constexpr double other_order_margin = 4;

bool has_chosen_values(const Case& one) { return !one.values.empty() || !one.pattern.empty(); }

Indication sign_of(GuessResult result, const Expectation& output, const Trial& trial) {
    if (result == GuessResult::untestable) return Indication::untestable;
    if (result == GuessResult::fails) return Indication::absent;
    // The transpose of one row is a copy of it, and that is no fault of the tolerance.
    if (result == GuessResult::is_the_answer || has_chosen_values(trial.info)) return Indication::suggestive;
    // Few of the elements may matter, or a checker may see nothing to do.
    if (!output.is_plain || output.want.size() < fewest_telling_elements) return Indication::suggestive;
    return Indication::conclusive;
}

GuessResult try_copy(const Array& input, const Expectation& output, const Trial& trial) {
    if (input.count() != element_count(output.shape)) return GuessResult::fails;
    if (input.count() < fewest_telling_elements) return GuessResult::untestable;
    return try_guess(trial, output, [&](std::size_t place) { return input.at(output.index_at(place)); });
}

GuessResult try_falling_short(double share, const Expectation& output, const Trial& trial) {
    const GuessResult result =
        try_guess(trial, output, [&](std::size_t place) { return output.want[place] * (1 - share); });
    return result == GuessResult::is_the_answer ? GuessResult::untestable : result;
}

/// The answers before they were held to an integer type's range. One at an end of it may be right, as a white pixel is.
bool was_clipped(const Expectation& output, const Trial& trial, const Oracle& oracle) {
    std::vector<std::uint64_t> at_an_end;
    for (std::size_t place = 0; place < output.want.size(); ++place) {
        const Number answer = output.want[place];
        const bool is_at_an_end = answer == lowest_of(output.type) || answer == highest_of(output.type);
        if (is_at_an_end && output.matters(place)) at_an_end.push_back(output.index_at(place));
    }
    if (at_an_end.empty()) return false;
    const auto answers = oracle.evaluate(output.name, trial.info.sizes, trial.inputs, Precision::float64, at_an_end);
    return std::ranges::any_of(answers, [&](Number answer) { return !can_hold(output.type, std::trunc(answer)); });
}

bool overflows(const Expectation& output, const Trial& trial, const Oracle& oracle) {
    // One pass stores integers in their own type, where they wrap as on a card.
    if (traits_of(output.type).is_integer) return !oracle.is_one_pass() && was_clipped(output, trial, oracle);
    // An infinity that goes in, as a distance or a mask, is meant to come out.
    const bool inputs_are_finite =
        std::ranges::all_of(trial.inputs, [](const auto& one) { return one.second.is_finite(); });
    for (std::size_t place = 0; place < output.want.size(); ++place) {
        if (!output.matters(place)) continue;
        if (std::isnan(output.want[place]) || (inputs_are_finite && std::isinf(output.want[place]))) return true;
    }
    return false;
}

Indication answer_exceeds_its_scale(const Expectation& output, const Trial& /*trial*/) {
    constexpr double room_for_rounding = 1.01;
    for (std::size_t place = 0; place < output.want.size(); ++place) {
        const bool exceeds = std::fabs(output.want[place]) > room_for_rounding * std::fabs(output.scale_at(place));
        if (exceeds && output.matters(place)) return Indication::conclusive;
    }
    return Indication::absent;
}

/// What the formula gives in float32, against what it should.
struct PlainArithmetic {
    std::string failure;  ///< Of the first element that fails, if one does.
    bool has_margin = true;
    double worst_error = 0;

    PlainArithmetic(const Expectation& output, const Trial& trial, const Oracle& oracle) {
        const auto ask = [&](Precision precision) {
            return oracle.evaluate(output.name, trial.info.sizes, trial.inputs, precision, output.indices);
        };
        const auto exact = ask(Precision::float64);
        const auto plain = ask(Precision::float32);
        for (std::size_t place = 0; place < output.want.size(); ++place) {
            const Number error = plain[place] - exact[place];
            if (!output.matters(place) || !std::isfinite(error)) continue;
            const auto passes = [&](Number value) {
                return within(output.bound, rounded_to(output.type, value), output.want[place], output.scale_at(place));
            };
            worst_error = std::max(worst_error, static_cast<double>(std::fabs(error)));
            // What is rounded correctly has only the one right value.
            const bool is_exact = rounded_to(ElementType::float32, exact[place]) == plain[place];
            if (!is_exact && !passes(exact[place] + other_order_margin * error)) has_margin = false;
            if (passes(plain[place]) || !failure.empty()) continue;
            const auto [got, want] = shown_apart(rounded_to(output.type, plain[place]), output.want[place]);
            const auto index = static_cast<std::int64_t>(output.index_at(place));
            failure = fmt::format("{} = {} for {} in the case {}", element_name(output.name, output.shape, index), got,
                                  want, trial.info.name);
        }
    }
};

/// Looks at what is expected of one output, across the cases.
class OutputReview {
public:
    /// `number` counts among the outputs.
    OutputReview(const Problem& problem, const std::vector<Trial>& trials, std::size_t number)
        : problem_(problem),
          trials_(trials),
          number_(number),
          output_(*problem.assignment().outputs()[number]),
          rule_(problem.assignment().tolerance_for(output_).rule),
          is_integer_(traits_of(output_.type).is_integer) {}

    void add_remarks(std::vector<Remark>& remarks) const {
        const std::size_t before = remarks.size();
        add_remark(remarks, remark_if_zeros_pass());
        for (const Argument* input : problem_.assignment().input_arrays())
            add_remark(remarks, remark_if_copy_passes(*input));
        // That would only say the same again.
        if (remarks.size() == before) add_remark(remarks, remark_if_loose());
        add_remark(remarks, remark_if_overflow());
        if (problem_.has_checker()) return;
        add_remark(remarks, remark_if_scale_unsuited());
        add_remark(remarks, remark_if_tight());
    }

private:
    using Test = std::function<Indication(const Expectation&, const Trial&)>;
    using Attempt = std::function<GuessResult(const Expectation&, const Trial&)>;

    /// A checker may take one of several outputs for working space.
    [[nodiscard]] Remark fault_of_judging(const std::string& fact, const char* remedy) const {
        if (!problem_.has_checker()) return Remark::error("tolerance", fmt::format("{}. {}", fact, remedy));
        if (problem_.assignment().outputs().size() > 1) return Remark::warning("checker", fact);
        return Remark::error("checker", fact);
    }

    [[nodiscard]] Remark no_work_needed(const std::string& guess, const WeakCases& cases) const {
        return fault_of_judging(fmt::format("{} for {} {}, with no work done", guess, output_.name, cases.text()),
                                "Tighten [tolerance], or widen the inputs' values.");
    }

    [[nodiscard]] std::optional<Remark> remark_if_zeros_pass() const {
        const std::optional<WeakCases> cases = cases_passing([](const Expectation& output, const Trial& trial) {
            return try_guess(trial, output, [](std::size_t) { return Number{0}; });
        });
        if (!cases) return std::nullopt;
        return no_work_needed("zeros pass", *cases);
    }

    [[nodiscard]] std::optional<Remark> remark_if_copy_passes(const Argument& input) const {
        bool is_the_task = true;
        const std::optional<WeakCases> cases = cases_passing([&](const Expectation& output, const Trial& trial) {
            const GuessResult result = try_copy(trial.inputs.at(input.name), output, trial);
            if (result == GuessResult::passes) is_the_task = false;
            return result;
        });
        if (!cases) return std::nullopt;
        if (&input == &output_) return no_work_needed("the values that it starts with pass", *cases);
        // A lab on memory or on streams may ask for just that.
        if (is_the_task) return std::nullopt;
        return no_work_needed(fmt::format("a copy of {} passes", input.name), *cases);
    }

    [[nodiscard]] std::optional<Remark> remark_if_loose() const {
        constexpr double gross_share = 0.1;
        constexpr double fine_share = 0.01;
        constexpr double half = 0.5;
        const auto passes_everywhere = [&](double share) {
            const auto cases = cases_passing(std::bind_front(try_falling_short, share));
            return cases && cases->is_every_case();
        };
        const auto fact = [&](double share) {
            return fmt::format("{} passes every case with each element {:g}% too small", output_.name, 100 * share);
        };
        if (passes_everywhere(gross_share)) return fault_of_judging(fact(gross_share), "Tighten [tolerance].");
        const bool has_many_digits = !is_integer_ && size_of(output_.type) >= sizeof(float);
        if (has_many_digits && !problem_.has_checker() && passes_everywhere(fine_share)) {
            return Remark::warning("tolerance", fact(fine_share) + ". Tighten [tolerance].");
        }
        for (const Trial& trial : trials_) {
            if (trial.is_small() || trial.secret || has_chosen_values(trial.info)) continue;
            if (try_falling_short(half, trial.outputs[number_], trial) != GuessResult::passes) continue;
            return Remark::warning("tolerance",
                                   fmt::format("half of {} passes for the whole in the case {}, so a kernel "
                                               "may skip work there. Change the values or [tolerance].",
                                               output_.name, trial.info.name));
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<Remark> remark_if_overflow() const {
        const std::optional<WeakCases> cases = cases_where([&](const Expectation& output, const Trial& trial) {
            return overflows(output, trial, problem_.oracle()) ? Indication::conclusive : Indication::absent;
        });
        if (!cases) return std::nullopt;
        const std::string fault =
            is_integer_ ? fmt::format("overflows {}", traits_of(output_.type).spec_name) : "is not finite";
        return Remark::error("answers", fmt::format("{} {} {}, so right kernels may differ. Narrow the inputs' values, "
                                                    "and keep zero out of a divisor's.",
                                                    output_.name, fault, cases->text()));
    }

    [[nodiscard]] std::optional<Remark> remark_if_scale_unsuited() const {
        if (!is_scaled_by_magnitudes(problem_.assignment(), output_) || !cases_where(answer_exceeds_its_scale))
            return std::nullopt;
        return Remark::warning(
            "tolerance",
            fmt::format("the rule \"rounding\" takes its scale from the oracle on the inputs' magnitudes, "
                        "but that is less than {} itself, as in a difference, so a right kernel could "
                        "fail. Use rule = \"absolute_relative\", or \"exact\" for values that are only moved.",
                        output_.name));
    }

    /// The rule "rounding" makes room for float32 by itself, and kernels on float64 or on integers do not use it.
    [[nodiscard]] bool is_held_to_fixed_bound() const {
        const auto is_double = [](const Argument& argument) { return argument.type == ElementType::float64; };
        return !is_integer_ && rule_ != Rule::rounding && !output_.any_order &&
               std::ranges::none_of(problem_.assignment().arguments, is_double);
    }

    [[nodiscard]] std::optional<Remark> remark_if_tight() const {
        if (!is_held_to_fixed_bound()) return std::nullopt;
        std::string small_failure;
        std::string large_failure;
        bool has_margin = true;
        double worst_error = 0;
        for (const Trial& trial : trials_) {
            const Expectation& output = trial.outputs[number_];
            const std::uint64_t cost =
                problem_.oracle().is_one_pass() ? element_count(output.shape) : output.want.size();
            if (output.want.empty() || cost > most_asked_again) continue;
            const PlainArithmetic plain(output, trial, problem_.oracle());
            std::string& failure = trial.is_small() ? small_failure : large_failure;
            if (failure.empty()) failure = plain.failure;
            if (trial.is_small() && !plain.has_margin) has_margin = false;
            if (trial.is_small() || !plain.failure.empty()) worst_error = std::max(worst_error, plain.worst_error);
        }
        const std::string remedy = fmt::format(
            "Use rule = \"rounding\" for sums and products, or else allow about "
            "absolute = {:.1g}.",
            2 * other_order_margin * worst_error);
        const auto fails_with = [&](const std::string& failure) {
            return fmt::format("the oracle's own formula in float32 fails, with {}, and so would right kernels. {}",
                               failure, remedy);
        };
        if (!small_failure.empty()) return Remark::error("tolerance", fails_with(small_failure));
        // No kernel adds up a large case in one line, as the oracle does.
        if (!large_failure.empty()) return Remark::warning("tolerance", fails_with(large_failure));
        if (has_margin) return std::nullopt;
        return Remark::warning("tolerance",
                               fmt::format("float32 only just passes for {}, so a right kernel that works in "
                                           "another order could fail. {}",
                                           output_.name, remedy));
    }

    [[nodiscard]] std::optional<WeakCases> cases_passing(const Attempt& attempt) const {
        return cases_where([&](const Expectation& output, const Trial& trial) {
            return sign_of(attempt(output, trial), output, trial);
        });
    }

    [[nodiscard]] std::optional<WeakCases> cases_where(const Test& test) const {
        return find_weak_cases(trials_, [&](const Trial& trial) { return test(trial.outputs[number_], trial); });
    }

    const Problem& problem_;
    const std::vector<Trial>& trials_;
    std::size_t number_;
    const Argument& output_;
    Rule rule_;
    bool is_integer_;
};

}  // namespace

std::vector<Remark> weak_outputs(const Problem& problem, const std::vector<Trial>& trials) {
    std::vector<Remark> remarks;
    const std::size_t outputs = problem.assignment().outputs().size();
    for (std::size_t number = 0; number < outputs; ++number) OutputReview(problem, trials, number).add_remarks(remarks);
    return remarks;
}

}  // namespace kgrade
