// Which of one student's files is the solution. Source text is read only to choose files, never to judge them.
#pragma once

#include <optional>

#include "classroom/intake/upload.hpp"
#include "compile/submission.hpp"

namespace kgrade {

struct Stubs {
    std::string own;                             ///< The assignment's, as `bare_code` gives it.
    std::vector<std::string> others;             ///< Those of the course's other assignments.
    std::vector<std::string> other_assignments;  ///< Their names.
};

/// Without comments and white space.
std::string bare_code(std::string_view source);

/// For a file not called .cu: whether it has both `solve` and CUDA in it.
bool is_renamed_solution(const DownloadEntry& entry);

/// Fills in what the student handed in and what became of each file. Returns the source, unless there is none or staff
/// must decide. `named` is staff's decision: the path of one of the files, or the end of it.
std::optional<Submission> choose_solution(StudentUpload& upload, const Stubs& stubs, const std::string& named = {});

/// The one file that `named` means; null if there is none.
const UploadedFile* file_named(const StudentUpload& upload, const std::string& named);

}  // namespace kgrade
