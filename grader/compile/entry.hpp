#pragma once

#include <string>
#include <vector>

#include "compile/submission.hpp"
#include "spec/assignment.hpp"

namespace kgrade {

/// The file that is compiled: it defines `kgrade_call(void* const* arguments)`, includes `source`, and takes the
/// address of `solve`. Being one unit with the source, it has the compiler check the signature under either linkage.
std::string entry_source(const Assignment& assignment, const std::vector<Macro>& macros, const std::string& source);

}  // namespace kgrade
