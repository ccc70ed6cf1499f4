#pragma once

#include <string>

#include "result/program_result.hpp"

namespace kgrade {

/// What follows a program's own output. Each finding starts as a compiler's does, so that editors can jump to it.
std::string run_report(const ProgramResult& result, bool colour);

std::string to_json_line(const ProgramResult& result);

}  // namespace kgrade
