#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sandbox/confinement.hpp"
#include "system/units.hpp"

namespace kgrade {

/// How a child that still runs is ended.
enum class Stopping {
    /// It has a process group of its own, all of which is killed. It also dies with the thread that started it.
    kill,
    /// It gets SIGTERM, and is waited for. For a site's launcher, which has a node to give back. It stays in our
    /// process group, so that Ctrl-C reaches it and it can ask at the terminal.
    ask,
};

struct Command {
    std::vector<std::string> arguments;    ///< The first is the program's path.
    std::vector<std::string> environment;  ///< All of it: nothing is inherited.
    std::filesystem::path folder = "/";
    std::optional<Confinement> confinement;
    std::vector<int> descriptors;  ///< The child's 3, 4 and so on.
    Stopping stopping = Stopping::kill;

    /// A trusted line for /bin/sh, with kgrade's own environment and working directory. The shell becomes the program.
    static Command in_shell(const std::string& line, Stopping stopping);
};

struct Ending {
    int status = 0;
    int signal = 0;

    [[nodiscard]] bool succeeded() const { return status == 0 && signal == 0; }
    [[nodiscard]] std::string describe() const;
};

struct Usage {
    double running_seconds = 0;
    double queued_seconds = 0;  ///< Ready to run, with no core free.
    int threads = 0;
};

/// A process and whatever it starts. They are stopped when this object goes.
class Child {
public:
    /// Standard output and error both go to `output`. Throws a MachineError if the sandbox or the program cannot start.
    Child(const Command& command, int output);
    /// They are appended to `log`.
    Child(const Command& command, const std::filesystem::path& log);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child();

    /// Empty if it still runs after `seconds`.
    std::optional<Ending> wait_for(double seconds);
    bool has_ended() { return wait_for(0).has_value(); }
    Ending stop();
    [[nodiscard]] Usage usage() const;
    [[nodiscard]] pid_t id() const { return pid_; }

private:
    Stopping stopping_;
    pid_t pid_;
    std::optional<Ending> ending_;
};

struct Finished {
    Ending ending;
    std::string output;
    bool timed_out = false;
    bool flooded = false;  ///< Stopped for writing more than the limit.
};

/// Runs a Child, and collects its output. One that is still running after `seconds` is stopped.
Finished run_to_end(const Command& command, double seconds, std::size_t output_limit = 4 * mebibyte);

/// kgrade's own environment, for trusted tools.
std::vector<std::string> whole_environment();
/// Those of the named variables that are set.
std::vector<std::string> environment_of(std::initializer_list<const char*> names);

}  // namespace kgrade
