// Which of one student's files is the solution to each part of a lab, or else what staff must decide.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "classroom/intake/lab_clues.hpp"
#include "classroom/intake/upload.hpp"
#include "compile/submission.hpp"

namespace kgrade {

struct SolutionChoice {
    Student student;  ///< With their work on each part, and what became of each file.
    /// By part. There is none for a part that is missing, or that staff must decide.
    std::map<std::string, Submission> submissions;
};

/// `encoding` bears on the text of the submissions, and never on the choice.
SolutionChoice choose_solutions(const StudentUpload& sent, const LabClues& lab, const Encoding& encoding);

struct PartChoice {
    PartWork work;
    Submission submission;
};

/// As staff decide: `named` is the path of one of the files, or the end of it. Empty unless exactly one source fits.
std::optional<PartChoice> choose_named_solution(const StudentUpload& sent, const LabClues& lab, const std::string& part,
                                                const std::string& named, const Encoding& encoding);

}  // namespace kgrade
