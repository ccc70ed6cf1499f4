#pragma once

#include "author/remark.hpp"
#include "cli/options.hpp"
#include "judge/submission_judge.hpp"

namespace kgrade {

void add_new_command(Options& program);
void add_validate_command(Options& program);
void add_handout_command(Options& program);
void add_generate_command(Options& program, Options& dataset);
void add_inspect_commands(Options& program, Options& dataset);
void add_exchange_commands(Options& program, Options& dataset);

/// The one that is named, or else all of the course's.
std::vector<std::string> chosen_assignments(const Course& course, const std::string& name);

/// The one that is named, or that the dataset names, or that its path does.
std::string assignment_of_dataset(const Course& course, const std::string& name, const fs::path& file);

/// From the working directory, if it lies under it.
std::string shown_path(const fs::path& path);

/// Prints remarks as they come, and counts them.
class Tally {
public:
    void print(const Remark& remark);
    /// "1 error, 2 warnings".
    [[nodiscard]] std::string text() const;
    [[nodiscard]] bool sound() const { return errors_ == 0; }

private:
    int errors_ = 0;
    int warnings_ = 0;
};

}  // namespace kgrade
