#pragma once

#include <optional>
#include <string>
#include <vector>

#include "judge/outcome.hpp"
#include "problem/trial.hpp"
#include "result/diagnosis.hpp"

namespace kgrade {

enum class Cell {
    right,
    wrong,
    unwritten,
    ignored,  ///< It does not matter what it holds.
};

/// One output of a small trial, element by element. It points to what it was made from.
struct OutputDiff {
    const Trial* trial;
    const Expectation* output;
    const Array* got;
    std::vector<Cell> cells;

    OutputDiff(const Trial& of, const Expectation& expected, const Array& values);
    [[nodiscard]] std::size_t count(Cell kind) const;
};

/// Empty unless the run kept its values of that output, and each has a right value of its own.
std::optional<OutputDiff> diff_of(const Outcome& outcome, const std::string& output);

/// An element's place along each axis.
Shape position_of(std::uint64_t index, const Shape& shape);

}  // namespace kgrade
