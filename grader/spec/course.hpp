#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "spec/assignment.hpp"

namespace kgrade {

/// A folder with assignments/, reference/ and datasets/, and perhaps a course.toml.
struct Course {
    std::filesystem::path root;
    int architecture = 80;  ///< sm_80. The emulator takes its limits.
    std::string card;       ///< If set, speed is graded only on cards whose name contains it.

    static Course open(const std::filesystem::path& root);
    /// `given` if not empty, else the nearest course above the working directory, else the installed one.
    static Course locate(const std::filesystem::path& given);

    [[nodiscard]] std::vector<std::string> assignment_names() const;
    [[nodiscard]] Assignment assignment(const std::string& name) const;
    /// The one assignment that a file's own name or nearest folder names, or the course's only one.
    [[nodiscard]] std::optional<std::string> assignment_for(const std::filesystem::path& file) const;

    [[nodiscard]] std::filesystem::path spec_file(const std::string& name) const;
    [[nodiscard]] std::filesystem::path reference_file(const std::string& name) const;
    [[nodiscard]] std::filesystem::path oracle_file(const std::string& name) const;
    [[nodiscard]] std::filesystem::path dataset_file(const std::string& name, const std::string& case_name) const;
    /// The seed of hidden cases and secret values, from course.secret, which is made on first use.
    [[nodiscard]] std::string secret() const;
    /// What no submission, and no compiler working on one, may read.
    [[nodiscard]] std::vector<std::filesystem::path> secret_paths() const;
};

}  // namespace kgrade
