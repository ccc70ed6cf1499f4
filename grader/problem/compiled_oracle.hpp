#pragma once

#include <filesystem>
#include <memory>

#include "compile/toolchain.hpp"
#include "problem/oracle.hpp"

namespace kgrade {

/// An assignment's oracle.cpp, compiled once into the cache. Throws an InputError if it does not compile.
std::shared_ptr<const Oracle> compile_oracle(const Toolchain& toolchain, const Assignment& assignment,
                                             const std::filesystem::path& source);

}  // namespace kgrade
