#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sandbox/confinement.hpp"

namespace kgrade {

struct Command {
    std::vector<std::string> arguments;    ///< The first is the program's path.
    std::vector<std::string> environment;  ///< All of it: nothing is inherited.
    std::filesystem::path folder = "/";
    std::optional<Confinement> confinement;
    std::vector<int> descriptors;  ///< The child's 3, 4 and so on.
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

/// A process and whatever it starts. They die with this object, and the first also with the thread that made it.
class Child {
public:
    /// Standard output and error both go to `output`. Throws a MachineError if the sandbox or the program cannot start.
    Child(const Command& command, int output);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child();

    /// Empty if it still runs after `seconds`.
    std::optional<Ending> wait_for(double seconds);
    Ending stop();
    [[nodiscard]] Usage usage() const;
    [[nodiscard]] pid_t id() const { return pid_; }

private:
    pid_t pid_ = 0;
    std::optional<Ending> ending_;
};

struct Finished {
    Ending ending;
    std::string output;
    bool timed_out = false;
    bool flooded = false;  ///< Stopped for writing more than the limit.
};

Finished run_to_end(const Command& command, double seconds, std::size_t output_limit = 4 << 20);

/// kgrade's own environment, for trusted tools.
std::vector<std::string> whole_environment();
/// Those of the named variables that are set.
std::vector<std::string> environment_of(std::initializer_list<const char*> names);

}  // namespace kgrade
