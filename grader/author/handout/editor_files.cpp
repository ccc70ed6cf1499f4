#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "author/handout/public_files.hpp"
#include "report/changes.hpp"
#include "system/files.hpp"
#include "system/installation.hpp"

namespace kgrade {
namespace {

using TaskJson = nlohmann::ordered_json;

/// A finding names its file from the assignment's folder, so each assignment has tasks of its own.
TaskJson check_task(const std::string& name) {
    const TaskJson finding{{"regexp", R"(^(\S.*?):(\d+): (error|warning|note): (.*) \[([a-z_]+)\]$)"},
                           {"file", 1},
                           {"line", 2},
                           {"severity", 3},
                           {"message", 4},
                           {"code", 5}};
    const TaskJson matcher{{"owner", "kgrade " + name},
                           {"source", "kgrade"},
                           {"fileLocation", TaskJson::array({"relative", "${workspaceFolder}/assignments/" + name})},
                           {"pattern", finding}};
    return {{"label", "kgrade: check " + name}, {"type", "process"}, {"command", "kgrade"},
            {"args", {"check", "-a", name}},    {"group", "build"},  {"presentation", {{"clear", true}}},
            {"problemMatcher", matcher}};
}

TaskJson watch_task(const std::string& name) {
    TaskJson task = check_task(name);
    task["label"] = "kgrade: watch " + name;
    task["args"].push_back("--watch");
    task["isBackground"] = true;
    task["problemMatcher"]["background"] = {{"beginsPattern", fmt::format("^{}$", watch_check_begins)},
                                            {"endsPattern", fmt::format("^{}", watch_check_ends)}};
    return task;
}

}  // namespace

void write_editor_files(const std::vector<std::string>& names, const Course& handout) {
    const fs::path from = student_template();
    write_file(handout.root / "native/editor.cuh", read_file(from / "native/editor.cuh"));
    // Nearer to the stubs than build/compile_commands.json, whose nvcc flags clangd cannot follow.
    write_file(handout.root / "assignments/compile_flags.txt", read_file(from / "compile_flags.txt"));

    TaskJson tasks = TaskJson::array();
    for (const std::string& name : names) {
        tasks.push_back(check_task(name));
        tasks.push_back(watch_task(name));
    }
    if (names.size() == 1) tasks[0]["group"] = {{"kind", "build"}, {"isDefault", true}};
    write_file(handout.root / ".vscode/tasks.json", TaskJson{{"version", "2.0.0"}, {"tasks", tasks}}.dump(2) + "\n");
}

}  // namespace kgrade
