#include "emulator/checks/finding_log.hpp"

#include <algorithm>

namespace kgrade::emulator {
namespace {

constexpr std::ptrdiff_t most_of_a_kind = 12;

}  // namespace

bool FindingLog::is_full(FindingKind kind, Severity severity) const {
    return std::count_if(entries_.begin(), entries_.end(), [&](const Entry& entry) {
               return entry.finding.kind == kind && entry.finding.severity == severity;
           }) >= most_of_a_kind;
}

bool FindingLog::repeat(FindingKind kind, Severity severity, const SourceLine& where, const SourceLine& related,
                        std::string_view subject, std::uint64_t count) {
    const auto same = [](const SourceLine& a, const SourceLine& b) { return a.line == b.line && a.file == b.file; };
    for (Entry& entry : entries_) {
        Finding& known = entry.finding;
        if (known.kind != kind || known.severity != severity) continue;
        const bool same_lines = (same(known.where, where) && same(known.related, related)) ||
                                (same(known.where, related) && same(known.related, where));
        if (same_lines && entry.subject == subject) {
            known.count += count;
            return true;
        }
    }
    return is_full(kind, severity);
}

void FindingLog::add(Finding finding, std::string_view subject) {
    has_errors_ = has_errors_ || finding.severity == Severity::error;
    if (repeat(finding.kind, finding.severity, finding.where, finding.related, subject, finding.count)) return;
    entries_.push_back({std::move(finding), std::string(subject)});
}

bool FindingLog::has_error_at(FindingKind kind, const SourceLine& line) const {
    return std::any_of(entries_.begin(), entries_.end(), [&](const Entry& entry) {
        const Finding& known = entry.finding;
        return known.kind == kind && known.severity == Severity::error &&
               (known.where == line || known.related == line);
    });
}

std::vector<Finding> FindingLog::take() {
    std::vector<Finding> findings;
    findings.reserve(entries_.size());
    for (const Entry& entry : entries_) {
        const Finding& finding = entry.finding;
        if (finding.severity != Severity::warning || !has_error_at(finding.kind, finding.where))
            findings.push_back(finding);
    }
    *this = {};
    return findings;
}

}  // namespace kgrade::emulator
