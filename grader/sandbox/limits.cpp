#include "sandbox/limits.hpp"

#include <fmt/core.h>
#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <mutex>
#include <system_error>
#include <vector>

#include "system/error.hpp"
#include "system/files.hpp"
#include "system/job_limits.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// The usual size. It is also each further thread's, so a larger one would use up the address space.
constexpr rlim_t stack_bytes = 8 * mebibyte;
/// More than a compiler or a submission has open.
constexpr rlim_t least_open_files = 256;

rlim_t hard_limit(__rlimit_resource resource) {
    rlimit inherited{};
    getrlimit(resource, &inherited);
    return inherited.rlim_max;
}

bool set_limit(__rlimit_resource resource, rlim_t soft, rlim_t hard) {
    const rlim_t highest = hard_limit(resource);
    const rlimit limit{.rlim_cur = std::min(soft, highest), .rlim_max = std::min(hard, highest)};
    return setrlimit(resource, &limit) == 0;
}

bool set_memory_limits(std::uint64_t bytes) {
    const rlim_t address_space = bytes == 0 ? RLIM_INFINITY : bytes;
    return set_limit(RLIMIT_AS, address_space, address_space) && set_limit(RLIMIT_DATA, RLIM_INFINITY, RLIM_INFINITY) &&
           set_limit(RLIMIT_STACK, stack_bytes, RLIM_INFINITY);
}

bool set_processor_limit(std::uint64_t seconds) {
    if (seconds == 0) return set_limit(RLIMIT_CPU, RLIM_INFINITY, RLIM_INFINITY);
    // The soft limit sends SIGXCPU, which names the cause. The hard one, a second later, sends SIGKILL.
    return set_limit(RLIMIT_CPU, seconds, seconds + 1);
}

struct NeededLimit {
    __rlimit_resource resource;
    rlim_t needed;
    const char* name;
    char option;  ///< Of the shell's ulimit.
    rlim_t unit;  ///< That ulimit counts in.
};

void require_inherited_limits(const Confinement& ours) {
    const NeededLimit limits[] = {
        {RLIMIT_AS, ours.memory_bytes, "memory", 'v', kibibyte},
        {RLIMIT_DATA, ours.memory_bytes, "data", 'd', kibibyte},
        {RLIMIT_STACK, stack_bytes, "the stack", 's', kibibyte},
        {RLIMIT_CPU, ours.cpu_seconds, "processor time", 't', 1},
        {RLIMIT_FSIZE, ours.file_bytes, "a file's size", 'f', kibibyte},
        {RLIMIT_NOFILE, least_open_files, "open files", 'n', 1},
    };
    for (const NeededLimit& limit : limits) {
        const rlim_t inherited = hard_limit(limit.resource);
        if (inherited >= limit.needed) continue;
        throw MachineError(
            fmt::format("this machine's limit on {} may have made the submission fail: ulimit -{} is {}, and kgrade "
                        "allows {}; raise it",
                        limit.name, limit.option, inherited / limit.unit, limit.needed / limit.unit));
    }
}

void* wait_at(void* gate) {
    const std::lock_guard passing(*static_cast<std::mutex*>(gate));
    return nullptr;
}

/// The user's limit, the job's and the kernel's all count other programs too, so only trying tells.
void require_room_for_tasks(int count) {
    constexpr std::size_t small_stack_bytes = 256 * kibibyte;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, small_stack_bytes);
    std::vector<pthread_t> threads;
    threads.reserve(count);

    std::mutex gate;
    std::unique_lock closed(gate);
    int error = 0;
    for (int tries = 0; tries < count && error == 0; ++tries) {
        pthread_t thread{};
        error = pthread_create(&thread, &small, wait_at, &gate);
        if (error == 0) threads.push_back(thread);
    }
    closed.unlock();
    for (const pthread_t thread : threads) pthread_join(thread, nullptr);
    pthread_attr_destroy(&small);
    if (error != 0) throw_thread_refused(std::generic_category().message(error));
}

}  // namespace

bool enforce_limits(const Confinement& confinement) {
    return set_limit(RLIMIT_CORE, 0, 0) && set_limit(RLIMIT_FSIZE, confinement.file_bytes, confinement.file_bytes) &&
           set_limit(RLIMIT_NPROC, RLIM_INFINITY, RLIM_INFINITY) && set_memory_limits(confinement.memory_bytes) &&
           set_processor_limit(confinement.cpu_seconds);
}

void require_own_limits(const Confinement& confinement) {
    require_inherited_limits(confinement);
    require_room_for_tasks(confinement.tasks);
}

void require_memory_to_promise(std::uint64_t bytes) {
    const std::string figures = read_kernel_file("/proc/meminfo");
    const auto figure = [&](std::string_view name) {
        return parse_integer(between(figures, name, "kB")).value_or(0) * static_cast<std::int64_t>(kibibyte);
    };
    constexpr std::int64_t guessing_policy = 0;
    constexpr std::int64_t strict_policy = 2;
    const auto policy = parse_integer(trim(read_kernel_file("/proc/sys/vm/overcommit_memory")));
    auto promised = static_cast<std::int64_t>(bytes);
    if (policy == guessing_policy) promised = figure("MemTotal:") + figure("SwapTotal:");
    if (policy == strict_policy) promised = std::max<std::int64_t>(figure("CommitLimit:") - figure("Committed_AS:"), 0);
    if (promised >= static_cast<std::int64_t>(bytes)) return;
    throw MachineError(
        fmt::format("the submission was refused memory, and this machine has {} MB of the {} MB that it may use",
                    promised / mebibyte, bytes / mebibyte));
}

std::string why_killed(const Ending& ending) {
    std::string words = "was ended from outside, by " + ending.describe();
    if (ending.signal != SIGKILL && ending.signal != SIGXCPU) return words;
    words += ", perhaps for lack of memory";
    if (const auto bytes = job_limits().memory_bytes) words += fmt::format(" (this job has {} MB)", *bytes / mebibyte);
    const rlim_t processor_seconds = hard_limit(RLIMIT_CPU);
    if (processor_seconds != RLIM_INFINITY) {
        words += fmt::format(" or of processor time (ulimit -t is {})", processor_seconds);
    }
    return words;
}

}  // namespace kgrade
