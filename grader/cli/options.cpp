#include "cli/options.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <iostream>
#include <map>

#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr std::size_t help_column = 28;

/// The last command that the command line names.
const CLI::App* chosen_command(const CLI::App* app) {
    while (!app->get_subcommands().empty()) app = app->get_subcommands().front();
    return app;
}

std::vector<std::string> commands_of(const CLI::App& app) {
    std::vector<std::string> commands;
    for (const CLI::App* command : app.get_subcommands(nullptr)) commands.push_back(command->get_name());
    return commands;
}

std::string usage_complaint(const CLI::App& chosen, const CLI::ParseError& error) {
    const std::vector<std::string> commands = commands_of(chosen);
    const std::vector<std::string> unknown = chosen.remaining();
    const bool meant_as_command = !commands.empty() && !unknown.empty() && !unknown[0].starts_with('-');
    if (meant_as_command) return "unknown command '" + unknown[0] + "'; " + suggest(unknown[0], commands);
    return std::string(error.what()) + "\nAdd --help to see the options.";
}

}  // namespace

struct Options::Shared {
    CLI::App root;
    std::string course;
    std::map<const CLI::App*, std::function<int()>> actions;
    std::map<std::string, std::vector<std::string>*> rests;  ///< By the name of the command.
};

Options::Options(const std::string& description, const std::string& version, const std::string& footer)
    : shared_(std::make_shared<Shared>()), app_(&shared_->root) {
    app_->name("kgrade")->description(description)->footer(footer)->require_subcommand(0, 1);
    app_->get_formatter()->column_width(help_column);
    app_->set_version_flag("--version", version);
    // Accepted before the command too, but listed only in each command's help.
    app_->add_option("--course", shared_->course)->group("");
}

Options Options::command(const std::string& name, const std::string& description) {
    Options inner(shared_, app_->add_subcommand(name, description));
    inner.app_->footer("");
    return inner.text("--course", shared_->course, "DIR",
                      "The course; else the nearest one above, else the installed one");
}

Options& Options::text(const std::string& names, std::string& value, const std::string& placeholder,
                       const std::string& help, Need need) {
    app_->add_option(names, value, help)->type_name(placeholder)->required(need == Need::required);
    return *this;
}

Options& Options::list(const std::string& names, std::vector<std::string>& values, const std::string& placeholder,
                       const std::string& help, Need need) {
    CLI::Option* option =
        app_->add_option(names, values, help)->type_name(placeholder)->required(need == Need::required);
    if (names.starts_with('-')) option->allow_extra_args(false);
    return *this;
}

Options& Options::number(const std::string& names, int& value, int least, int most, const std::string& help) {
    app_->add_option(names, value, help)->type_name("N")->check(CLI::Range(least, most).description(""));
    return *this;
}

Options& Options::flag(const std::string& names, bool& value, const std::string& help) {
    app_->add_flag(names, value, help);
    return *this;
}

Options& Options::device(std::string& value, const std::string& help) {
    return text("--device", value, "auto|gpu|cpu", help);
}

Options& Options::encoding(Encoding& value, const std::string& files) {
    const auto set = [&value](const std::string& name) { value = Encoding(name); };
    const std::string help = "The encoding of " + files + ", if not UTF-8 and with no BOM: windows-1252, gbk, ...";
    app_->add_option_function<std::string>("--encoding", set, help)->type_name("NAME");
    return *this;
}

Options& Options::rest(std::vector<std::string>& words, const std::string& help) {
    shared_->rests[app_->get_name()] = &words;
    app_->footer(help);
    return *this;
}

void Options::action(std::function<int()> run) { shared_->actions[app_] = std::move(run); }

const std::string& Options::course() const { return shared_->course; }

int Options::run(int argc, char** argv) {
    char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
    const auto is_command = [&](const char* word) { return std::ranges::count(commands_of(*app_), word) > 0; };
    char** const command = std::find_if(argv + 1, dashes, is_command);
    if (dashes != argv + argc && command != dashes && shared_->rests.contains(*command)) {
        shared_->rests.at(*command)->assign(dashes + 1, argv + argc);
        argc = static_cast<int>(dashes - argv);
    }
    try {
        app_->parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        // --help and --version end the parsing too.
        if (error.get_exit_code() == 0) return app_->exit(error);
        throw InputError(usage_complaint(*chosen_command(app_), error));
    }
    const auto action = shared_->actions.find(chosen_command(app_));
    if (action != shared_->actions.end()) return action->second();
    std::cerr << app_->help();
    return exit_bad_input;
}

}  // namespace kgrade
