#include "sandbox/child.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/capability.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>

#include "system/error.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (const std::string& one : strings) pointers.push_back(const_cast<char*>(one.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

bool set_limit(__rlimit_resource resource, rlim_t soft, rlim_t hard) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit = {std::min(soft, limit.rlim_max), std::min(hard, limit.rlim_max)};
    return setrlimit(resource, &limit) == 0;
}

bool set_limits(const Confinement& limits) {
    return set_limit(RLIMIT_CORE, 0, 0) && set_limit(RLIMIT_FSIZE, limits.file_bytes, limits.file_bytes) &&
           (limits.memory_bytes == 0 || set_limit(RLIMIT_AS, limits.memory_bytes, limits.memory_bytes)) &&
           (limits.cpu_seconds == 0 || set_limit(RLIMIT_CPU, limits.cpu_seconds, limits.cpu_seconds + 1));
}

/// With no_new_privs, root does not get them back at exec. It keeps the right to read other users' files, which
/// Landlock bounds, since root's toolkit or checkout may lie in someone's home folder.
bool drop_capabilities() {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    __user_cap_data_struct sets[2] = {};
    if (syscall(SYS_capget, &header, sets) != 0) return false;
    const std::uint32_t kept = sets[0].permitted & (1U << CAP_DAC_READ_SEARCH);
    sets[0] = {kept, kept, 0};
    sets[1] = {};
    return syscall(SYS_capset, &header, sets) == 0;
}

/// Everything that the child needs between fork and exec.
struct Start {
    const Command& command;
    std::vector<char*> arguments;
    std::vector<char*> environment;
    std::vector<int> descriptors;
    Descriptor rules;
    std::vector<sock_filter> filter;
    pid_t parent = getpid();

    /// Returns only on failure, with the step that failed. `report` may be moved to a free number.
    const char* become_program(int& report) {
        if (command.stopping == Stopping::kill) {
            if (setpgid(0, 0) != 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) return "detach";
        }
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, nullptr);
        signal(SIGPIPE, SIG_DFL);
        if (chdir(command.folder.c_str()) != 0) return "enter the folder of";
        if (const auto& confinement = command.confinement) {
            if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || !enforce_file_rules(rules.get(), confinement->role)) {
                return "apply Landlock to";
            }
        }
        const int count = static_cast<int>(descriptors.size());
        report = fcntl(report, F_DUPFD_CLOEXEC, count);
        for (int& descriptor : descriptors) descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, count);
        for (int i = 0; i < count; ++i) {
            if (dup2(descriptors[i], i) < 0) return "pass files to";
        }
        constexpr unsigned on_exec = 1U << 2;  // CLOSE_RANGE_CLOEXEC, from Linux 5.11
        if (syscall(SYS_close_range, count, ~0U, on_exec) != 0) {
            for (int other = count; other < 4096; ++other) fcntl(other, F_SETFD, FD_CLOEXEC);
        }
        if (const auto& confinement = command.confinement) {
            // In a batch, the card waits whenever its worker and program wait for a core.
            if (confinement->background) setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 5);
            if (!set_limits(*confinement) || !drop_capabilities()) return "set the limits of";
            if (!enforce_call_filter(filter)) return "apply seccomp to";
        }
        execve(arguments[0], arguments.data(), environment.data());
        return "run";
    }
};

Descriptor open_log(const fs::path& path) {
    Descriptor log(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    if (!log) throw_system_error("cannot write " + path.string());
    return log;
}

int wait_for_exit(pid_t process) {
    int status = 0;
    while (waitpid(process, &status, 0) < 0 && errno == EINTR) continue;
    return status;
}

/// Returns the status of the group's leader.
int kill_group(pid_t leader) {
    kill(-leader, SIGKILL);
    kill(leader, SIGKILL);
    const int status = wait_for_exit(leader);
    // The rest of the group dies a moment later, and may hold files that are about to be removed. The wait is bounded,
    // since they are not ours to reap.
    const Clock::time_point deadline = deadline_in(1);
    while (kill(-leader, 0) == 0 && Clock::now() < deadline) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return status;
}

int ask_to_stop(pid_t process) {
    kill(process, SIGTERM);
    return wait_for_exit(process);
}

Ending ending_of(int status) {
    if (WIFSIGNALED(status)) return {.signal = WTERMSIG(status)};
    return {.status = WEXITSTATUS(status)};
}

struct Failure {
    const char* step = nullptr;  ///< A literal, so the address holds in the parent too.
    int error = 0;
};

}  // namespace

