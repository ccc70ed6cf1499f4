#include "sandbox/child.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>

#include "sandbox/process_start.hpp"
#include "system/activity.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

namespace kgrade {
namespace {

Descriptor open_log(const fs::path& path) {
    Descriptor log(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    if (!log) throw_system_error("cannot write " + path.string());
    return log;
}

/// A group dies a moment after it is killed, and may hold files that are about to be removed. The wait is bounded,
/// since its members are not ours to reap.
void await_end_of_group(pid_t leader) {
    const Clock::time_point deadline = deadline_in(1);
    while (kill(-leader, 0) == 0 && Clock::now() < deadline) std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

/// It is left unreaped.
void await_exit(pid_t process) {
    siginfo_t info{};
    while (waitid(P_PID, process, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR) continue;
}

/// It is left unreaped, which keeps its id from being reused until the rest of its group has been killed.
bool has_exited(pid_t process) {
    siginfo_t info{};
    const bool no_longer_ours = waitid(P_PID, process, &info, WEXITED | WNOHANG | WNOWAIT) != 0;
    return no_longer_ours || info.si_pid != 0;
}

}  // namespace

bool Ending::came_from_outside() const {
    constexpr int own_signals[] = {0, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS, SIGPIPE, SIGXFSZ};
    return std::find(std::begin(own_signals), std::end(own_signals), signal) == std::end(own_signals);
}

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

Child::Child(const Command& command, int output)
    : stopping_(command.stopping), pid_(start_process(command, output, held_)) {
    const auto end_by_force = [this] {
        kill_now();
        reap(pid_);
    };
    const auto pass_signal_on = [this] {
        if (stopping_ == Stopping::ask) ask_once();
    };
    tidying_.emplace(end_by_force, pass_signal_on);
}

Child::~Child() { stop(); }

std::optional<Ending> Child::wait_for(double seconds) {
    OwnTime time(pid_);
    while (!ending_) {
        if (has_exited(pid_)) return stop();
        if (time.seconds() >= seconds) break;
        throw_if_interrupted();
        std::this_thread::sleep_for(std::chrono::microseconds(500));
        time.look_when_due();
    }
    return ending_;
}

Ending Child::stop() {
    if (ending_) return *ending_;
    if (stopping_ == Stopping::ask) {
        ask_once();
    } else {
        kill_now();
    }
    await_exit(pid_);
    tidying_.reset();
    ending_ = reap(pid_);
    if (stopping_ == Stopping::kill) await_end_of_group(pid_);
    return *ending_;
}

void Child::ask_once() {
    if (!asked_.exchange(true)) kill(pid_, SIGTERM);
}

void Child::kill_now() const {
    if (stopping_ == Stopping::kill) kill(-pid_, SIGKILL);
    kill(pid_, SIGKILL);
}

Finished run_to_end(const Command& command, double seconds, std::size_t output_limit) {
    DescriptorPair output = make_pipe();
    Child child(command, output.theirs.get());
    output.theirs = Descriptor();
    OwnTime time(child.id());
    Finished finished;
    while (!finished.flooded && time.seconds() < seconds) {
        throw_if_interrupted();
        time.look_when_due();
        pollfd ready{.fd = output.ours.get(), .events = POLLIN};
        if (poll(&ready, 1, milliseconds_between_looks) <= 0) continue;
        char block[16 * kibibyte];
        const ssize_t got = read(ready.fd, block, sizeof block);
        if (got <= 0) break;
        finished.output.append(block, static_cast<std::size_t>(got));
        finished.flooded = finished.output.size() > output_limit;
    }
    // It may have closed its output and yet run on.
    if (!finished.flooded) finished.timed_out = !child.wait_for(seconds - time.seconds());
    finished.ending = child.stop();
    return finished;
}

Finished run_tool(Command command, double seconds) {
    const TemporaryFolder scratch;
    std::erase_if(command.environment, [](const std::string& entry) { return entry.starts_with("TMPDIR="); });
    command.environment.push_back("TMPDIR=" + scratch.path().string());
    return run_to_end(command, seconds);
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
