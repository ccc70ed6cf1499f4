// Which files make up a submission: the main one, and whatever it includes in quotes from in or under its own folder.
// A file that no live #include names is not taken. This only chooses what to copy; what the compiler can read is the
// sandbox's business.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compile/submission.hpp"

namespace kgrade {

class SourceTree {
public:
    /// Where an included file is stored, given its path from the main file's folder. Empty if there is none.
    using Locator = std::function<std::optional<std::filesystem::path>(const std::filesystem::path& included)>;

    /// `name` is what the student calls the main file. `also` are taken as if it included them. Throws an InputError
    /// if a file cannot be read.
    SourceTree(const std::filesystem::path& main_file, const std::string& name, const Locator& locate,
               const Encoding& encoding = {}, const std::vector<std::string>& also = {});

    /// For files that lie as their author arranged them. As on Windows, the case of a name need not match. A link that
    /// leads out of the folder is not followed, and nothing is taken from a course's solutions, answers or secret.
    static Locator beside(const std::filesystem::path& main_file);

    [[nodiscard]] const Submission& submission() const { return submission_; }
    /// The files that are included, as the locator gave them.
    [[nodiscard]] const std::set<std::filesystem::path>& included_files() const { return included_files_; }

private:
    /// False if they take the submission past `source_limit`.
    [[nodiscard]] bool add_included_files(const std::filesystem::path& main_file, const Locator& locate,
                                          const Encoding& encoding, const std::vector<std::string>& also);

    Submission submission_;
    std::set<std::filesystem::path> included_files_;
};

}  // namespace kgrade
