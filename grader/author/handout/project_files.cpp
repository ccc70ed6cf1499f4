#include <fmt/core.h>

#include "author/handout/native_source.hpp"
#include "author/handout/public_files.hpp"
#include "compile/entry_point.hpp"
#include "compile/libwb.hpp"
#include "spec/settings.hpp"
#include "system/files.hpp"
#include "system/installation.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// The link wraps `main` for every program, and a libwb program's is to run as it is.
constexpr const char* plain_main = R"(extern "C" int __wrap_main(int count, char** words, char** environment) {
    return kgrade_main(count, words, environment);
}
)";

std::string public_course_settings(const Course& course) {
    TomlTable settings;
    settings.set_integer("format", 1);
    if (course.states_architecture) settings.set_text("architecture", fmt::format("sm_{}", course.architecture));
    if (!course.card.empty()) settings.set_text("card", course.card);
    return settings.text();
}

/// The project that builds a student's kernel as an ordinary CUDA program, for NVIDIA's tools.
void write_native_project(const Course& course, const std::vector<std::string>& names, const Course& handout) {
    const fs::path& root = handout.root;
    for (const char* file : {"meson.build", "meson_options.txt", "native/meson.build", "native/main.cpp",
                             "native/assignment.hpp", "native/require_originals.sh"}) {
        write_file(root / file, read_file(student_template() / file));
    }
    for (const auto& header : fs::directory_iterator(student_template() / "libwb"))
        write_file(root / "native/libwb" / header.path().filename(), read_file(header.path()));
    // With these, the native program makes the same inputs as kgrade. The top meson.build installs them.
    for (const char* header : {"values/element.hpp", "values/recipe.hpp"})
        write_file(root / "native" / header, read_file(data_folder() / "grader" / header));

    const fs::path generated = root / "native/generated";
    write_file(generated / "assignments.txt", join(names, "\n") + "\n");
    for (const std::string& name : names) {
        const Assignment assignment = course.assignment(name);
        const StaffFiles staff = StaffFiles::load(course, assignment);
        const fs::path solution = file_to_edit(handout, name).lexically_relative(generated);
        write_file(generated / (name + ".cpp"), native_description(course, assignment));
        const EntryPoint entry(assignment);
        if (assignment.libwb)
            write_file(generated / (name + "_libwb.cu"), entry.source(solution, {.has_main = true}) + plain_main);
        if (!assignment.libwb || !is_libwb_program(staff.completed(staff.stub()), assignment)) {
            write_file(generated / (name + "_entry.cu"), entry.source(solution, staff.completed({})));
        }
        std::string supplied;
        for (const auto& [path, text] : staff.supplied()) supplied += path + "\n";
        if (!supplied.empty()) write_file(generated / (name + "_supplied.txt"), supplied);
    }
}

}  // namespace

void write_project_files(const Course& course, const std::vector<std::string>& names, const SpeedRecord& record,
                         const Course& handout) {
    const fs::path& root = handout.root;
    write_native_project(course, names, handout);
    write_editor_files(names, handout);
    write_file(root / ".gitignore", "/build/\n.cache/\n");
    write_file(root / "course.toml", public_course_settings(course));
    write_file(handout.handout_file(), record.text());
}

}  // namespace kgrade
