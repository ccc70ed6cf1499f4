// Commands declare their options here. It keeps CLI11, which is slow to compile, to one source file.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "system/encoding.hpp"

namespace CLI {
class App;
}

namespace kgrade {

enum ExitStatus { exit_done = 0, exit_failed = 1, exit_bad_input = 2, exit_not_graded = 3 };

/// A command or subcommand. `names` is as CLI11 takes it: "-a,--assignment", or "FILE" for a positional one. The
/// values must outlive the run, so commands keep them in a shared_ptr that their action holds.
class Options {
public:
    enum class Need { optional, required };

    Options(const std::string& description, const std::string& version, const std::string& footer);

    Options command(const std::string& name, const std::string& description);
    Options& text(const std::string& names, std::string& value, const std::string& placeholder, const std::string& help,
                  Need need = Need::optional);
    /// A positional one takes all that are left; a named one takes one value each time it is given.
    Options& list(const std::string& names, std::vector<std::string>& values, const std::string& placeholder,
                  const std::string& help, Need need = Need::optional);
    Options& number(const std::string& names, int& value, int least, int most, const std::string& help);
    Options& flag(const std::string& names, bool& value, const std::string& help);
    /// --device auto|gpu|cpu, which `parse_device_choice` reads.
    Options& device(std::string& value, const std::string& help = "Where to run; cpu is the emulator");
    /// --encoding NAME. `files` says which of the command's files it is for, as in "the roster".
    Options& encoding(Encoding& value, const std::string& files);
    /// The words after `--`, untouched. `help` closes the command's help.
    Options& rest(std::vector<std::string>& words, const std::string& help);
    void action(std::function<int()> run);

    /// The value of --course, which every command takes.
    [[nodiscard]] const std::string& course() const;

    /// Parses, and runs the chosen action. Returns the exit status.
    int run(int argc, char** argv);

private:
    struct Shared;
    Options(std::shared_ptr<Shared> shared, CLI::App* app) : shared_(std::move(shared)), app_(app) {}

    std::shared_ptr<Shared> shared_;
    CLI::App* app_;
};

}  // namespace kgrade
