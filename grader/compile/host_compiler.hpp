// The g++ that works with a CUDA toolkit, and where the rest of it lies.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace kgrade {

/// Oracles are C++20.
constexpr int oldest_gcc = 10;

struct CudaToolkit {
    std::filesystem::path nvcc;
    std::filesystem::path include;
    std::string version;
};

/// The first that the toolkit accepts of: NVCC_CCBIN, the one beside nvcc, the one that `run` has fetched, the one on
/// PATH, and those that are installed under a version's name. Throws a MachineError that says what is wrong with the
/// likeliest, and what to install.
std::filesystem::path choose_host_compiler(const CudaToolkit& toolkit);

/// As the compiler itself tells them, since what is on PATH may be a wrapper, and a cluster's module has its assembler
/// and linker under another prefix.
struct CompilerParts {
    std::filesystem::path prefix;  ///< "/usr".
    std::string target;            ///< "x86_64-linux-gnu".
    std::filesystem::path compiler_proper;
    std::vector<std::filesystem::path> binutils;

    static CompilerParts of(const std::filesystem::path& compiler);
};

/// The static C++ library of a compiler that is not the system's, whose shared one may be too old for it.
std::optional<std::filesystem::path> own_cxx_library(const std::filesystem::path& compiler);

}  // namespace kgrade
