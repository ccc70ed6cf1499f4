#include "author/handout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/author/commands.hpp"
#include "system/page.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

struct HandoutRequest {
    std::vector<std::string> names;
    std::string out;
    std::string device = "auto";
};

int hand_out(const HandoutRequest& request, const std::string& course_folder) {
    std::vector<std::string> names;
    for (const std::string& name : request.names) {
        if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
    }
    write_handout(Course::locate(course_folder), names, parse_device_choice(request.device), request.out,
                  [](const std::string& note) { fmt::print(stderr, "{}", Page(false).paragraph(note, 0).text()); });
    fmt::print("{} is the students' copy of {}. To see what they will see, run kgrade check in it.\n", request.out,
               join(names, ", "));
    return exit_done;
}

}  // namespace

void add_handout_command(Options& program) {
    const auto request = std::make_shared<HandoutRequest>();
    program.command("handout", "Write the students' copy, with no solution, hidden case or secret")
        .list("NAME", request->names, "", "The assignments", Options::Need::required)
        .text("--out", request->out, "DIR", "A new or empty folder", Options::Need::required)
        .text("--device", request->device, "auto|gpu|cpu", "With a GPU, the reference's time on it is recorded")
        .action([request, &program] { return hand_out(*request, program.course()); });
}

}  // namespace kgrade
