#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "author/generate.hpp"
#include "cli/author/commands.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

struct GenerateRequest {
    std::string assignment;
    std::string only_case;
    std::string out;
    std::string device = "auto";
    bool full = false;
};

/// One line that is rewritten on a terminal, and a line for each tenth in a log.
class ProgressLine {
public:
    void show(const std::string& step, double share) {
        const int grain = on_terminal_ ? 1 : 10;
        const std::string line = fmt::format("{}: {}%", step, static_cast<int>(100 * share) / grain * grain);
        if (std::exchange(last_, line) != line) fmt::print(stderr, "{}{}", line, on_terminal_ ? "\x1b[K\r" : "\n");
    }

    void clear() {
        if (on_terminal_ && !std::exchange(last_, {}).empty()) fmt::print(stderr, "\x1b[K");
    }

private:
    bool on_terminal_ = isatty(STDERR_FILENO) != 0;
    std::string last_;
};

bool holds_own_data(const fs::path& file) {
    try {
        return !is_generated(read_labels(file));
    } catch (const InputError&) {
        return false;  // Missing, or past saving.
    }
}

void require_room(const fs::path& file, const Assignment& assignment, const Case& one) {
    std::uintmax_t bytes = 0;
    for (const Argument& argument : assignment.arguments)
        bytes += element_count(argument.shape_at(one.sizes)) * size_of(argument.type);
    fs::create_directories(file.parent_path());
    const std::uintmax_t room = fs::space(file.parent_path()).available;
    if (bytes > room)
        throw MachineError(
            fmt::format("{} would take {} MB, but the disk has {} MB free", file.string(), bytes >> 20, room >> 20));
}

void generate_case(const GenerateRequest& request, const SubmissionJudge& judge, const Generator& generator,
                   const Case& one) {
    const Assignment& assignment = judge.assignment();
    const fs::path file = request.out.empty() ? judge.course().dataset_file(assignment.name, one.name)
                                              : fs::path(request.out) / assignment.name / (one.name + ".h5");
    if (holds_own_data(file)) return fmt::print("{}: kept, since it holds data of your own\n", shown_path(file));
    const std::string label = assignment.name + "/" + one.name;
    ProgressLine line;
    if (request.full) require_room(file, assignment, one);
    const Dataset dataset =
        request.full ? generator.generate_full(
                           one, [&](const std::string& step, double share) { line.show(label + ": " + step, share); })
                     : generator.generate(one);
    if (request.full && one.scale != Scale::small) line.show(label + ": writing", 0);
    write_dataset(file, assignment, dataset);
    line.clear();
    fmt::print("{}: from {}\n", shown_path(file), dataset.provenance.at("expected_from"));
    std::fflush(stdout);
}

int generate(const GenerateRequest& request, const std::string& course_folder) {
    const Course course = Course::locate(course_folder);
    std::vector<std::string> case_names;
    bool found = false;
    for (const std::string& name : chosen_assignments(course, request.assignment)) {
        std::vector<Case> cases = course.assignment(name).cases;
        std::erase_if(cases, [](const Case& one) { return one.hidden; });
        for (const Case& one : cases) case_names.push_back(one.name);
        std::erase_if(cases,
                      [&](const Case& one) { return !request.only_case.empty() && one.name != request.only_case; });
        if (cases.empty()) continue;
        found = true;
        const SubmissionJudge judge(course, name, parse_device_choice(request.device));
        const Generator generator(judge);
        for (const Case& one : cases) generate_case(request, judge, generator, one);
    }
    if (!found)
        throw InputError(
            fmt::format("there is no public case '{}'; {}", request.only_case, suggest(request.only_case, case_names)));
    return exit_done;
}

}  // namespace

void add_generate_command(Options& program, Options& dataset) {
    const auto request = std::make_shared<GenerateRequest>();
    dataset.command("generate", "Write the public cases from the reference solution, checked against the oracle")
        .text("-a,--assignment", request->assignment, "NAME", "Only this assignment")
        .text("--case", request->only_case, "NAME", "Only this case")
        .flag("--full", request->full, "Write large cases whole too, which can take gigabytes each")
        .text("--out", request->out, "DIR", "Write under DIR instead of the course's datasets folder")
        .text("--device", request->device, "auto|gpu|cpu", "Where large cases run; with cpu they come from the oracle")
        .action([request, &program] { return generate(*request, program.course()); });
}

}  // namespace kgrade
