// Reads what nvcc, ptxas, the host compiler and the linker printed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compile/submission.hpp"
#include "result/finding.hpp"
#include "spec/assignment.hpp"

namespace kgrade {

/// The first few errors or, with none, warnings, at the student's own lines. Files go by their built names.
std::vector<Finding> compiler_findings(std::string_view log, const Assignment& assignment,
                                       const Submission& submission);

struct MissingSymbol {
    std::string name;
    SourceLine where;
};

/// Each once, in the linker's order.
std::vector<MissingSymbol> missing_symbols(std::string_view log);

/// `forbidden_call` for a library's function, `unsupported` for CUDA's own, and `compile_error` for the rest.
Finding explain(const MissingSymbol& symbol);

/// The first "FILE:LINE" or "FILE(LINE)" in `text` that lies in the submission.
SourceLine student_line(std::string_view text);

}  // namespace kgrade
