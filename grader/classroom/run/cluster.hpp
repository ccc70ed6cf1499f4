#pragma once

#include <string>
#include <vector>

namespace kgrade {

constexpr int most_shards = 1000;

/// How to reach other machines, if at all.
struct Cluster {
    bool slurm = false;
    std::string launcher;  ///< A shell command that runs its arguments on a node.
    int shards = 0;        ///< 0 to choose by the size of the class.

    // For sbatch.
    std::string partition;
    std::string account;
    std::string gres;
    std::string time;
    std::vector<std::string> sbatch_options;

    [[nodiscard]] bool is_used() const { return slurm || !launcher.empty(); }
};

}  // namespace kgrade
