#include "result/finding.hpp"

#include <algorithm>

namespace kgrade {
namespace {

struct CauseRow {
    FindingKind kind;
    Severity severity;
};

constexpr CauseRow cause_rows[] = {
#define CAUSE(name, kind, severity) {FindingKind::kind, Severity::severity},
#include "result/causes.def"
#undef CAUSE
};

}  // namespace

FindingKind kind_of(Cause cause) { return cause_rows[static_cast<std::size_t>(cause)].kind; }

Severity usual_severity(Cause cause) { return cause_rows[static_cast<std::size_t>(cause)].severity; }

bool has_error(const std::vector<Finding>& findings) {
    return std::any_of(findings.begin(), findings.end(),
                       [](const Finding& one) { return one.severity == Severity::error; });
}

bool has_kind(const std::vector<Finding>& findings, FindingKind kind) {
    return std::any_of(findings.begin(), findings.end(), [&](const Finding& one) { return one.kind == kind; });
}

}  // namespace kgrade
