#pragma once

#include <string>
#include <vector>

namespace kgrade::ptx {

/// One module with the code of all `modules`, which nvcc made with -rdc=true. What several define, the first one's
/// definition stands for. What none defines stays `.extern`, for the assembler to refuse.
std::string merge(const std::vector<std::string>& modules);

}  // namespace kgrade::ptx
