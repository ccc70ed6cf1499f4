#include "classroom/grades/redaction.hpp"

#include <map>

namespace kgrade {
namespace {

/// What a student is to call each case, by its real name.
using ShownNames = std::map<std::string, std::string>;

ShownNames withhold_hidden_cases(Result& result) {
    ShownNames shown;
    for (const std::string& name : result.needs_gpu) shown[name] = name;
    int hidden_cases = 0;
    for (CaseResult& one : result.cases) {
        if (!one.hidden) {
            shown[one.name] = one.name;
            continue;
        }
        ++hidden_cases;
        const std::string alias = "hidden " + std::to_string(hidden_cases);
        shown[one.name] = alias;
        one = {.name = alias, .verdict = one.verdict, .hidden = true, .too_slow = one.too_slow};
    }
    return shown;
}

Finding without_secret_values(const Finding& finding) {
    return {.cause = Cause::withheld,
            .where = finding.where,
            .kind = finding.kind,
            .severity = finding.severity,
            .cases = finding.cases,
            .source = finding.source,
            .hidden = true};
}

NotGraded::Reason withheld_reason(const Result& result) {
    if (has_kind(result.findings, FindingKind::unsupported)) return NotGraded::Reason::withheld_unsupported;
    return NotGraded::Reason::withheld_fault;
}

}  // namespace

Result for_student(Result result) {
    const ShownNames shown = withhold_hidden_cases(result);
    for (Finding& finding : result.findings) {
        if (finding.hidden) finding = without_secret_values(finding);
        // A hidden case that was too large to run here has no name to show.
        std::erase_if(finding.cases, [&](const std::string& name) { return !shown.contains(name); });
        for (std::string& name : finding.cases) name = shown.at(name);
    }
    result.notices.clear();
    if (result.not_graded) result.not_graded = NotGraded{.reason = withheld_reason(result)};
    return result;
}

}  // namespace kgrade
