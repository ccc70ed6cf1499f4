#pragma once

#include <filesystem>
#include <memory>

#include "compile/toolchain.hpp"
#include "problem/oracle.hpp"
#include "problem/staff_program.hpp"

namespace kgrade {

/// An assignment's oracle.cpp. Throws an InputError if it does not compile.
std::shared_ptr<const Oracle> compile_oracle(const Toolchain& toolchain, const Assignment& assignment,
                                             const std::filesystem::path& source, const StaffLimits& limits = {});

}  // namespace kgrade
