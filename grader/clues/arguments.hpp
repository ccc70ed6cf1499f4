#pragma once

#include <string>

#include "compile/submission.hpp"
#include "result/finding.hpp"
#include "spec/assignment.hpp"

namespace kgrade {

/// Points a finding, whose output is that of two sizes swapped, at the one launch that passes both. Where the kernel
/// has the assignment's own names for them, it points at the kernel. With no such launch, it is left as it is.
void point_at_swapped_sizes(Finding& finding, const std::string& size, const std::string& other_size,
                            const Submission& submission, const Assignment& assignment);

}  // namespace kgrade
