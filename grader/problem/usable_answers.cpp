#include "problem/usable_answers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "problem/tolerance.hpp"
#include "spec/expression.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

std::string answer_name(const Expectation& expected, std::uint64_t index) {
    return element_name(expected.name, expected.shape, static_cast<std::int64_t>(index));
}

[[noreturn]] void refuse_nan(const Arrays& inputs, const std::string& answer) {
    const std::string fault = fmt::format("the inputs make {} NaN, which no kernel could match", answer);
    for (const auto& [name, array] : inputs) {
        const std::optional<std::uint64_t> index = array.first_nan();
        if (!index) continue;
        throw InputError(fmt::format("{}; the input {} is NaN", fault,
                                     element_name(name, array.shape, static_cast<std::int64_t>(*index))));
    }
    throw InputError(fault + "; look for an infinite input, or 0 / 0");
}

/// With one operation for each element, kernels have no order of terms to differ in, and no padding to multiply.
bool sums_rounded_terms(const Assignment& assignment, const Sizes& sizes, const Expectation& expected) {
    if (!is_scaled_by_magnitudes(assignment, assignment.argument(expected.name))) return false;
    return evaluate(assignment.work.flops, sizes) > static_cast<std::int64_t>(element_count(expected.shape));
}

/// Terms of one sign overflow in every order, and those of both signs only in some.
bool overflows_in_some_orders(ElementType type, double answer, double scale) {
    return std::isfinite(scale) && !can_hold(type, scale) && std::fabs(answer) < scale;
}

/// A right kernel may pad an array with zeros, and zero times infinity is NaN. The oracle shows whether the formula has
/// such products when it is given zeros beside the infinities. A plain sum or a minimum has none.
void require_no_infinite_factor(const Oracle& oracle, const Trial& trial, const Expectation& expected) {
    std::vector<std::uint64_t> infinite;
    for (std::size_t place = 0; place < expected.want.size(); ++place) {
        if (std::isinf(expected.want[place]) && expected.matters(place)) infinite.push_back(expected.index_at(place));
    }
    const auto is_finite = [](const auto& input) { return input.second.is_finite(); };
    if (infinite.empty() || std::ranges::all_of(trial.inputs, is_finite)) return;

    Arrays padded = trial.inputs;
    for (auto& [name, array] : padded) {
        if (array.shape.empty() || traits_of(array.type).is_integer) continue;  // A scalar, or perhaps indices.
        array = array.with_zeros_for([](double value) { return std::isfinite(value); });
    }
    const std::vector<Number> answers =
        oracle.evaluate(expected.name, trial.info.sizes, padded, Precision::float64, infinite);
    for (std::size_t i = 0; i < answers.size(); ++i) {
        if (!std::isnan(answers[i])) continue;
        throw InputError(
            fmt::format("{} has an infinite factor, so a right kernel that pads with zeros could make it NaN; make the "
                        "inputs finite",
                        answer_name(expected, infinite[i])));
    }
}

}  // namespace

void require_usable_answers(const Assignment& assignment, const Oracle& oracle, const Trial& trial,
                            const Expectation& expected) {
    const ElementTraits& traits = traits_of(expected.type);
    const bool is_sum = sums_rounded_terms(assignment, trial.info.sizes, expected);
    for (std::size_t place = 0; place < expected.want.size(); ++place) {
        if (!expected.matters(place)) continue;
        const Number answer = expected.want[place];
        if (std::isnan(answer)) refuse_nan(trial.inputs, answer_name(expected, expected.index_at(place)));

        const bool wraps = traits.is_integer && !can_hold(expected.type, std::trunc(answer));
        if (wraps || (is_sum && overflows_in_some_orders(expected.type, answer, expected.scale[place]))) {
            throw InputError(
                fmt::format("the terms of {} overflow {}, so right kernels need not agree; make the inputs smaller",
                            answer_name(expected, expected.index_at(place)), traits.spec_name));
        }
    }
    if (is_sum) require_no_infinite_factor(oracle, trial, expected);
}

}  // namespace kgrade
