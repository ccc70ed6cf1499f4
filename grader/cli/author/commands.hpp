// The instructor's commands, a file for each, and what they share.
#pragma once

#include <string>
#include <vector>

#include "cli/options.hpp"
#include "spec/course.hpp"
#include "system/files.hpp"

namespace kgrade {

void add_new_command(Options& program);
void add_validate_command(Options& program);
void add_handout_command(Options& program);

void add_dataset_generate_command(Options& program, Options& dataset);
void add_dataset_verify_command(Options& program, Options& dataset);
void add_dataset_show_command(Options& program, Options& dataset);
void add_dataset_import_command(Options& program, Options& dataset);
void add_dataset_export_command(Options& program, Options& dataset);

/// The one that is named, the parts of a lab that is, or else all of the course's.
std::vector<std::string> chosen_assignments(const Course& course, const std::string& name);

/// The one that is named, or that the dataset names, or that its path does.
std::string assignment_of_dataset(const Course& course, const std::string& name, const fs::path& file);

/// From the working directory, if it lies under it.
std::string shown_path(const fs::path& path);

}  // namespace kgrade
