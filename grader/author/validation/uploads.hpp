// Staff's own solutions, handed in as a student would hand them in, and taken by the intake that `grade` uses.
#pragma once

#include <map>
#include <string>

#include "classroom/intake/solution.hpp"
#include "spec/lab.hpp"

namespace kgrade {

class TrialUploads {
public:
    TrialUploads(const Course& course, Lab lab);

    /// One upload with a solution for each of those parts. It holds what the handout's README asks for, under the
    /// handout's names: each main file, what it includes of its own, and the editable files.
    [[nodiscard]] SolutionChoice hand_in(const std::map<std::string, Submission>& solutions) const;

private:
    Lab lab_;
    LabClues clues_;
};

/// Why intake gave no submission for the part.
std::string why_not_taken(const SolutionChoice& choice, const std::string& part);

}  // namespace kgrade
