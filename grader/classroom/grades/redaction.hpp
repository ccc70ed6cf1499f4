#pragma once

#include "result/result.hpp"

namespace kgrade {

/// The result as its student may see it. Hidden cases keep only their verdicts, findings made on secret values keep
/// only their kind and line, and nothing about the grading machine is left.
Result for_student(Result result);

}  // namespace kgrade
