#include "judge/source_quotes.hpp"

#include <set>

#include "system/unicode.hpp"

namespace kgrade {
namespace {

void restore_file_name(SourceLine& where, const Submission& submission) {
    if (where.file == submission.built_name()) where.file = submission.name;
}

std::set<std::string> files_quoted_in_other_encodings(const std::vector<Finding>& findings) {
    std::set<std::string> files;
    for (const Finding& finding : findings) {
        if (!is_utf8(finding.source)) files.insert(finding.where.file);
        if (!is_utf8(finding.related_source)) files.insert(finding.related.file);
    }
    return files;
}

}  // namespace

void quote_source(Result& result, const Submission& submission) {
    for (Finding& finding : result.findings) {
        restore_file_name(finding.where, submission);
        restore_file_name(finding.related, submission);
        if (auto* unset = finding.evidence.find<UnsetValue>()) restore_file_name(unset->where, submission);
        finding.source = submission.line_text(finding.where);
        finding.related_source = submission.line_text(finding.related);
    }
    for (KernelProfile& profile : result.profiles) {
        for (LineCounts& line : profile.lines) restore_file_name(line.where, submission);
    }
    for (const std::string& file : files_quoted_in_other_encodings(result.findings)) {
        result.notices.push_back({.reason = Notice::Reason::source_not_utf8, .name = file});
    }
}

}  // namespace kgrade
