#pragma once

#include "compile/toolchain.hpp"

namespace kgrade {

/// The cached folder in which Meson has configured student_template and built the runtime: src/ and build/. Its name
/// is a digest of everything that went into it.
std::filesystem::path configured_template(const Toolchain& toolchain, int architecture);

}  // namespace kgrade
