#include <fmt/core.h>

#include "classroom/pages/staff.hpp"
#include "cli/classroom/commands.hpp"
#include "cli/classroom/notices.hpp"
#include "report/words.hpp"
#include "system/error.hpp"
#include "system/page.hpp"

namespace kgrade {
namespace {

struct ShowRequest {
    std::string folder;
    std::string id;
    bool json = false;
    Encoding encoding;
};

int show(const ShowRequest& request, const std::string& course) {
    const Gradebook book(ResultFolder::open(request.folder), course, request.encoding);
    print_for_staff(book.notices());
    const Student& student = book.list().at(request.id);
    if (!request.json) {
        fmt::print("{}", student_dossier(book, student, stdout_takes_colour()));
        return exit_done;
    }
    const Grade grade = book.grade(student);
    std::string lines;
    for (const PartGrade& part : grade.parts) {
        if (part.record) lines += to_json_line(part.record->result) + "\n";
    }
    if (lines.empty()) throw InputError(fmt::format("{} has no result ({})", student.id, name_of(grade.status())));
    fmt::print("{}", lines);
    return exit_done;
}

}  // namespace

void add_show_command(Options& program) {
    const auto request = std::make_shared<ShowRequest>();
    program.command("show", "Print one student's grade, result, history and source")
        .text("DIR", request->folder, "", "The result folder", Options::Need::required)
        .text("ID", request->id, "", "Their id, login, address or name", Options::Need::required)
        .flag("--json", request->json, "Print each part's result alone, as `check --json` does")
        .encoding(request->encoding, "adjustments.csv")
        .action([request, &program] { return show(*request, program.course()); });
}

}  // namespace kgrade
