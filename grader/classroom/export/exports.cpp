#include "classroom/export/exports.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/words.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {

void remark_on(Export& output, const std::string& what, std::vector<std::string> who) {
    constexpr std::size_t shown = 10;
    if (who.empty()) return;
    const std::string rest = who.size() > shown ? fmt::format(" and {} more", who.size() - shown) : "";
    who.resize(std::min(who.size(), shown));
    output.remarks.push_back(fmt::format("{}: {}{}", what, join(who, ", "), rest));
}

void require_final(const std::vector<Grade>& grades, const ExportRequest& request, Export& output) {
    std::map<std::string, std::vector<std::string>> lacking;
    std::map<std::string_view, std::vector<std::string>> ungraded;
    std::vector<std::string> doubtful;
    for (const Grade& grade : grades) {
        if (!grade.score) ungraded[grade.verdict()].push_back(grade.student->id);
        if (grade.score && !grade.lacking.empty()) lacking[grade.lacking].push_back(grade.student->id);
        if (grade.score && !grade.attention.empty()) doubtful.push_back(grade.student->id);
    }
    for (const auto& [part, ids] : lacking) remark_on(output, "Without " + part, ids);
    if (!lacking.empty() && !request.partial) {
        throw InputError(
            fmt::format("some grades are not final.\n{}\nSpeed comes from `kgrade grade` on a GPU, and marks from "
                        "adjustments.csv. Or add --partial, to export each out of the points that were judged.",
                        join(output.remarks, "\n")));
    }
    for (const auto& [verdict, ids] : ungraded)
        remark_on(output, "No grade (" + replace_all(verdict, "_", " ") + ")", ids);
    remark_on(output, "Graded, but under \"Needs attention\" in index.html", doubtful);
}

std::string explanation_of(const Result& result, const CaseResult& one) {
    std::vector<std::string> lines;
    for (const Finding& finding : result.findings) {
        const bool here = finding.cases.empty() || std::count(finding.cases.begin(), finding.cases.end(), one.name) > 0;
        if (!here || finding.severity != Severity::error) continue;
        // The message describes the first case that shows it.
        const bool elsewhere = !finding.cases.empty() && finding.cases[0] != one.name;
        lines.push_back(
            fmt::format("{}{}{}: {}", name_of(finding.kind),
                        finding.where.line == 0 ? "" : fmt::format(" at {}:{}", finding.where.file, finding.where.line),
                        elsewhere ? ", as in " + finding.cases[0] : "", words_for(finding).message));
    }
    return one.too_slow ? "too slow to finish" : join(lines, "\n");
}

}  // namespace kgrade
