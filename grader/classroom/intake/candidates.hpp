// The files of an upload that could be a solution, and which of them could be each part's.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "classroom/intake/lab_clues.hpp"
#include "classroom/intake/upload.hpp"

namespace kgrade {

struct Candidate {
    const UploadedFile* file = nullptr;
    std::set<const UploadedFile*> includes;
    std::string text;                 ///< With what it includes, but for files that the course supplies.
    std::set<std::string> named_for;  ///< The assignments whose names it bears.
    std::set<std::string> answers;    ///< The parts whose functions it may define, with whatever parameters.
    bool is_stub = false;
    bool only_drives = false;  ///< A driver with no kernel, such as a test or the handout's native entry point.

    [[nodiscard]] bool is_work_on(const std::string& part) const { return !is_stub && answers.contains(part); }
};

/// They point into their upload.
using Candidates = std::vector<const Candidate*>;

/// The file must have content.
Candidate candidate_from(const UploadedFile& file, const StudentUpload& upload, const LabClues& lab);

struct Shortlist {
    Candidates files;
    bool is_of_unclear_part = false;  ///< Nothing shows that they are for this part, and not for another.
};

class UploadCandidates {
public:
    UploadCandidates(const StudentUpload& upload, const LabClues& lab);

    [[nodiscard]] bool empty() const { return all_.empty(); }
    /// The sources that are none, since the course supplies them.
    [[nodiscard]] const std::vector<const UploadedFile*>& staffs_copies() const { return staffs_copies_; }
    [[nodiscard]] const UploadedFile& first_file() const { return *all_.front().file; }

    /// Among several parts a file goes by its name, or else by a signature that only one part has.
    [[nodiscard]] Shortlist shortlist(const AssignmentClues& part) const;
    /// Only the compiler can tell whether an outer file is a test that needs more than is here, or an inner one needs
    /// the macros of the outer. These are the paths that staff are offered if `chosen` does not build.
    [[nodiscard]] std::vector<std::string> alternatives_to(const Candidate& chosen, const AssignmentClues& part) const;

private:
    [[nodiscard]] Candidates likeliest_of(Candidates candidates, const AssignmentClues& part) const;
    [[nodiscard]] Candidates without_copies(const Candidates& candidates) const;
    [[nodiscard]] Candidates named_after(const AssignmentClues& part) const;
    [[nodiscard]] bool is_spoken_for(const Candidate& one) const;
    [[nodiscard]] bool may_be_for(const Candidate& one, const AssignmentClues& part, bool has_own_file) const;

    const StudentUpload& upload_;
    const LabClues& lab_;
    std::vector<Candidate> all_;
    std::vector<const UploadedFile*> staffs_copies_;
    std::set<const UploadedFile*> included_;
};

}  // namespace kgrade
