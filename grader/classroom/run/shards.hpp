// Grading on other machines that share the file system. Each runs `kgrade shard`, which stores results as `grade`
// does. Those files are the only truth: the scheduler is asked only whether anything still runs.
#pragma once

#include <string>
#include <vector>

#include "classroom/folder/result_folder.hpp"
#include "classroom/run/cluster.hpp"
#include "classroom/run/order.hpp"
#include "classroom/run/run_settings.hpp"

namespace kgrade {

/// Returns when every shard has ended. A Slurm job outlives an interrupted wait, and the next call takes it up.
/// Returns false if a shard left work undone.
bool grade_on_cluster(const std::vector<PartOrder>& orders, const ResultFolder& folder, const Course& course,
                      const RunSettings& settings, const Cluster& cluster);

void grade_shard(const ResultFolder& folder, const std::string& run, int index, const std::string& version);

}  // namespace kgrade
