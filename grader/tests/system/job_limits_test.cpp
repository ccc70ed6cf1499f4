#include "system/job_limits.hpp"

#include <cstdlib>

#include "fixture.hpp"
#include "in_own_process.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

struct KernelFiles : TemporaryFolder {
    void set_groups(const char* lines) const { write_file(path() / "proc/self/cgroup", lines); }
    void set(const char* file, const char* text) const { write_file(path() / "sys/fs/cgroup" / file, text); }

    /// With only these of Slurm's variables, also where the tests themselves run in a job.
    [[nodiscard]] bool give(JobLimits wanted, std::vector<std::string> variables = {}) const {
        const auto look = [&] {
            clearenv();
            for (std::string& variable : variables) putenv(variable.data());
            const JobLimits found = job_limits(path());
            return found.memory_bytes == wanted.memory_bytes && found.cores == wanted.cores;
        };
        return in_own_process(look).succeeded();
    }
};

}  // namespace

TEST_CASE_FIXTURE(KernelFiles, "a job's limits are the least of its control group and those above it") {
    set_groups("0::/jobs/job:7/step\n");
    set("jobs/job:7/step/memory.max", "max\n");
    set("jobs/job:7/step/cpu.max", "max 100000\n");
    CHECK(give({}));
    set("jobs/job:7/memory.max", "805306368\n");
    set("jobs/memory.max", "8053063680\n");
    set("jobs/cpu.max", "250000 100000\n");
    CHECK(give({.memory_bytes = 768 * mebibyte, .cores = 3}));
}

TEST_CASE_FIXTURE(KernelFiles, "a container under the first version of control groups has its own at the top") {
    set_groups("7:memory:/docker/4f\n3:cpu,cpuacct:/docker/4f\n1:name=systemd:/docker/4f\n");
    set("memory/memory.limit_in_bytes", "9223372036854771712\n");
    set("cpu/cpu.cfs_quota_us", "-1\n");
    set("cpu/cpu.cfs_period_us", "100000\n");
    CHECK(give({}));
    set("memory/memory.limit_in_bytes", "805306368\n");
    set("cpu/cpu.cfs_quota_us", "50000\n");
    CHECK(give({.memory_bytes = 768 * mebibyte, .cores = 1}));
}

TEST_CASE_FIXTURE(KernelFiles, "what a Slurm job asked for counts where nothing enforces it") {
    CHECK(give({.memory_bytes = 2000 * mebibyte, .cores = 4}, {"SLURM_CPUS_ON_NODE=4", "SLURM_MEM_PER_CPU=500"}));
    CHECK(give({.memory_bytes = gibibyte}, {"SLURM_MEM_PER_NODE=1024"}));
    CHECK(give({}, {"SLURM_MEM_PER_NODE=0"}));
}

TEST_CASE("no more builds run at once than memory holds") {
    CHECK(jobs_that_fit(6, 100 * mebibyte) == 1);
    CHECK(jobs_that_fit(6, 768 * mebibyte) == 1);
    CHECK(jobs_that_fit(6, 2 * gibibyte) == 4);
    CHECK(jobs_that_fit(6, 64 * gibibyte) == 6);
}
