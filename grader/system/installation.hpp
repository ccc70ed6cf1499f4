// Where kgrade's own files are. Everything is found from the running program, so a build folder or an installed tree
// can be moved.
#pragma once

#include <filesystem>

namespace kgrade {

/// Holds kgrade-worker and its GPU code.
std::filesystem::path helper_folder();

/// Holds student_template/, the runtime's sources and the shipped course, laid out as in the checkout.
std::filesystem::path data_folder();

/// Configured build folders, oracles and references. Safe to delete.
std::filesystem::path cache_folder();

}  // namespace kgrade
