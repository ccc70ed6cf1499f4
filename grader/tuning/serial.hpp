#pragma once

#include "problem/problem.hpp"

namespace kgrade {

struct SerialTime {
    double milliseconds = 0;  ///< For all of the shape.
    Sizes timed_at;           ///< What really ran; the rest is scaled by the spec's count of work.
};

/// The oracle in float32 on one core, with its inputs in memory. A large shape would take minutes and gigabytes, so
/// only its first rows run: the first size is cut, and the others, which set the strides, stay.
SerialTime time_serial(const Problem& problem, const Trial& trial);

}  // namespace kgrade
