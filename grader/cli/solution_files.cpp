#include "cli/solution_files.hpp"

#include "compile/submission.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

namespace kgrade {
namespace {

std::string file_in_handout(const Course& course, const std::string& assignment) {
    return (course.assignment_folder(assignment) / stub_name).lexically_proximate(fs::current_path()).string();
}

}  // namespace

std::vector<std::string> solution_files(const Course& course, const std::vector<std::string>& given,
                                        const std::string& assignment) {
    if (!given.empty()) return given;
    const bool in_handout = fs::exists(course.handout_file());
    // In a handout, -a names the file, whichever assignment's folder one stands in.
    if (in_handout && !assignment.empty()) return {file_in_handout(course, course.assignment(assignment).name)};
    if (fs::exists(stub_name)) return {stub_name};
    if (!in_handout) {
        throw InputError("name the file, as in: kgrade check kernel.cu -a NAME. Only a handout needs none");
    }
    std::vector<std::string> files;
    for (const std::string& name : course.assignment_names()) files.push_back(file_in_handout(course, name));
    return files;
}

}  // namespace kgrade
