// What a course says about the files that its students hand in. Source text is read only to choose files, never to
// judge them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "compile/staff_files.hpp"
#include "spec/lab.hpp"

namespace kgrade {

struct AssignmentClues {
    std::string name;
    StaffFiles staff;
    /// Of each function that students write, by its name: its parameters' types, without `const` and the like.
    std::multimap<std::string, std::string> signatures;

    /// Whether the text defines one of those functions, with those types.
    [[nodiscard]] bool is_fitted_by(std::string_view text) const;
    [[nodiscard]] bool shares_signature_with(const AssignmentClues& other) const;
};

struct LabClues {
    std::string name;
    std::vector<AssignmentClues> parts;
    std::vector<AssignmentClues> others;   ///< The rest of the course. One that has a mistake is known only by name.
    std::set<std::string> stub_codes;      ///< Each stub of the course, as `bare_code`.
    std::set<std::string> header_codes;    ///< The same for the files that go with them.
    std::set<std::string> baseline_codes;  ///< The same for the library calls that a handout has for `sweep`.

    static LabClues of(const Course& course, const Lab& lab);

    [[nodiscard]] bool has_several_parts() const { return parts.size() > 1; }
    [[nodiscard]] std::vector<std::string> part_names() const;
    [[nodiscard]] std::vector<std::string> assignment_names() const;
    /// Throws std::out_of_range if the course has no such assignment.
    [[nodiscard]] const AssignmentClues& assignment(const std::string& wanted) const;
    /// The assignments that a file is named after.
    [[nodiscard]] std::set<std::string> named_by(std::string_view path) const;

    /// Whether the text defines what students write for any part.
    [[nodiscard]] bool is_answered_by(std::string_view text) const;
    /// Whether any part supplies a file with that text.
    [[nodiscard]] bool is_supplied_text(std::string_view text) const;
    /// Whether it is a file that the course supplies: unchanged, or under its name and with no solution in it.
    [[nodiscard]] bool is_staffs_copy(std::string_view path, std::string_view text) const;
    /// For a file not called .cu: whether it has both a solution and CUDA in it.
    [[nodiscard]] bool is_renamed_solution(std::string_view text) const;
    /// Whether it has no solution, and has a `main` or includes another source.
    [[nodiscard]] bool is_driver(std::string_view text) const;
};

/// Without comments, white space and what `#if 0` leaves out.
std::string bare_code(std::string_view text);

}  // namespace kgrade
