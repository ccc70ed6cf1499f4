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

constexpr std::size_t most_variants = 1024;

/// Reads "BX=8,16,32" from each. A bare name is 1, as for a compiler. Throws an InputError.
std::vector<Axis> parse_axes(const std::vector<std::string>& definitions);

/// Each has one macro per axis, and the last axis runs fastest. With no axes there is one, which is empty. Throws an
/// InputError if `files` times their number passes `most_variants`.
std::vector<std::vector<Macro>> combinations(const std::vector<Axis>& axes, std::size_t files);

/// "BX=8 BY=16".
std::string describe(const std::vector<Macro>& macros);

bool is_name_letter(char letter);

}  // namespace kgrade
