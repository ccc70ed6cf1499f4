#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "spec/course.hpp"

namespace kgrade {

struct SolutionFile {
    std::string path;  ///< For messages, and to tell its assignment by. One from a notebook lies under the notebook's.
    std::filesystem::path stored;
};

/// `paths`, with each notebook replaced by its solutions, which are written under `scratch` as its cells would write
/// them. If `assignment` names one or a lab, a notebook's solutions to others are left out.
std::vector<SolutionFile> with_notebooks_opened(const Course& course, const std::vector<std::string>& paths,
                                                const std::string& assignment, const std::filesystem::path& scratch);

}  // namespace kgrade