std::string Ending::describe() const {
    if (signal != 0) return fmt::format("signal {} ({})", signal, strsignal(signal));
    return fmt::format("exit status {}", status);
}

Command Command::in_shell(const std::string& line, Stopping stopping) {
    return {.arguments = {"/bin/sh", "-c", "exec " + line},
            .environment = whole_environment(),
            .folder = ".",
            .stopping = stopping};
}

Child::Child(const Command& command, const fs::path& log) : Child(command, open_log(log).get()) {}

Child::Child(const Command& command, int output) : stopping_(command.stopping) {
    const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
    Start start{
        command, pointers_to(command.arguments), pointers_to(command.environment), {nothing.get(), output, output}};
    start.descriptors.insert(start.descriptors.end(), command.descriptors.begin(), command.descriptors.end());
    if (command.confinement) {
        start.rules = make_file_rules(*command.confinement);
        start.filter = make_call_filter(command.confinement->role);
    }
    DescriptorPair report = make_pipe();
    Failure failure;
    pid_ = fork();
    if (pid_ < 0) throw_system_error("cannot start a process");
    if (pid_ == 0) {
        int channel = report.theirs.get();
        failure.step = start.become_program(channel);
        failure.error = errno;
        _exit(write(channel, &failure, sizeof failure) > 0 ? 127 : 126);
    }
    report.theirs = Descriptor();
    if (read(report.ours.get(), &failure, sizeof failure) == sizeof failure) {
        stop();
        errno = failure.error;
        throw_system_error(fmt::format("cannot {} {}", failure.step, command.arguments[0]));
    }
}

Child::~Child() { stop(); }

std::optional<Ending> Child::wait_for(double seconds) {
    const Clock::time_point deadline = deadline_in(seconds);
    while (!ending_) {
        // WNOWAIT keeps the id from being reused until the rest of the group has been killed.
        siginfo_t info{};
        if (waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0) return stop();
        if (Clock::now() >= deadline) break;
        throw_if_interrupted();
        std::this_thread::sleep_for(std::chrono::microseconds(500));
    }
    return ending_;
}

Ending Child::stop() {
    if (ending_) return *ending_;
    const int status = stopping_ == Stopping::ask ? ask_to_stop(pid_) : kill_group(pid_);
    ending_ = ending_of(status);
    return *ending_;
}

Usage Child::usage() const {
    Usage usage;
    if (ending_) return usage;
    try {
        const std::string status = read_file(fmt::format("/proc/{}/status", pid_));
        usage.threads = static_cast<int>(parse_integer(between(status, "\nThreads:", "\n")).value_or(0));
        const std::string times = read_file(fmt::format("/proc/{}/schedstat", pid_));
        const std::vector<std::string_view> nanoseconds = split(times, ' ');
        if (nanoseconds.size() < 2) return usage;
        usage.running_seconds = static_cast<double>(parse_integer(nanoseconds[0]).value_or(0)) * 1e-9;
        usage.queued_seconds = static_cast<double>(parse_integer(nanoseconds[1]).value_or(0)) * 1e-9;
    } catch (const InputError&) {  // Not every kernel keeps these figures.
        return usage;
    }
    return usage;
}

Finished run_to_end(const Command& command, double seconds, std::size_t output_limit) {
    DescriptorPair output = make_pipe();
    Child child(command, output.theirs.get());
    output.theirs = Descriptor();
    const Clock::time_point start = Clock::now();
    Finished finished;
    while (!finished.flooded && seconds_since(start) < seconds) {
        throw_if_interrupted();
        pollfd ready{output.ours.get(), POLLIN, 0};
        if (poll(&ready, 1, 50) <= 0) continue;
        char block[1 << 14];
        const ssize_t got = read(ready.fd, block, sizeof block);
        if (got <= 0) break;
        finished.output.append(block, static_cast<std::size_t>(got));
        finished.flooded = finished.output.size() > output_limit;
    }
    finished.timed_out = !finished.flooded && !child.wait_for(seconds - seconds_since(start));
    finished.ending = child.stop();
    return finished;
}

std::vector<std::string> whole_environment() {
    std::vector<std::string> variables;
    for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
    return variables;
}

std::vector<std::string> environment_of(std::initializer_list<const char*> names) {
    std::vector<std::string> variables;
    for (const char* name : names) {
        if (const char* value = std::getenv(name)) variables.push_back(fmt::format("{}={}", name, value));
    }
    return variables;
}

}  // namespace kgrade
