// How much of the machine is this process's to use. A container or a cluster's job has less than the machine shows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>

namespace kgrade {

/// Each is empty where nothing limits it.
struct JobLimits {
    std::optional<std::uint64_t> memory_bytes;
    std::optional<std::uint64_t> cores;  ///< A share of one counts as one.
};

/// The least that Slurm's variables, this process's control groups and those above them allow. The kernel's files are
/// looked for under `root`.
JobLimits job_limits(const std::filesystem::path& root = "/");

std::size_t usable_cores();
std::uint64_t usable_memory_bytes();

/// How many builds, each with its run, there are cores and memory for at once. At least one.
std::size_t usable_jobs();
std::size_t jobs_that_fit(std::size_t cores, std::uint64_t memory_bytes);

}  // namespace kgrade
