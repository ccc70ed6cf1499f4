// Outputs whose rows may come in any order. A row is one step along the first axis, so a vector's rows are its
// elements.
#pragma once

#include "problem/trial.hpp"

namespace kgrade {

/// Whether the rows of `got` that matter are the wanted ones, bit for bit. It takes one pass, and no memory.
bool has_wanted_rows(const Expectation& output, const Array& got);

/// The expectation in the order of `got`, so that the two can be compared element by element. A row of `got` that fits
/// none faces one that is missing. Where rows have several elements, it faces NaNs, since no one of them is at fault.
Expectation in_order_of(const Array& got, const Expectation& output);

}  // namespace kgrade
