#include "judge/source_quotes.hpp"

#include <set>

#include "system/text.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

void restore_file_name(SourceLine& where, const Submission& submission) {
    if (where.file == submission.built_name()) where.file = submission.name;
}

/// "sums" for `cudaMalloc((void**)&sums, bytes)`. Empty unless the line has one such call, and names a variable in it.
std::string pointer_allocated_in(std::string_view line) {
    constexpr std::string_view call = "cudaMalloc";
    const std::size_t start = line.find(call);
    if (start == std::string_view::npos || line.rfind(call) != start) return {};
    const std::string_view first_argument = between(line.substr(start), "(", ",");
    const std::size_t address_of = first_argument.find('&');
    if (address_of == std::string_view::npos) return {};
    const std::string pointer(first_argument.substr(address_of + 1));
    return std::string(trim(replace_all(replace_all(pointer, "(", ""), ")", "")));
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

std::vector<SourceLine*> lines_of(Finding& finding) {
    std::vector<SourceLine*> lines{&finding.where, &finding.related};
    if (auto* unset = finding.evidence.find<UnsetValue>()) lines.insert(lines.end(), {&unset->where, &unset->made_at});
    if (auto* span = finding.evidence.find<BarrierSpan>())
        lines.insert(lines.end(), {&span->begins_at, &span->ends_at});
    if (finding.subject.storage) lines.push_back(&finding.subject.storage->made_at);
    if (finding.clue) lines.push_back(&finding.clue->where);
    return lines;
}

void quote_source(Finding& finding, const Submission& submission) {
    for (SourceLine* line : lines_of(finding)) restore_file_name(*line, submission);
    std::optional<Storage>& storage = finding.subject.storage;
    if (storage && storage->name.empty()) storage->name = pointer_allocated_in(submission.line_text(storage->made_at));
    finding.source = submission.line_text(finding.where);
    finding.related_source = submission.line_text(finding.related);
}

void quote_source(Result& result, const Submission& submission) {
    for (Finding& finding : result.findings) quote_source(finding, submission);
    for (KernelProfile& profile : result.profiles) {
        for (LineCounts& line : profile.lines) restore_file_name(line.where, submission);
    }
    for (WarpRequest& request : result.warp_requests) restore_file_name(request.where, submission);
    for (const std::string& file : files_quoted_in_other_encodings(result.findings)) {
        result.notices.push_back({.reason = Notice::Reason::source_not_utf8, .name = file});
    }
}

void restore_file_names(Estimate& estimate, const Submission& submission) {
    const auto restore = [&](std::vector<LineShare>& lines) {
        for (LineShare& line : lines) restore_file_name(line.where, submission);
    };
    for (CaseEstimate& one : estimate.cases) {
        for (LaunchEstimate& launch : one.launches) {
            for (LimitTime& limit : launch.limits) restore(limit.lines);
            for (Saving& saving : launch.savings) restore(saving.lines);
        }
    }
}

}  // namespace kgrade
