#include "author/validation/handed_out.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "author/validation/uploads.hpp"
#include "classroom/intake/file_names.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// An upload need not hold the supplied files, so nothing is found by way of those.
StaffFiles::Files found_in_an_upload(const fs::path& stub, const StaffFiles& staff) {
    const SourceTree::Locator beside = SourceTree::beside(stub);
    const auto locate = [&](const fs::path& path) {
        return staff.supplied().contains(path.string()) ? std::nullopt : beside(path);
    };
    return SourceTree(stub, stub_name, locate).submission().headers;
}

void add_remarks_on_editable(std::vector<Remark>& remarks, const fs::path& stub, const Assignment& assignment,
                             const StaffFiles& staff) {
    if (staff.editable().empty()) return;
    const StaffFiles::Files found = found_in_an_upload(stub, staff);
    for (const auto& [path, text] : staff.editable()) {
        if (std::ranges::count(assignment.editable, path) == 0) {
            remarks.push_back(Remark::warning(
                "editable",
                fmt::format("{} is taken to be the students' own, as it has a blank to fill in or the reference "
                            "has another version. List it in the spec's `editable`, or else in `supplied`.",
                            path)));
        }
        if (found.contains(path)) continue;
        remarks.push_back(Remark::error(
            "editable", fmt::format("{} does not itself include {}, so students' work in it would not be graded. "
                                    "Include it there.",
                                    stub_name, path)));
    }
}

std::set<std::string> sources_left_behind(const fs::path& folder, const StaffFiles& staff) {
    std::set<std::string> paths;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        if (lies_within(entry.path(), folder / "examples") || entry.path().filename().string().starts_with('.'))
            continue;
        const std::string path = entry.path().lexically_relative(folder).string();
        if (path != stub_name && !staff.has(path) && (is_cuda_name(path) || is_header_name(path))) paths.insert(path);
    }
    return paths;
}

std::vector<Remark> clashes_of_names(const Course& course, const Lab& lab) {
    std::vector<Remark> remarks;
    std::map<std::string, std::string> part_by_file;
    for (const std::string& part : lab.part_names()) part_by_file[part_file_name(part)] = part;
    for (const std::string& part : lab.part_names()) {
        const StaffFiles staff = StaffFiles::load(course, course.assignment(part));
        if (staff.has(part_file_name(part)))
            remarks.push_back(Remark::error(part, why_name_is_taken(part_file_name(part))));
        for (const auto& [path, text] : staff.editable()) {
            const std::string& owner = part_by_file.try_emplace(path, part).first->second;
            if (owner == part) continue;
            remarks.push_back(Remark::error(
                part, fmt::format("students edit a {} for {} too, and one upload cannot hold both. Rename one of them.",
                                  path, owner)));
        }
    }
    return remarks;
}

}  // namespace

std::vector<Remark> review_staff_files(const Course& course, const Assignment& assignment, const StaffFiles& staff) {
    const fs::path folder = course.assignment_folder(assignment.name);
    std::vector<Remark> remarks;
    if (!staff.supplied().empty()) {
        remarks.push_back(
            Remark::ok("supplied", join(paths_of(staff.supplied()), ", ") + "; students' copies do not count"));
    }
    add_remarks_on_editable(remarks, folder / stub_name, assignment, staff);
    if (!assignment.launcher.empty() && !staff.supplies_function()) {
        remarks.push_back(Remark::error("launcher", fmt::format("{} does not define {}, the spec's `function`",
                                                                assignment.launcher, assignment.function)));
    } else if (!assignment.launcher.empty() && staff.wanted().empty()) {
        remarks.push_back(Remark::warning("launcher", assignment.launcher +
                                                          " declares no kernel for students to write, so grade "
                                                          "cannot tell a solution from an upload's other sources"));
    }
    for (const std::string& path : sources_left_behind(folder, staff)) {
        remarks.push_back(Remark::warning(
            "supplied", fmt::format("students do not get {}, since the stub does not include it. To give it to them, "
                                    "name it in the spec as `supplied`, or as the `launcher`.",
                                    path)));
    }
    return remarks;
}

std::vector<Remark> review_lab(const Course& course, const Lab& lab) {
    std::vector<Remark> remarks = clashes_of_names(course, lab);
    if (!remarks.empty()) return remarks;

    std::map<std::string, Submission> references;
    for (const std::string& part : lab.part_names()) {
        const fs::path file = course.reference_file(part);
        if (!fs::exists(file)) return {Remark::error(part, file.string() + " is missing")};
        references[part] = Submission::load(file);
    }
    const SolutionChoice together = TrialUploads(course, lab).hand_in(references);
    for (const std::string& part : lab.part_names()) {
        if (!together.submissions.contains(part)) {
            remarks.push_back(Remark::error(part_file_name(part), why_not_taken(together, part)));
        } else if (const std::string& taken = together.submissions.at(part).name; taken != part_file_name(part)) {
            remarks.push_back(Remark::error(part_file_name(part), fmt::format("{} is graded in its place", taken)));
        }
    }
    if (!remarks.empty()) return remarks;
    return {Remark::ok("upload", fmt::format("each of the {} gets its own file", counted(lab.parts.size(), "part")))};
}

}  // namespace kgrade
