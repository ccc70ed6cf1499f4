#include "author/student_files.hpp"

#include "analysis/speed_record.hpp"
#include "compile/submission.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

namespace kgrade {

std::vector<std::string> files_to_check(const Course& course, std::vector<std::string> given,
                                        const std::string& assignment) {
    if (!given.empty()) return given;
    const fs::path here = fs::current_path();
    const bool handout = fs::exists(handout_file(course));
    // In a handout, -a names the file, whichever assignment's folder one stands in.
    if (fs::exists(built_name) && (!handout || assignment.empty())) return {built_name};
    if (!handout) throw InputError("name the file, as in: kgrade check kernel.cu -a NAME. Only a handout needs none");
    if (!assignment.empty()) static_cast<void>(course.assignment(assignment));
    for (const std::string& name : assignment.empty() ? course.assignment_names() : std::vector{assignment})
        given.push_back((course.assignment_folder(name) / built_name).lexically_proximate(here).string());
    return given;
}

}  // namespace kgrade
