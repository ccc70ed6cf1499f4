#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "compile/toolchain.hpp"
#include "problem/oracle.hpp"
#include "system/units.hpp"

namespace kgrade {

/// What an oracle is allowed on the smallest case. Both grow with the case.
struct OracleLimits {
    double stalled_seconds = 10;  ///< Of processor time in which it gives no new element.
    std::uint64_t memory_bytes = 2 * gibibyte;
};

/// An assignment's oracle.cpp, compiled once into the cache. It runs in child processes, one for each thread that is
/// using it, which are kept between calls. Throws an InputError if it does not compile.
std::shared_ptr<const Oracle> compile_oracle(const Toolchain& toolchain, const Assignment& assignment,
                                             const std::filesystem::path& source, const OracleLimits& limits = {});

}  // namespace kgrade
