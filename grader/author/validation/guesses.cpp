#include "author/validation/guesses.hpp"

#include <vector>

namespace kgrade {
namespace {

Array guessed_array(const Expectation& output, const Guess& guess) {
    std::vector<Number> values(output.want.size());
    for (std::size_t place = 0; place < values.size(); ++place) values[place] = guess(place);
    const Shape flat{static_cast<std::int64_t>(values.size())};
    return Array::from_values(output.type, output.indices.empty() ? output.shape : flat, values);
}

bool passes_as_a_whole(const Trial& trial, const Expectation& output, const Guess& guess) {
    const Array got = guessed_array(output, guess);
    if (!output.by_checker) {
        const Comparison comparison = trial.check(output, got);
        return comparison.wrong + comparison.unwritten == 0;
    }
    Arrays outputs = trial.answers();
    outputs[output.name] = got;
    return !trial.objection(outputs);
}

}  // namespace

GuessResult try_guess(const Trial& trial, const Expectation& output, const Guess& guess) {
    if (output.is_judged_whole() && !trial.is_small()) return GuessResult::untestable;

    GuessResult result = GuessResult::untestable;
    for (std::size_t place = 0; place < output.want.size(); ++place) {
        if (!output.matters(place)) continue;
        const Number value = rounded_to(output.type, guess(place));
        if (value == output.want[place]) {
            if (result == GuessResult::untestable) result = GuessResult::is_the_answer;
            continue;
        }
        if (output.is_judged_whole())
            return passes_as_a_whole(trial, output, guess) ? GuessResult::passes : GuessResult::fails;
        if (!within(output.bound, value, output.want[place], output.scale_at(place))) return GuessResult::fails;
        result = GuessResult::passes;
    }
    return result;
}

}  // namespace kgrade
