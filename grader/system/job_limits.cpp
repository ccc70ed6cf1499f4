#include "system/job_limits.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <string>
#include <vector>

#include "system/arithmetic.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/text.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

/// "No limit" is written as a word, as nothing, as -1 or 0, or as a vast number.
std::optional<std::uint64_t> limit_in(std::string_view text) {
    constexpr auto vast = std::int64_t{1} << 60;
    const std::optional<std::int64_t> number = parse_integer(trim(text));
    if (!number || *number <= 0 || *number >= vast) return std::nullopt;
    return *number;
}

void lower_to(std::optional<std::uint64_t>& least, std::optional<std::uint64_t> limit) {
    if (limit && (!least || *limit < *least)) least = limit;
}

std::optional<std::uint64_t> cores_of_quota(std::string_view quota_text, std::string_view period_text) {
    const std::optional<std::uint64_t> quota = limit_in(quota_text);
    const std::optional<std::uint64_t> period = limit_in(period_text);
    if (!quota || !period) return std::nullopt;
    return divide_up(*quota, *period);
}

/// A group has the files of one version of the hierarchy, and in the first version those of one controller.
void add_group(JobLimits& limits, const fs::path& group) {
    for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
        lower_to(limits.memory_bytes, limit_in(read_kernel_file(group / file)));
    }
    const std::string quota_and_period = read_kernel_file(group / "cpu.max");
    const std::vector<std::string_view> parts = split(quota_and_period, ' ');
    lower_to(limits.cores, cores_of_quota(parts.front(), parts.back()));
    lower_to(limits.cores, cores_of_quota(read_kernel_file(group / "cpu.cfs_quota_us"),
                                          read_kernel_file(group / "cpu.cfs_period_us")));
}

/// From "4:cpu,cpuacct:/slurm/job_7", or "0::/user.slice". In a container the group itself may be mounted at the top.
void add_hierarchy(JobLimits& limits, const fs::path& root, std::string_view line) {
    const std::size_t path_start = line.find(":/");
    if (path_start == std::string_view::npos) return;
    for (const std::string_view controller : split(between(line, ":", ":"), ',')) {
        if (!controller.empty() && controller != "cpu" && controller != "memory") continue;
        fs::path group = root / "sys/fs/cgroup" / controller;
        for (const fs::path& step : "." / fs::path(line.substr(path_start + 1)).relative_path()) {
            group /= step;
            add_group(limits, group);
        }
    }
}

/// Not every site enforces what a job asked for through control groups.
void add_slurm_request(JobLimits& limits) {
    const std::optional<std::uint64_t> cores = limit_in(environment_variable("SLURM_CPUS_ON_NODE"));
    lower_to(limits.cores, cores);
    if (const auto megabytes = limit_in(environment_variable("SLURM_MEM_PER_NODE"))) {
        lower_to(limits.memory_bytes, *megabytes * mebibyte);
    }
    if (const auto megabytes = limit_in(environment_variable("SLURM_MEM_PER_CPU")); megabytes && cores) {
        lower_to(limits.memory_bytes, *megabytes * mebibyte * *cores);
    }
}

std::size_t count_usable_cores() {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 1;
    const std::size_t cores = CPU_COUNT(&allowed);
    return std::min<std::size_t>(cores, job_limits().cores.value_or(cores));
}

}  // namespace

JobLimits job_limits(const fs::path& root) {
    JobLimits limits;
    const std::string groups = read_kernel_file(root / "proc/self/cgroup");
    for (const std::string_view line : split(groups, '\n')) add_hierarchy(limits, root, line);
    add_slurm_request(limits);
    return limits;
}

std::size_t usable_cores() {
    static const std::size_t cores = count_usable_cores();
    return cores;
}

std::uint64_t usable_memory_bytes() {
    static const auto installed = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
    static const std::uint64_t usable = std::min(installed, job_limits().memory_bytes.value_or(installed));
    return usable;
}

std::size_t usable_jobs() {
    static const std::size_t jobs = jobs_that_fit(usable_cores(), usable_memory_bytes());
    return jobs;
}

std::size_t jobs_that_fit(std::size_t cores, std::uint64_t memory_bytes) {
    // An ordinary build takes about 220 MB, and one with Thrust 600.
    constexpr std::uint64_t job_bytes = 400 * mebibyte;
    constexpr std::uint64_t own_bytes = 256 * mebibyte;
    if (memory_bytes < own_bytes + job_bytes) return 1;
    return std::min<std::size_t>(cores, (memory_bytes - own_bytes) / job_bytes);
}

}  // namespace kgrade
