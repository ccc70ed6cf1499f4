#pragma once

#include <string>
#include <vector>

#include "compile/submission.hpp"
#include "spec/assignment.hpp"

namespace kgrade {

/// How the runtime gets into a student's code: through `kgrade_call(void* const* arguments)`, which calls `solve`.
class EntryPoint {
public:
    explicit EntryPoint(const Assignment& assignment);

    /// The file that is compiled: it defines `kgrade_call`, includes `student_file`, and takes the address of `solve`.
    /// Being one unit with the student's file, it has the compiler check the signature under either linkage.
    [[nodiscard]] std::string source(const std::string& student_file, const std::vector<Macro>& macros = {}) const;

    /// One that builds wherever the toolchain works, and does nothing.
    [[nodiscard]] Submission empty_solution() const;

private:
    std::string signature_;
    std::vector<std::string> parameter_types_;
};

}  // namespace kgrade
