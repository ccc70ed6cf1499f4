#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compile/limits.hpp"
#include "compile/programs.hpp"
#include "sandbox/child.hpp"

namespace kgrade {

/// The programs that build a submission.
struct Toolchain {
    std::filesystem::path nvcc;
    std::filesystem::path host_compiler;
    std::filesystem::path ninja;
    std::filesystem::path cuda_include;
    std::string cuda_version;                         ///< "13.0.88".
    std::vector<int> architectures;                   ///< Rising; 80 for sm_80.
    std::string fingerprint;                          ///< Changes when any of the programs does.
    std::string search_path;                          ///< A PATH on which these programs find each other.
    std::vector<std::filesystem::path> needed_paths;  ///< All that they read of their own.

    /// Throws a MachineError that names the missing program and how to get it.
    static Toolchain find();

    [[nodiscard]] bool supports(int architecture) const;
    /// The start of a command line.
    [[nodiscard]] std::vector<std::string> nvcc_command() const;
    /// The least that these programs need, so that every machine builds alike.
    [[nodiscard]] std::vector<std::string> environment() const;
    /// Under which these programs can write only in `folder`.
    [[nodiscard]] Confinement confinement(const std::filesystem::path& folder,
                                          const std::vector<std::filesystem::path>& unreadable) const;
    /// A run of one of them, so confined.
    [[nodiscard]] Command confined(std::vector<std::string> arguments, const std::filesystem::path& folder,
                                   const std::vector<std::filesystem::path>& unreadable) const;
};

}  // namespace kgrade
