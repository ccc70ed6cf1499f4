#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "author/handout/public_files.hpp"
#include "author/text_files/writing.hpp"
#include "compile/libwb.hpp"
#include "system/files.hpp"
#include "system/installation.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

std::string how_to_get_kgrade(const Course& course, const std::string& wheel) {
    const fs::path texts = student_template();
    if (!wheel.empty()) {
        return replace_all(read_file(texts / "from_wheel.md.in"), "@WHEEL@", shell_quoted("./" + wheel + "[cuda]"));
    }
    std::string fetch = "# Unpack your course's copy of kgrade as ~/kgrade. Then:";
    if (!course.source.empty()) fetch = "git clone " + shell_quoted(course.source) + " ~/kgrade";
    return replace_all(read_file(texts / "from_source.md.in"), "@FETCH@", fetch);
}

std::string in_handout(const fs::path& file, const Course& handout) {
    return fmt::format("`{}`", file.lexically_relative(handout.root).string());
}

/// What one assignment asks of its students.
struct Task {
    std::string title;
    std::vector<std::string> own_files;
    std::vector<std::string> supplied_files;

    Task(const Course& course, const std::string& name, const Course& handout) {
        const Assignment assignment = course.assignment(name);
        const StaffFiles staff = StaffFiles::load(course, assignment);
        title = assignment.title;
        own_files.push_back(in_handout(file_to_edit(handout, name), handout));
        for (const auto& [path, text] : staff.editable()) {
            own_files.push_back(in_handout(handout.assignment_folder(name) / path, handout));
        }
        for (const auto& [path, text] : staff.supplied()) supplied_files.push_back("`" + path + "`");
    }
};

std::string task_line(const Course& course, const std::string& name, const Course& handout) {
    const Task task(course, name, handout);
    std::string line = fmt::format("{}: read [the statement](assignments/{}/README.md), and fill in {}.", task.title,
                                   name, join(task.own_files, ", "));
    if (task.supplied_files.empty()) return line;
    return line + fmt::format(" Changes to {} do not count.", join(task.supplied_files, ", "));
}

std::string list_of_tasks(const Course& course, const std::vector<Lab>& labs, const Course& handout) {
    std::vector<std::string> lines;
    for (const Lab& lab : labs) {
        if (!lab.has_own_file()) {
            lines.push_back("- " + task_line(course, lab.name, handout));
            continue;
        }
        std::string title = lab.title;
        if (fs::exists(handout.assignment_folder(lab.name) / "README.md")) {
            title = fmt::format("[{}](assignments/{}/README.md)", title, lab.name);
        }
        lines.push_back(fmt::format("- {}, in {}:", title, counted(lab.parts.size(), "part")));
        for (const std::string& part : lab.part_names()) {
            lines.push_back(fmt::format("  - {} It is worth {:.4g} of {:g} points.", task_line(course, part, handout),
                                        lab.worth(course.assignment(part)), lab.points.value_or(0)));
        }
    }
    return join(lines, "\n");
}

std::string what_to_upload(const Course& course, const std::vector<Lab>& labs, const Course& handout) {
    std::vector<std::string> uploads;
    for (const Lab& lab : labs) {
        std::vector<std::string> files;
        for (const std::string& part : lab.part_names())
            files.push_back(join(Task(course, part, handout).own_files, ", "));
        uploads.push_back(join(files, ", ") + (lab.has_own_file() ? " together, under these names" : ""));
    }
    return join(uploads, "; ");
}

}  // namespace

std::string handout_readme(const Course& course, const std::vector<Lab>& labs, const Course& handout,
                           const std::string& wheel) {
    // The example commands use the first public case of the first assignment.
    const Assignment first = course.assignment(labs.front().parts.front().name);
    const Case& example = *std::ranges::find(first.cases, false, &Case::hidden);
    const bool is_the_only_one = labs.size() == 1 && labs.front().parts.size() == 1;
    const StaffFiles staff = StaffFiles::load(course, first);
    const bool takes_files = first.libwb && is_libwb_program(staff.completed(staff.stub()), first);
    const std::string export_line =
        fmt::format("kgrade dataset export datasets/{}/{}.h5 --to program --out data\n", first.name, example.name);
    const std::map<std::string, std::string> blanks{
        {"@GET@", std::string(trim(how_to_get_kgrade(course, wheel)))},
        {"@ASSIGNMENTS@", list_of_tasks(course, labs, handout)},
        {"@UPLOADS@", what_to_upload(course, labs, handout)},
        {"@NAME@", first.name},
        {"@WHICH@", is_the_only_one ? "" : " -a " + first.name},
        {"@EXPORT@", takes_files ? export_line : ""},
        {"@CASE@", takes_files ? words_for_program(first, example, "data") : example.name},
        {"@OTHERS@", takes_files ? "" : "a case, or a shape; "},
        {"@SHAPE@", replace_all(first.describe(example.sizes), " ", ",")},
    };
    std::string text = read_file(student_template() / "README.md.in");
    for (const auto& [blank, filling] : blanks) text = replace_all(text, blank, filling);
    return text;
}

}  // namespace kgrade
