#pragma once

#include "protocol/wire.hpp"
#include "result/finding.hpp"

namespace kgrade {

/// The finding for what the submission's runtime reports about its own host code.
Finding finding_for(wire::HostFault fault, std::uint64_t detail, std::uint64_t address);

constexpr int host_memory_gb = 4;

}  // namespace kgrade
