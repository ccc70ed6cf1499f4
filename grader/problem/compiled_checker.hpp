#pragma once

#include <filesystem>
#include <memory>

#include "compile/toolchain.hpp"
#include "problem/checker.hpp"
#include "problem/staff_program.hpp"

namespace kgrade {

/// An assignment's checker.cpp. Throws an InputError if it does not compile.
std::shared_ptr<const Checker> compile_checker(const Toolchain& toolchain, const Assignment& assignment,
                                               const std::filesystem::path& source, const StaffLimits& limits = {});

}  // namespace kgrade
