// The solutions that `check` was pointed at, read once or again after each save.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compile/submission.hpp"
#include "spec/course.hpp"

namespace kgrade {

struct FileChoice {
    std::vector<std::string> files;
    std::string assignment;
    Encoding encoding;
};

struct FileToCheck {
    std::string path;
    std::string assignment;
    Submission submission;
    std::filesystem::file_time_type saved;  ///< Left at zero for a notebook's cell.
};

/// Throws an InputError.
std::vector<FileToCheck> load_files_to_check(const Course& course, const FileChoice& choice);

/// Waits until some differ from `known`, brings that up to date, and returns them. While the files cannot be read it
/// says why, once, and waits on.
std::vector<FileToCheck> wait_for_saves(const Course& course, const FileChoice& choice,
                                        std::vector<FileToCheck>& known);

}  // namespace kgrade
