#pragma once

#include <vector>

#include "compile/toolchain.hpp"
#include "tuning/axes.hpp"

namespace kgrade {

/// Throws an InputError if the source defines one of the macros over the sweep's value, declares its name, or comes out
/// the same whatever its value: the table would then show one kernel under many labels. The preprocessor decides, so
/// comments, strings, `#ifndef` defaults and dead branches count as they do for the compiler.
void require_macros_in_use(const Toolchain& toolchain, int architecture, const Submission& submission,
                           const std::vector<Axis>& axes);

}  // namespace kgrade
