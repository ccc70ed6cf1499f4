// Finding the programs of a toolchain, and asking them about themselves.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sandbox/child.hpp"

namespace kgrade {

/// A compiler cache's stand-in does not count: it would carry one submission's output to the next.
bool is_program(const std::filesystem::path& path);

/// Where `run` puts what it fetches.
std::filesystem::path fetched_programs_folder();

/// What the wheel's extra has installed beside kgrade; or else on PATH, or what `run` has fetched.
std::optional<std::filesystem::path> find_program(const std::string& name);
std::filesystem::path require_program(const std::string& name, const std::string& package);

/// Runs it unconfined, in the C locale.
Finished ask_program(const std::filesystem::path& program, std::vector<std::string> arguments);

/// The shared libraries that they load, by the names that the loader opens.
std::vector<std::filesystem::path> libraries_loaded_by(const std::vector<std::filesystem::path>& programs);

}  // namespace kgrade
