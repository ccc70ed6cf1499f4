// Names for threads and memory in the student's terms.
#pragma once

#include <string>

#include "emulator/machine/memory.hpp"
#include "emulator/program/program.hpp"

namespace kgrade::emulator {

/// `tile` for the mangled name of a kernel's `__shared__ float tile[16]`.
std::string source_name(const std::string& mangled);

/// "thread (3, 1)", with as many coordinates as the launch uses.
std::string thread_name(const Grid& grid, unsigned thread);
std::string block_name(const Grid& grid, Dim3 index);
/// "thread (3, 1) of block (0, 2)"
std::string thread_name(const Warp& warp, unsigned lane);

/// "a", "__shared__ tile", "a cudaMalloc buffer"
std::string region_name(const Region& region);
/// "a[37][5]" or "element 17 of __shared__ tile", for an access of `bytes` at an offset that may be out of bounds.
std::string element_name(const Region& region, std::int64_t offset, unsigned bytes);
/// The size of the elements that `element_name` counts.
unsigned element_bytes(const Region& region, unsigned access_bytes);
/// "line 9", with the file if it is not that of `from`.
std::string line_name(const SourceLine& line, const SourceLine& from);
/// "1 row", "37 rows"
std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace kgrade::emulator
