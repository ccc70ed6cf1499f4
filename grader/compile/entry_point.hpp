#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compile/submission.hpp"
#include "spec/assignment.hpp"

namespace kgrade {

/// How the runtime gets into a student's code: through `kgrade_call(void* const* arguments)`, which calls the
/// assignment's function, or through `kgrade_main`, which calls their `main`.
class EntryPoint {
public:
    /// The number of the line that takes the function's address. CUDA 12.0 does not show a line that it objects to.
    static constexpr int binding_line = 100'000;

    explicit EntryPoint(const Assignment& assignment);

    /// The file that is compiled: it defines `kgrade_call`, includes the submission's launcher and then `main_file`,
    /// and takes the function's address. Being one unit with those, it has the compiler check the signature under
    /// either linkage.
    [[nodiscard]] std::string source(const std::filesystem::path& main_file, const Submission& submission = {}) const;

    /// One that builds wherever the toolchain works, with no launcher, and does nothing.
    [[nodiscard]] Submission empty_solution() const;

private:
    std::string function_;
    std::string signature_;
    std::vector<std::string> parameter_types_;
    std::string includes_;  ///< For the types that CUDA declares.
};

/// The file that is compiled for one source of a program with a `main`, in C, C++ or CUDA.
std::string unit_source(const std::filesystem::path& file, const Submission& program);
/// What nvcc needs for such files of a program that is no assignment's, one option a line.
std::string own_program_options();

}  // namespace kgrade
