#include "cli/solution_files.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "classroom/intake/lab_clues.hpp"
#include "spec/lab.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// A lab's part whose file is gone is left out, so that it shows as missing, unless that leaves nothing.
std::vector<std::string> files_in_handout(const Course& handout, const std::vector<std::string>& assignments) {
    std::vector<std::string> all;
    std::vector<std::string> files;
    for (const std::string& name : assignments) {
        const fs::path file = file_to_edit(handout, name);
        all.push_back(file.lexically_proximate(fs::current_path()).string());
        if (file.filename() == stub_name || fs::exists(file)) files.push_back(all.back());
    }
    return files.empty() ? all : files;
}

std::vector<std::string> part_files_here(const Lab& lab) {
    std::vector<std::string> files;
    for (const LabPart& part : lab.parts) files.push_back(part_file_name(part.name));
    const std::string all = join(files, ", ");
    std::erase_if(files, [](const std::string& file) { return !fs::exists(file); });
    if (files.empty()) throw InputError(fmt::format("this folder has none of {}'s files: {}", lab.name, all));
    return files;
}

bool names_a_lab(const Course& course, const std::string& name) {
    return !name.empty() && fs::exists(lab_file(course, name));
}

}  // namespace

std::vector<std::string> solution_files(const Course& course, const std::vector<std::string>& given,
                                        const std::string& assignment) {
    if (!given.empty()) return given;
    const bool in_handout = fs::exists(course.handout_file());
    // In a handout, -a names the files, whichever assignment's folder one stands in.
    if (in_handout && !assignment.empty()) return files_in_handout(course, assignments_in(course, {assignment}));
    if (names_a_lab(course, assignment)) return part_files_here(Lab::open(course, assignment));
    if (!in_handout) {
        if (fs::exists(stub_name)) return {stub_name};
        throw InputError("name the file, as in: kgrade check kernel.cu -a NAME. Only a handout needs none");
    }
    const std::string here = fs::current_path().filename().string();
    if (has_lab(course, here) && course.assignment_folder(here) == fs::current_path())
        return files_in_handout(course, assignments_in(course, {here}));
    if (fs::exists(stub_name)) return {stub_name};
    // The parts of a lab come in its order.
    std::vector<std::string> names = lab_names(course);
    for (const std::string& name : course.assignment_names()) names.push_back(name);
    return files_in_handout(course, assignments_in(course, names));
}

std::string assignment_of_solution(const Course& course, const std::string& named, const std::string& file) {
    if (!names_a_lab(course, named)) return course.choose_assignment(named, {file});
    const Lab lab = Lab::open(course, named);
    const std::vector<std::string> parts = lab.part_names();
    if (parts.size() == 1) return parts.front();
    const std::set<std::string> borne =
        LabClues::of(course, lab).named_by(fs::absolute(file).lexically_normal().string());
    if (borne.size() == 1 && std::ranges::count(parts, *borne.begin()) > 0) return *borne.begin();
    throw InputError(fmt::format("{} is not named after one part of {}; rename it, or give -a with one of {}", file,
                                 named, join(parts, ", ")));
}

}  // namespace kgrade
