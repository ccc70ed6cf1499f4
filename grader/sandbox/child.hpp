#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sandbox/confinement.hpp"
#include "system/descriptor.hpp"
#include "system/interrupts.hpp"
#include "system/units.hpp"

namespace kgrade {

/// How a child that still runs is ended.
enum class Stopping {
    /// It has a process group of its own, all of which is killed. It also dies with the thread that started it.
    kill,
    /// It gets SIGTERM, and is waited for, until an interrupt ends kgrade by force. For a site's launcher, which has a
    /// node to give back. It stays in our process group, so that Ctrl-C reaches it and it can ask at the terminal.
    ask,
};

struct Command {
    std::vector<std::string> arguments;    ///< The first is the program's path.
    std::vector<std::string> environment;  ///< All of it: nothing is inherited.
    std::filesystem::path folder = "/";
    std::optional<Confinement> confinement;
    std::vector<int> descriptors;  ///< The child's 3, 4 and so on.
    Stopping stopping = Stopping::kill;
    std::optional<int> input;   ///< Its standard input, if it is to have any.
    std::optional<int> errors;  ///< Its standard error, if that is not to go with its output.
    std::string called;         ///< What it is told its name is, if not its path.

    /// A trusted line for /bin/sh, with kgrade's own environment and working directory. The shell becomes the program.
    static Command in_shell(const std::string& line, Stopping stopping);
};

/// By a process, and by those that it started and waited for.
struct Spent {
    double processor_seconds = 0;
    /// Resident, of the largest one. 0 unless that was larger than kgrade has been.
    std::uint64_t peak_memory_bytes = 0;
    std::uint64_t written_bytes = 0;  ///< To disks. A file system in memory counts nothing.
};

struct Ending {
    int status = 0;
    int signal = 0;
    Spent spent;

    [[nodiscard]] bool succeeded() const { return status == 0 && signal == 0; }
    /// Whether the signal is one that no fault of a confined program raises. A limit on processor time sends such too.
    [[nodiscard]] bool came_from_outside() const;
    [[nodiscard]] std::string describe() const;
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

    /// Empty if it still runs after `seconds` of its own time, as OwnTime counts it.
    std::optional<Ending> wait_for(double seconds);
    bool has_ended() { return wait_for(0).has_value(); }
    Ending stop();
    [[nodiscard]] pid_t id() const { return pid_; }

private:
    void ask_once();
    void kill_now() const;

    Stopping stopping_;
    std::vector<Descriptor> held_;
    pid_t pid_;
    std::atomic<bool> asked_ = false;
    std::optional<Ending> ending_;
    std::optional<ForcedTidying> tidying_;  ///< Until it is reaped, when its id may pass to another process.
};

struct Finished {
    Ending ending;
    std::string output;
    bool timed_out = false;
    bool flooded = false;  ///< Stopped for writing more than the limit.
};

/// Runs a Child, and collects its output. It is stopped after `seconds` of its own time, as OwnTime counts it.
Finished run_to_end(const Command& command, double seconds, std::size_t output_limit = 4 * mebibyte);
/// For a trusted tool, which gets a TMPDIR of its own: one that is stopped cannot remove its temporary files.
Finished run_tool(Command command, double seconds);

/// kgrade's own environment, for trusted tools.
std::vector<std::string> whole_environment();
/// Those of the named variables that are set.
std::vector<std::string> environment_of(std::initializer_list<const char*> names);

}  // namespace kgrade
