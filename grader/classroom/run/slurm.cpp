#include "classroom/run/slurm.hpp"

#include <fmt/core.h>

#include <map>

#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr int default_cores = 8;

Finished ask_slurm(const std::string& program, std::vector<std::string> arguments, const fs::path& folder = "/") {
    const auto path = find_program(program);
    if (!path) {
        throw InputError(
            fmt::format("--slurm needs {}, which is not on PATH; run on a login node, or use --launcher", program));
    }
    arguments.insert(arguments.begin(), path->string());
    return run_to_end({std::move(arguments), whole_environment(), folder}, 300);
}

}  // namespace

std::string submit_array(const Cluster& cluster, const ShardPlan& plan, const fs::path& place, const std::string& name,
                         const std::string& command) {
    const fs::path script = place / "shard.sh";
    write_file(script, fmt::format("#!/bin/sh\nexec {} \"$SLURM_ARRAY_TASK_ID\"\n", command));
    // On the command line, where SBATCH_* variables cannot override them.
    std::vector<std::string> arguments{"--parsable",
                                       "--job-name=" + name,
                                       fmt::format("--array=0-{}", plan.shards - 1),
                                       "--nodes=1",
                                       "--ntasks=1",
                                       fmt::format("--cpus-per-task={}", plan.jobs > 0 ? plan.jobs : default_cores),
                                       "--requeue",
                                       "--open-mode=append",
                                       "--output=%a.log"};
    const std::string gres = cluster.gres.empty() && plan.device != "cpu" ? "gpu:1" : cluster.gres;
    for (const auto& [option, value] : {std::pair("--partition=", cluster.partition),
                                        {"--account=", cluster.account},
                                        {"--gres=", gres},
                                        {"--time=", cluster.time}}) {
        if (!value.empty()) arguments.push_back(option + value);
    }
    arguments.insert(arguments.end(), cluster.sbatch_options.begin(), cluster.sbatch_options.end());
    arguments.push_back(script.string());
    const Finished sbatch = ask_slurm("sbatch", arguments, place);
    // Sites add lines of their own. Ours is "81234" or "81234;cluster".
    for (const std::string_view line : split(sbatch.output, '\n')) {
        if (sbatch.ending.succeeded() && parse_integer(split(line, ';')[0])) return std::string(trim(line));
    }
    arguments.pop_back();
    throw InputError(
        fmt::format("Slurm refused the job:\n{}\nThe options were: {}\nChange them with --partition, "
                    "--account, --gres, --time, --jobs and --sbatch",
                    trim(sbatch.output), join(arguments, " ")));
}

std::optional<std::string> job_state(const std::string& job) {
    const std::vector<std::string_view> parts = split(job, ';');
    std::vector<std::string> arguments{"--noheader", "--array", "--format=task|%T|%r",
                                       fmt::format("--jobs={}", parts[0])};
    if (parts.size() > 1) arguments.push_back(fmt::format("--clusters={}", parts[1]));
    const Finished squeue = ask_slurm("squeue", arguments);
    if (contains(squeue.output, "Invalid job id")) return std::nullopt;
    if (!squeue.ending.succeeded()) return fmt::format("no answer from Slurm: {}", split(trim(squeue.output), '\n')[0]);
    std::map<std::string, int> states;
    for (const std::string_view line : split(squeue.output, '\n')) {
        const std::vector<std::string_view> fields = split(line, '|');
        if (fields.size() < 3 || fields[0] != "task") continue;
        const bool explained = fields[1] == "PENDING" && fields[2] != "None";
        ++states[id_key(fields[1]) + (explained ? fmt::format(" ({})", fields[2]) : "")];
    }
    std::vector<std::string> words;
    words.reserve(states.size());
    for (const auto& [state, count] : states) words.push_back(fmt::format("{} {}", count, state));
    return words.empty() ? std::nullopt : std::optional("shards: " + join(words, ", "));
}

}  // namespace kgrade
