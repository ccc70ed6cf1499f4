// The macros of a sweep and their values.
#pragma once

#include <string>
#include <vector>

#include "compile/submission.hpp"

namespace kgrade {

struct Axis {
    std::string name;
    std::vector<std::string> values;
};

/// One value of each axis, in their order.
using Combination = std::vector<Macro>;

constexpr std::size_t most_variants = 1024;

/// Reads "BX=8,16,32" from each. A bare name is 1, as for a compiler. Throws an InputError.
std::vector<Axis> parse_axes(const std::vector<std::string>& definitions);

/// Throws an InputError if `files` times the number of combinations passes `most_variants`.
void require_few_variants(const std::vector<Axis>& axes, std::size_t files);

/// The last axis runs fastest. With no axes there is one, which is empty.
std::vector<Combination> combinations(const std::vector<Axis>& axes);

/// "BX=8 BY=16".
std::string describe(const Combination& macros);

}  // namespace kgrade
