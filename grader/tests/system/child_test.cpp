#include "sandbox/child.hpp"

#include <sys/resource.h>

#include <csignal>
#include <thread>

#include "fixture.hpp"
#include "sandbox/limits.hpp"
#include "system/activity.hpp"
#include "system/error.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

/// Stops a shell script that would tidy up on SIGTERM, once it is ready to.
Ending stop_tidy_script(Stopping stopping, const fs::path& log) {
    const std::string script = "trap 'echo tidied; exit 7' TERM; echo ready; while :; do sleep 0.01; done";
    Child child(Command::in_shell("sh -c " + shell_quoted(script), stopping), log);
    while (!contains(read_file(log), "ready")) {
        REQUIRE_FALSE(child.has_ended());
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return child.stop();
}

Command shell_script(const std::string& script) {
    return Command::in_shell("sh -c " + shell_quoted(script), Stopping::kill);
}

}  // namespace

TEST_CASE("a child that is asked to stop can tidy up, and its log is added to") {
    const TemporaryFolder folder;
    const fs::path log = folder.path() / "log";
    write_file(log, "earlier\n");
    CHECK(stop_tidy_script(Stopping::ask, log).status == 7);
    CHECK(read_file(log) == "earlier\nready\ntidied\n");
}

TEST_CASE("any other child is killed") {
    const TemporaryFolder folder;
    CHECK(stop_tidy_script(Stopping::kill, folder.path() / "log").signal == SIGKILL);
}

TEST_CASE("a program that cannot start is the machine's fault") {
    CHECK_THROWS_WITH_AS(run_to_end({.arguments = {"/nowhere/tool"}}, 10),
                         "cannot run /nowhere/tool: No such file or directory", MachineError);
}

TEST_CASE("starting a child changes none of kgrade's signals, and the child has none blocked") {
    const auto signals_of = [](const std::string& status) { return std::string(between(status, "SigBlk:", "CapInh")); };
    const auto earlier = std::signal(SIGUSR1, [](int) {});
    const std::string before = signals_of(read_kernel_file("/proc/thread-self/status"));
    const Finished child = run_to_end({.arguments = {"/bin/cat", "/proc/self/status"}}, 10);
    CHECK_CONTAINS(signals_of(child.output), "\t0000000000000000\nSigIgn");
    CHECK(signals_of(read_kernel_file("/proc/thread-self/status")) == before);
    std::signal(SIGUSR1, earlier);
}

TEST_CASE("a confined child is the first to go when memory runs out, and kgrade keeps its own standing") {
    const auto own_standing = [] {
        return std::pair(read_kernel_file("/proc/self/oom_score_adj"), getpriority(PRIO_PROCESS, 0));
    };
    const auto before = own_standing();
    Confinement confinement{.role = Role::compiler, .readable = library_folders(), .background = true};
    confinement.readable.insert(confinement.readable.end(), {"/bin", "/usr/bin", "/proc"});
    const Command command{.arguments = {"/bin/cat", "/proc/self/oom_score_adj"}, .confinement = confinement};
    CHECK(run_to_end(command, 10).output == "1000\n");
    CHECK(own_standing() == before);
}

TEST_CASE("kgrade's own memory is not charged to a child") {
    const std::string held(64 * mebibyte, 'x');
    CHECK(run_to_end(shell_script("true"), 10).ending.spent.peak_memory_bytes == 0);

    const std::string own_peak(between(read_kernel_file("/proc/self/status"), "VmHWM:", "kB"));
    const std::uint64_t more = std::stoull(own_peak) * kibibyte + held.size();
    const Finished hog =
        run_to_end(shell_script("dd if=/dev/zero of=/dev/null count=1 bs=" + std::to_string(more)), 60);
    CHECK(hog.ending.spent.peak_memory_bytes >= more);
}

TEST_CASE("nor does a large program that started kgrade hide a child's") {
    const std::string held(256 * mebibyte, 'x');
    const std::string self = shell_quoted(fs::read_symlink("/proc/self/exe").string());
    const Finished rerun = run_to_end(Command::in_shell(self + " '-tc=*own memory is not*'", Stopping::kill), 60);
    CHECK(contains(rerun.output, "1 passed"));
    CHECK_MESSAGE(rerun.ending.succeeded(), rerun.output);
}

TEST_CASE("a quoted word reaches a program as it is") {
    const std::string word = "it's $HOME; *";
    CHECK(run_to_end(Command::in_shell("printf %s " + shell_quoted(word), Stopping::kill), 10).output == word);
    CHECK(shell_quoted("a/b-1.cu") == "a/b-1.cu");
    CHECK(shell_quoted("") == "''");
}

TEST_CASE("sleep and processor time are charged, also a grandchild's") {
    CHECK(run_to_end(shell_script("sleep 600; true"), 0.1).timed_out);
    CHECK(run_to_end(shell_script("sh -c 'while :; do :; done'; true"), 0.1).timed_out);
}

TEST_CASE("a tool's temporary files do not outlive it") {
    const Finished tool = run_tool(shell_script("mktemp"), 60);
    REQUIRE(tool.ending.succeeded());
    CHECK_FALSE(fs::exists(trim(tool.output)));
}

TEST_CASE("a stopped process is charged nothing, and nor is one that waits for it") {
    const TemporaryFolder folder;
    const fs::path log = folder.path() / "log";
    Child parent(shell_script("sh -c 'echo $$; kill -STOP $$'; true"), log);
    const auto is_stopped = [&] {
        const std::string id(trim(read_file(log)));
        return !id.empty() && contains(read_file("/proc/" + id + "/stat"), ") T ");
    };
    while (!is_stopped()) std::this_thread::sleep_for(std::chrono::milliseconds(1));

    OwnTime time(parent.id());
    for (int look = 0; look < 5; ++look) {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        CHECK_FALSE(time.look().asleep);
    }
    CHECK(time.asleep_seconds() == 0);
    kill(-parent.id(), SIGCONT);
    CHECK(parent.wait_for(10).value().succeeded());
}

TEST_CASE("a watcher that was suspended charges only a moment of it") {
    AwakeClock clock;
    std::this_thread::sleep_for(std::chrono::duration<double>(1.2 * AwakeClock::longest_lap_seconds));
    CHECK(clock.lap() == AwakeClock::longest_lap_seconds);
}

TEST_CASE("a signal that a program's own fault does not raise came from outside") {
    for (const int signal : {SIGKILL, SIGTERM, SIGHUP, SIGXCPU}) CHECK(Ending{.signal = signal}.came_from_outside());
    for (const int signal : {0, SIGSEGV, SIGABRT, SIGSYS}) CHECK_FALSE(Ending{.signal = signal}.came_from_outside());
    CHECK_CONTAINS(why_killed({.signal = SIGKILL}), "lack of memory");
    CHECK_FALSE(contains(why_killed({.signal = SIGTERM}), "memory"));
}
