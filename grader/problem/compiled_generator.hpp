#pragma once

#include <filesystem>
#include <memory>

#include "compile/toolchain.hpp"
#include "problem/input_source.hpp"
#include "problem/staff_program.hpp"

namespace kgrade {

/// An assignment's generator.cpp, which starts from the spec's recipes. An input that it leaves alone stays a recipe.
/// Throws an InputError if it does not compile, or draws values that differ from machine to machine.
std::shared_ptr<const InputSource> compile_generator(const Toolchain& toolchain, const Assignment& assignment,
                                                     const std::filesystem::path& source,
                                                     const StaffLimits& limits = {});

/// Throws an InputError at the line in `spec_file` of a pattern that `generator`, which need not exist, never names.
void require_known_patterns(const Assignment& assignment, const std::filesystem::path& spec_file,
                            const std::filesystem::path& generator);

}  // namespace kgrade
