#include "classroom/grades/redaction.hpp"

#include <algorithm>
#include <map>

namespace kgrade {

Result for_student(Result result) {
    std::map<std::string, std::string> shown_names;
    for (const std::string& name : result.needs_gpu) shown_names[name] = name;
    int hidden_cases = 0;
    for (CaseResult& one : result.cases) {
        const std::string name = one.name;
        if (one.hidden) one = {"hidden " + std::to_string(++hidden_cases), one.verdict, {}, true, one.too_slow};
        shown_names[name] = one.name;
    }
    for (Finding& finding : result.findings) {
        if (finding.hidden) {
            finding = {.cause = Cause::withheld,
                       .where = finding.where,
                       .kind = finding.kind,
                       .severity = finding.severity,
                       .cases = finding.cases,
                       .source = finding.source,
                       .hidden = true};
        }
        // A hidden case that was too large to run here is in neither list.
        std::erase_if(finding.cases, [&](const std::string& name) { return !shown_names.contains(name); });
        for (std::string& name : finding.cases) name = shown_names[name];
    }
    result.notices.clear();
    if (result.not_graded) {
        const bool unsupported = has_kind(result.findings, FindingKind::unsupported);
        result.not_graded = {unsupported ? NotGraded::Reason::withheld_unsupported : NotGraded::Reason::withheld_fault};
    }
    return result;
}

}  // namespace kgrade
