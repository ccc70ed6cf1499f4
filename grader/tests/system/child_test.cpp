#include "sandbox/child.hpp"

#include <csignal>
#include <thread>

#include "fixture.hpp"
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

TEST_CASE("a quoted word reaches a program as it is") {
    const std::string word = "it's $HOME; *";
    CHECK(run_to_end(Command::in_shell("printf %s " + shell_quoted(word), Stopping::kill), 10).output == word);
    CHECK(shell_quoted("a/b-1.cu") == "a/b-1.cu");
    CHECK(shell_quoted("") == "''");
}
