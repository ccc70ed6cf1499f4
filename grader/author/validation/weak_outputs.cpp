#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "author/validation/weak_data.hpp"
#include "author/validation/weakness.hpp"

namespace kgrade {
namespace {

/// `guess` gives the value that a kernel which does no work would store at an index.
Sign guess_passes(const Expectation& output, const std::function<Number(std::uint64_t index)>& guess) {
    bool exactly_right = true;
    for (std::size_t i = 0; i < output.want.size(); ++i) {
        const Number guessed = guess(output.index_at(i));
        if (!within(output.bound, guessed, output.want[i], output.scale[i])) return Sign::absent;
        if (guessed != output.want[i]) exactly_right = false;
    }
    // The transpose of one row is a copy of it, and that is no fault of the tolerance.
    if (exactly_right || output.want.size() < fewest_telling_elements) return Sign::suggestive;
    return Sign::conclusive;
}

Sign zeros_pass(const Expectation& output, const Trial& /*trial*/) {
    return guess_passes(output, [](std::uint64_t) { return 0.0; });
}

Sign copy_passes(const Expectation& output, const Array& input) {
    if (input.count() < fewest_telling_elements) return Sign::untestable;
    if (input.count() != element_count(output.shape)) return Sign::untestable;
    return guess_passes(output, [&](std::uint64_t index) { return input.at(index); });
}

/// The answers before they were held to an integer type's range. One at an end of it may be right, as a white pixel is.
std::vector<Number> unclipped_answers(const Expectation& output, const Trial& trial, const Oracle& oracle) {
    const ElementTraits& traits = traits_of(output.type);
    const auto is_at_an_end = [&](Number answer) {
        return answer == lowest_of(output.type) || answer == highest_of(output.type);
    };
    if (!traits.is_integer || std::none_of(output.want.begin(), output.want.end(), is_at_an_end)) return output.want;
    return oracle.evaluate(output.name, trial.info.sizes, trial.inputs, Precision::float64, output.indices);
}

Sign answer_overflows(const Expectation& output, const Trial& trial, const Oracle& oracle) {
    for (const Number answer : unclipped_answers(output, trial, oracle)) {
        if (!can_hold(output.type, std::trunc(answer))) return Sign::conclusive;
    }
    return Sign::absent;
}

Sign answer_exceeds_its_scale(const Expectation& output, const Trial& /*trial*/) {
    constexpr double room_for_rounding = 1.01;
    for (std::size_t i = 0; i < output.want.size(); ++i) {
        const bool bounded = std::fabs(output.want[i]) <= room_for_rounding * std::fabs(output.scale[i]);
        if (!bounded) return Sign::conclusive;
    }
    return Sign::absent;
}

/// Looks at what is expected of one output, across the cases.
class OutputReview {
public:
    /// `number` counts among the outputs.
    OutputReview(const Problem& problem, const std::vector<Trial>& trials, std::size_t number)
        : assignment_(problem.assignment()),
          oracle_(problem.oracle()),
          trials_(trials),
          number_(number),
          output_(*assignment_.of_kind(ArgumentKind::output)[number]) {}

    void add_remarks(std::vector<Remark>& remarks) const {
        add_lazy_guesses(remarks);
        add_overflow(remarks);
        add_unsuited_rule(remarks);
    }

private:
    using Test = std::function<Sign(const Expectation&, const Trial&)>;

    void add_lazy_guesses(std::vector<Remark>& remarks) const {
        const auto add_if_found = [&](const std::string& fault, const std::optional<WeakCases>& cases) {
            if (!cases) return;
            remarks.push_back(Remark::error(
                "tolerance",
                fmt::format("{} for {} {}, with no work done. Tighten [tolerance], or widen the inputs' values.", fault,
                            output_.name, cases->text())));
        };
        add_if_found("zeros pass", cases_where(zeros_pass));
        for (const Argument* input : assignment_.of_kind(ArgumentKind::input)) {
            const auto this_copy_passes = [&](const Expectation& output, const Trial& trial) {
                return copy_passes(output, trial.inputs.at(input->name));
            };
            add_if_found(fmt::format("a copy of {} passes", input->name), cases_where(this_copy_passes));
        }
    }

    void add_overflow(std::vector<Remark>& remarks) const {
        const std::optional<WeakCases> cases = cases_where(
            [&](const Expectation& output, const Trial& trial) { return answer_overflows(output, trial, oracle_); });
        if (!cases) return;
        std::string fault = "is not finite";
        if (traits_of(output_.type).is_integer) fault = fmt::format("overflows {}", traits_of(output_.type).spec_name);
        remarks.push_back(Remark::error(
            "answers", fmt::format("{} {} {}, so right kernels may differ. Narrow the inputs' values, and keep zero "
                                   "out of a divisor's.",
                                   output_.name, fault, cases->text())));
    }

    void add_unsuited_rule(std::vector<Remark>& remarks) const {
        if (traits_of(output_.type).is_integer || assignment_.tolerance.rule != Rule::rounding) return;
        if (!cases_where(answer_exceeds_its_scale)) return;
        remarks.push_back(Remark::warning(
            "tolerance", fmt::format("the rule \"rounding\" takes its scale from the oracle on the inputs' magnitudes, "
                                     "but that is less than {} itself, as in a difference, so a right kernel could "
                                     "fail. Use rule = \"absolute_relative\".",
                                     output_.name)));
    }

    [[nodiscard]] std::optional<WeakCases> cases_where(const Test& test) const {
        return find_weak_cases(trials_, [&](const Trial& trial) { return test(trial.outputs[number_], trial); });
    }

    const Assignment& assignment_;
    const Oracle& oracle_;
    const std::vector<Trial>& trials_;
    std::size_t number_;
    const Argument& output_;
};

}  // namespace

std::vector<Remark> weak_outputs(const Problem& problem, const std::vector<Trial>& trials) {
    std::vector<Remark> remarks;
    const std::size_t outputs = problem.assignment().of_kind(ArgumentKind::output).size();
    for (std::size_t number = 0; number < outputs; ++number) OutputReview(problem, trials, number).add_remarks(remarks);
    return remarks;
}

}  // namespace kgrade
