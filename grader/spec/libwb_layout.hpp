// How a libwb program meets an assignment: which argument each of its input files holds, and in what form.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "system/stored_names.hpp"

namespace kgrade {

enum class LibwbForm {
    vector,  ///< The values, whatever the argument's shape.
    matrix,
    volume,  ///< A vector that starts with the argument's extents, since libwb's files have two at most.
    image,   ///< A program holds its samples as floats from 0 to 1.
};

constexpr auto stored_names(LibwbForm) { return std::array{"vector", "matrix", "volume", "image"}; }

struct LibwbFile {
    std::string argument;
    LibwbForm form = LibwbForm::vector;
    /// Of a vector that the program takes to be longer than the argument: an expression of the sizes; else empty. An
    /// input repeats its last value to this length, and the rest of an output is not looked at.
    std::string length;
};

struct LibwbLayout {
    std::vector<LibwbFile> inputs;  ///< In the order of wbArg_getInputFile.
    LibwbFile output;
};

}  // namespace kgrade
