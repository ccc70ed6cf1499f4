#pragma once

#include <cstdint>
#include <optional>

#include "device/kernel_table.hpp"
#include "result/finding.hpp"
#include "worker/orders.hpp"

namespace kgrade {

/// Why the assignment does not allow this kernel, if it does not.
std::optional<Finding> refuse_library(const KernelInfo& kernel, const ProgramRules& rules);

/// Why the real runtime would refuse this launch, if it would. A grid with no blocks is only a warning: a launch for
/// a remainder that happens to be empty does no harm.
std::optional<Finding> refuse_launch(const KernelInfo& kernel, Dim3 grid, Dim3 block, std::uint64_t dynamic_shared);

/// Why it would refuse a launch that passes `refuse_launch`, and whose resident blocks have been counted.
std::optional<Finding> refuse_cooperation(const Launch& launch, const DeviceLimits& limits);

}  // namespace kgrade
