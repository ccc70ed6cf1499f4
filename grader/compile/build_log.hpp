// What a build's log says besides its diagnostics. The tools report these things in words alone.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "result/finding.hpp"
#include "sandbox/child.hpp"

namespace kgrade {

/// The one of compile/limits.hpp that ended a failed build, if any.
std::optional<Finding> exceeded_limit(const Finished& build);

/// Whether one of the compiler's processes got SIGKILL, as from the kernel when memory runs out.
bool compiler_was_killed(std::string_view log);

/// The size of all `__device__` variables, by ptxas's report.
std::uint64_t device_variable_bytes(std::string_view log);

/// For a failure that no diagnostic explains: it quotes the end of the log.
Finding unexplained_failure(std::string_view log);

Finding over_limit(Cause cause, std::uint64_t bytes);

}  // namespace kgrade
