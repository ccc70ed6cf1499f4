#pragma once

#include <filesystem>
#include <string>

#include "compile/toolchain.hpp"
#include "spec/assignment.hpp"

namespace kgrade {

/// The program that serves the oracle whose source is `text`, from the cache if it is there. Throws an InputError that
/// names `file` if it does not compile.
std::filesystem::path build_oracle_program(const Toolchain& toolchain, const Assignment& assignment,
                                           const std::string& text, const std::string& file);

}  // namespace kgrade
