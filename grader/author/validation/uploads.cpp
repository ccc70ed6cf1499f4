#include "author/validation/uploads.hpp"

#include <utility>

#include "classroom/words/words.hpp"
#include "system/files.hpp"

namespace kgrade {

TrialUploads::TrialUploads(const Course& course, Lab lab) : lab_(std::move(lab)), clues_(LabClues::of(course, lab_)) {}

SolutionChoice TrialUploads::hand_in(const std::map<std::string, Submission>& solutions) const {
    const TemporaryFolder folder;
    for (const auto& [part, solution] : solutions) {
        const StaffFiles& staff = clues_.assignment(part).staff;
        for (const auto& [path, text] : staff.editable()) write_file(folder.path() / path, text);
        for (const auto& [path, text] : solution.headers) {
            if (!staff.supplied().contains(path)) write_file(folder.path() / path, text);
        }
        write_file(folder.path() / (lab_.has_own_file() ? part_file_name(part) : solution.built_name()), solution.text);
    }
    const Download download(folder.path(), {});
    StudentUpload upload;
    for (const DownloadEntry& entry : download.entries()) upload.files.push_back({entry.path, &entry});
    return choose_solutions(upload, clues_, {});
}

std::string why_not_taken(const SolutionChoice& choice, const std::string& part) {
    const PartWork& work = choice.student.work_on(part);
    if (!work.open_question) return "as an upload, it is taken for missing";
    return "as an upload, it is left to staff: " + words_for(*work.open_question);
}

}  // namespace kgrade
