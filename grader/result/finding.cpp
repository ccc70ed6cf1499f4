#include "result/finding.hpp"

#include <algorithm>
#include <array>

namespace kgrade {

std::string_view name_of(FindingKind kind) {
    static constexpr std::array names{"compile_error",     "compile_warning", "mismatch",       "precision",
                                      "unwritten_output",  "out_of_bounds",   "misaligned",     "input_modified",
                                      "host_pointer",      "uninitialized",   "race",           "barrier_divergence",
                                      "bad_launch",        "bad_call",        "forbidden_call", "host_compute",
                                      "missing_technique", "crash",           "timeout",        "limit",
                                      "too_fast",          "unsupported"};
    static_assert(names.size() == static_cast<std::size_t>(FindingKind::unsupported) + 1);
    return names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Severity severity) {
    return severity == Severity::error ? "error" : severity == Severity::warning ? "warning" : "note";
}

bool has_error(const std::vector<Finding>& findings) {
    return std::any_of(findings.begin(), findings.end(),
                       [](const Finding& one) { return one.severity == Severity::error; });
}

bool has_kind(const std::vector<Finding>& findings, FindingKind kind) {
    return std::any_of(findings.begin(), findings.end(), [&](const Finding& one) { return one.kind == kind; });
}

}  // namespace kgrade
