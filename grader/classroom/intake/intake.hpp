#pragma once

#include "classroom/folder/result_folder.hpp"
#include "classroom/intake/download.hpp"
#include "classroom/intake/roster.hpp"
#include "spec/lab.hpp"

namespace kgrade {

struct IntakeRequest {
    fs::path source;
    std::string student;               ///< If set, all of `source` is this one student's upload.
    std::string only;                  ///< If set, no other student's entry changes.
    std::string file;                  ///< Staff's choice for `only`: one of their files, or any on this machine.
    std::string part;                  ///< The part that the choice is for, if the lab has several.
    bool is_missing = false;           ///< Staff's choice is that none of their files is for it.
    std::vector<std::string> matches;  ///< "UPLOAD=ID": staff's word on whose an upload is.
    std::vector<std::string> dropped;  ///< The ids of those whose uploads staff take out of the class.
    bool replaces_roster = false;      ///< Those whom only an earlier roster listed leave the class.
    Encoding encoding;
};

struct IntakeOutcome {
    ClassList list;
    std::vector<std::string> notices;  ///< For staff.
};

/// The part that `--part` names, or that the name of staff's file does; empty if the request is for every part. Throws
/// an InputError if it is none of the lab's, or if staff's choice needs one and nothing says which.
std::string part_meant(const IntakeRequest& request, const Lab& lab);

/// The class as it stands after this download, with each solution kept in the folder. Nobody leaves it but on staff's
/// word, each student's latest upload counts, and staff's choices among files that have not changed stay.
IntakeOutcome take_in(const IntakeRequest& request, const Download& download, const Roster& roster,
                      const Course& course, const ResultFolder& folder);

}  // namespace kgrade
