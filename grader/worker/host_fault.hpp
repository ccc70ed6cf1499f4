#pragma once

#include "protocol/address_space.hpp"
#include "protocol/wire.hpp"
#include "result/finding.hpp"

namespace kgrade {

/// What a submission's host code may use.
constexpr int host_memory_gb = 4;

/// The finding for what the submission's runtime reports about its own host code.
Finding finding_for(const wire::ReportFault& report, DeviceRange device);

}  // namespace kgrade
