// Outputs that no kernel made, put to the same judgement as a kernel's.
#pragma once

#include <cstddef>
#include <functional>

#include "problem/trial.hpp"

namespace kgrade {

/// The value that would be stored at a place of the output's `want`.
using Guess = std::function<Number(std::size_t place)>;

enum class GuessResult {
    untestable,  ///< No element matters, or judging them would take long.
    fails,
    passes,
    is_the_answer,
};

/// With every other output right.
GuessResult try_guess(const Trial& trial, const Expectation& output, const Guess& guess);

}  // namespace kgrade
