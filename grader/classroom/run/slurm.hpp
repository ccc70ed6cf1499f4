#pragma once

#include <optional>
#include <string>

#include "classroom/folder/records.hpp"
#include "classroom/run/cluster.hpp"
#include "system/files.hpp"

namespace kgrade {

/// Submits one task for each shard, which runs `command` with its index and logs to `place`. Returns the job's id.
/// Throws an InputError with Slurm's words if it refuses.
std::string submit_array(const Cluster& cluster, const ShardPlan& plan, const fs::path& place, const std::string& name,
                         const std::string& command);

/// "2 running, 6 pending (Resources)". Empty once the job has left the queue.
std::optional<std::string> job_state(const std::string& job);

}  // namespace kgrade
