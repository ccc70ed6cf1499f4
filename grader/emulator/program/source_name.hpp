#pragma once

#include <cstddef>
#include <string>

namespace kgrade::emulator {

/// Findings cut a name from the PTX to this length.
constexpr std::size_t longest_name = 80;

/// `tile` for the mangled name of a kernel's `__shared__ float tile[16]`.
[[gnu::cold]] std::string source_name(const std::string& mangled);

}  // namespace kgrade::emulator
