// The files of a program that belongs to no assignment. They are found as nvcc would find them, and built from copies.
#pragma once

#include <string>
#include <vector>

#include "compile/submission.hpp"
#include "system/files.hpp"

namespace kgrade {

struct ProgramSources {
    std::vector<std::string> files;            ///< Headers may be among them.
    std::vector<std::string> include_folders;  ///< As after -I.
    std::vector<std::string> definitions;      ///< As after -D.
    Encoding encoding;
};

struct ProgramFiles {
    Submission submission;
    fs::path root;  ///< What the submission's paths start from.

    /// The compiler reads `system_folders` in place. Throws an InputError.
    static ProgramFiles gather(const ProgramSources& sources, const std::vector<fs::path>& system_folders);

    /// A path of the submission's, as someone in the working folder would type it.
    [[nodiscard]] std::string as_typed(const std::string& path) const;
};

}  // namespace kgrade
