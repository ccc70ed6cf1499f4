// Where kgrade's own files are. Everything is found from the running program, so a build folder or an installed tree
// can be moved.
#pragma once

#include <filesystem>
#include <optional>

namespace kgrade {

/// Holds kgrade-worker.
std::filesystem::path helper_folder();

/// Holds student_template/, the runtime's sources and the shipped course, laid out as in the checkout.
std::filesystem::path data_folder();

/// The project that builds submissions, and the texts of a handout.
std::filesystem::path student_template();

/// Configured build folders, oracles and references. Safe to delete.
std::filesystem::path cache_folder();

/// The folder of Python packages that pip has put this kgrade in, if it has.
std::optional<std::filesystem::path> python_packages_folder();

/// TZDIR, the zones that came with the bundled libraries, or else the system's.
std::filesystem::path time_zone_folder();

/// `TOOL [--students] DIR` writes a wheel of this kgrade into DIR, and prints its path. A checkout's takes minutes the
/// first time. `meson install` installs none.
std::optional<std::filesystem::path> wheel_tool();

}  // namespace kgrade
