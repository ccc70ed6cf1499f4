#pragma once

#include "classroom/folder/result_folder.hpp"
#include "classroom/intake/download.hpp"
#include "classroom/intake/roster.hpp"
#include "spec/course.hpp"

namespace kgrade {

struct IntakeRequest {
    fs::path source;
    std::string student;  ///< If set, all of `source` is this one student's upload.
    std::string only;     ///< If set, no other student's entry changes.
    std::string file;     ///< Staff's choice for `only`: one of their files, or any on this machine.
    Encoding encoding;
};

struct IntakeOutcome {
    ClassList list;
    std::vector<std::string> notices;  ///< For staff.
};

/// The class as it stands after this download, with each solution kept in the folder. Students whom another download
/// brought stay, and so do staff's choices among files that have not changed.
IntakeOutcome take_in(const IntakeRequest& request, const Download& download, const Roster& roster,
                      const Course& course, const ResultFolder& folder);

}  // namespace kgrade
