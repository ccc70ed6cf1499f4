#include <fmt/core.h>

#include "author/generate.hpp"
#include "cli/authoring/commands.hpp"

namespace kgrade {
namespace {

struct GenerateRequest {
    std::string assignment;
    std::string device = "auto";
};

int generate(const GenerateRequest& request, const std::string& course_folder) {
    const Course course = Course::locate(course_folder);
    for (const std::string& name :
         request.assignment.empty() ? course.assignment_names() : std::vector{request.assignment}) {
        const Examiner examiner(course, name, parse_device_choice(request.device));
        const Generator generator(examiner);
        for (const Case& one : examiner.assignment().cases) {
            if (one.hidden) continue;
            const Dataset dataset = generator.generate(one);
            const fs::path file = course.dataset_file(name, one.name);
            write_dataset(file, examiner.assignment(), dataset);
            fmt::print("{}: from {}\n", file.lexically_relative(course.root).string(),
                       dataset.provenance.at("expected_from"));
        }
    }
    return exit_done;
}

}  // namespace

void add_dataset_command(Options& program) {
    Options dataset = program.command("dataset", "Make and inspect datasets");
    const auto request = std::make_shared<GenerateRequest>();
    dataset.command("generate", "Write the public cases from the reference solution, checked against the oracle")
        .text("-a,--assignment", request->assignment, "NAME", "Only this assignment")
        .text("--device", request->device, "auto|gpu|cpu", "Where large cases run; with cpu they come from the oracle")
        .action([request, &program] { return generate(*request, program.course()); });
}

}  // namespace kgrade
