#pragma once

#include <string>
#include <vector>

#include "problem/trial.hpp"

namespace kgrade {

enum class Cell { right, wrong, unwritten };

/// One output of a whole trial, element by element.
struct OutputDiff {
    const Trial* trial;
    const Expectation* output;
    const Array* got;
    std::vector<Cell> cells;

    OutputDiff(const Trial& of, const Expectation& expected, const Array& values);
    [[nodiscard]] std::size_t count(Cell kind) const;
};

/// A small output whole, beside what it should be, with the wrong cells marked; a larger one as a map.
std::string error_map(const OutputDiff& marked);

/// An element's place along each axis.
Shape position_of(std::uint64_t index, const Shape& shape);

}  // namespace kgrade
