#include "classroom/run/shards.hpp"
#include "cli/classroom/commands.hpp"

namespace kgrade {
namespace {

struct ShardRequest {
    std::string folder;
    std::string run;
    int index = 0;
};

}  // namespace

void add_shard_command(Options& program) {
    const auto request = std::make_shared<ShardRequest>();
    program.command("shard", "What `grade --slurm` runs on each node")
        .text("DIR", request->folder, "", "The result folder", Options::Need::required)
        .text("RUN", request->run, "", "A folder under its store/jobs", Options::Need::required)
        .number("INDEX", request->index, 0, most_shards, "Which shard")
        .action([request] {
            grade_shard(ResultFolder::open(request->folder), request->run, request->index, KGRADE_VERSION);
            return exit_done;
        });
}

}  // namespace kgrade
