#include "classroom/run/slurm.hpp"

#include <fmt/core.h>

#include <map>

#include "classroom/folder/lower_case.hpp"
#include "compile/toolchain.hpp"
#include "execution/hardware.hpp"
#include "sandbox/child.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr int default_shard_cores = 8;
constexpr double slurm_answer_seconds = 300;

/// Without the user's own preferences that would hide our job from squeue, keep sbatch from returning, or send a
/// shard's errors elsewhere. The site's others, such as SBATCH_ACCOUNT, still hold.
std::vector<std::string> slurm_environment() {
    std::vector<std::string> variables = whole_environment();
    std::erase_if(variables, [](const std::string& entry) {
        return entry.starts_with("SQUEUE_") || entry.starts_with("SBATCH_WAIT=") || entry.starts_with("SBATCH_ERROR=");
    });
    return variables;
}

Finished ask_slurm(const std::string& program, std::vector<std::string> arguments, const fs::path& folder = "/") {
    const auto path = find_program(program);
    if (!path) {
        throw InputError(
            fmt::format("--slurm needs {}, which is not on PATH; run on a login node, or use --launcher", program));
    }
    arguments.insert(arguments.begin(), path->string());
    const Command command{.arguments = std::move(arguments), .environment = slurm_environment(), .folder = folder};
    return run_to_end(command, slurm_answer_seconds);
}

/// They go on the command line, where SBATCH_* variables cannot override them.
std::vector<std::string> sbatch_options(const Cluster& cluster, const ShardPlan& plan, const std::string& name) {
    const int cores = plan.jobs > 0 ? plan.jobs : default_shard_cores;
    std::vector<std::string> options{
        "--parsable", "--job-name=" + name, fmt::format("--array=0-{}", plan.shards - 1),
        "--nodes=1",  "--ntasks=1",         fmt::format("--cpus-per-task={}", cores),
        "--requeue",  "--open-mode=append", "--output=%a.log",
    };
    std::string gres = cluster.gres;
    if (gres.empty() && parse_device_choice(plan.device) != DeviceChoice::cpu) gres = "gpu:1";
    if (!cluster.partition.empty()) options.push_back("--partition=" + cluster.partition);
    if (!cluster.account.empty()) options.push_back("--account=" + cluster.account);
    if (!gres.empty()) options.push_back("--gres=" + gres);
    if (!cluster.time.empty()) options.push_back("--time=" + cluster.time);
    options.insert(options.end(), cluster.sbatch_options.begin(), cluster.sbatch_options.end());
    return options;
}

/// Sites add lines of their own. Ours is "81234" or "81234;cluster".
std::optional<std::string> submitted_job(const Finished& sbatch) {
    if (!sbatch.ending.succeeded()) return std::nullopt;
    for (const std::string_view line : split(sbatch.output, '\n')) {
        if (parse_integer(split(line, ';')[0])) return std::string(trim(line));
    }
    return std::nullopt;
}

Finished ask_squeue(const std::string& job) {
    const std::vector<std::string_view> id_and_cluster = split(job, ';');
    std::vector<std::string> arguments{"--noheader", "--array", "--format=task|%T|%r"};
    arguments.push_back(fmt::format("--jobs={}", id_and_cluster[0]));
    if (id_and_cluster.size() > 1) arguments.push_back(fmt::format("--clusters={}", id_and_cluster[1]));
    return ask_slurm("squeue", arguments);
}

/// How many tasks are in each state, from the lines that `ask_squeue` asks for.
std::map<std::string, int> task_states(std::string_view output) {
    std::map<std::string, int> counts;
    for (const std::string_view line : split(output, '\n')) {
        const std::vector<std::string_view> fields = split(line, '|');
        if (fields.size() < 3 || fields[0] != "task") continue;
        const std::string_view state = fields[1];
        const std::string_view reason = fields[2];
        std::string words = lower_case(state);
        if (state == "PENDING" && reason != "None") words += fmt::format(" ({})", reason);
        ++counts[words];
    }
    return counts;
}

}  // namespace

std::string submit_array(const Cluster& cluster, const ShardPlan& plan, const fs::path& place, const std::string& name,
                         const std::string& command) {
    const fs::path script = place / "shard.sh";
    write_file(script, fmt::format("#!/bin/sh\nexec {} \"$SLURM_ARRAY_TASK_ID\"\n", command));
    const std::vector<std::string> options = sbatch_options(cluster, plan, name);
    std::vector<std::string> arguments = options;
    arguments.push_back(script.string());
    const Finished sbatch = ask_slurm("sbatch", arguments, place);
    if (const std::optional<std::string> job = submitted_job(sbatch)) return *job;
    throw InputError(
        fmt::format("Slurm refused the job:\n{}\nThe options were: {}\nChange them with --partition, "
                    "--account, --gres, --time, --jobs and --sbatch",
                    trim(sbatch.output), join(options, " ")));
}

std::optional<std::string> job_state(const std::string& job) {
    const Finished squeue = ask_squeue(job);
    // Its exit status does not tell a job that is long gone from a controller that is down.
    if (contains(squeue.output, "Invalid job id")) return std::nullopt;
    if (!squeue.ending.succeeded()) return fmt::format("no answer from Slurm: {}", split(trim(squeue.output), '\n')[0]);
    std::vector<std::string> parts;
    for (const auto& [state, count] : task_states(squeue.output)) parts.push_back(fmt::format("{} {}", count, state));
    if (parts.empty()) return std::nullopt;
    return "shards: " + join(parts, ", ");
}

}  // namespace kgrade
