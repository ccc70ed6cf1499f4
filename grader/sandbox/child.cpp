#include "sandbox/child.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "sandbox/process_start.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

Descriptor open_log(const fs::path& path) {
    Descriptor log(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    if (!log) throw_system_error("cannot write " + path.string());
    return log;
}

/// Returns the status of the group's leader.
int kill_group(pid_t leader) {
    kill(-leader, SIGKILL);
    kill(leader, SIGKILL);
    const int status = reap(leader);
    // The rest of the group dies a moment later, and may hold files that are about to be removed. The wait is bounded,
    // since they are not ours to reap.
    const Clock::time_point deadline = deadline_in(1);
    while (kill(-leader, 0) == 0 && Clock::now() < deadline) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return status;
}

int ask_to_stop(pid_t process) {
    kill(process, SIGTERM);
    return reap(process);
}

Ending ending_of(int status) {
    if (WIFSIGNALED(status)) return {.signal = WTERMSIG(status)};
    return {.status = WEXITSTATUS(status)};
}

/// It is left unreaped, which keeps its id from being reused until the rest of its group has been killed.
bool has_exited(pid_t process) {
    siginfo_t info{};
    const bool no_longer_ours = waitid(P_PID, process, &info, WEXITED | WNOHANG | WNOWAIT) != 0;
    return no_longer_ours || info.si_pid != 0;
}

/// Empty where the kernel does not keep these figures.
std::string process_figures(pid_t process, const char* file) {
    try {
        return read_file(fmt::format("/proc/{}/{}", process, file));
    } catch (const InputError&) {
        return {};
    }
}

double seconds_from_nanoseconds(std::string_view digits) {
    return static_cast<double>(parse_integer(digits).value_or(0)) * 1e-9;
}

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

Child::Child(const Command& command, int output) : stopping_(command.stopping), pid_(start_process(command, output)) {}

Child::~Child() { stop(); }

std::optional<Ending> Child::wait_for(double seconds) {
    const Clock::time_point deadline = deadline_in(seconds);
    while (!ending_) {
        if (has_exited(pid_)) return stop();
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
    const std::string status = process_figures(pid_, "status");
    usage.threads = static_cast<int>(parse_integer(between(status, "\nThreads:", "\n")).value_or(0));
    const std::string schedule = process_figures(pid_, "schedstat");
    const std::vector<std::string_view> times = split(schedule, ' ');
    if (times.size() < 2) return usage;
    usage.running_seconds = seconds_from_nanoseconds(times[0]);
    usage.queued_seconds = seconds_from_nanoseconds(times[1]);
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
        pollfd ready{.fd = output.ours.get(), .events = POLLIN};
        if (poll(&ready, 1, milliseconds_between_looks) <= 0) continue;
        char block[16 * kibibyte];
        const ssize_t got = read(ready.fd, block, sizeof block);
        if (got <= 0) break;
        finished.output.append(block, static_cast<std::size_t>(got));
        finished.flooded = finished.output.size() > output_limit;
    }
    // It may have closed its output and yet run on.
    if (!finished.flooded) finished.timed_out = !child.wait_for(seconds - seconds_since(start));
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
