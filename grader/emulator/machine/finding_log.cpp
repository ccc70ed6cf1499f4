#include "emulator/machine/finding_log.hpp"

#include <utility>

#include "emulator/program/source_name.hpp"

namespace kgrade::emulator {
namespace {

/// Bounds the result of a program that has a fault on every line.
constexpr std::size_t most_of_a_cause = 100;

}  // namespace

void FindingLog::add(Finding finding, const Topic& topic) {
    if (Finding* first = find(finding.cause, finding.severity, finding.where, finding.related, topic)) {
        first->count += finding.count;
        return;
    }
    findings_.push_back(std::move(finding));
    topics_.push_back(topic);
}

bool FindingLog::count_repeat(Cause cause, const SourceLine& where, const Topic& topic) {
    Finding* first = find(cause, usual_severity(cause), where, {}, topic);
    if (first != nullptr) ++first->count;
    return first != nullptr;
}

bool FindingLog::has_error_at(FindingKind kind, const SourceLine& line) const {
    for (const Finding& known : findings_) {
        if (known.kind != kind || known.severity != Severity::error) continue;
        if (known.where == line || known.related == line) return true;
    }
    return false;
}

std::vector<Finding> FindingLog::take() {
    std::vector<Finding> kept;
    for (const Finding& finding : findings_) {
        const bool is_of_host_code = finding.cause == Cause::copies_back_unwritten;
        const bool outranked =
            finding.severity == Severity::warning && !is_of_host_code && has_error_at(finding.kind, finding.where);
        if (!outranked) kept.push_back(finding);
    }
    findings_.clear();
    topics_.clear();
    return kept;
}

Finding* FindingLog::find(Cause cause, Severity severity, const SourceLine& where, const SourceLine& related,
                          const Topic& topic) {
    // The numbers differ far more often than the files, and are cheaper to compare.
    const auto same = [](const SourceLine& a, const SourceLine& b) { return a.line == b.line && a.file == b.file; };
    const FindingKind kind = kgrade::kind_of(cause);
    Finding* last_of_cause = nullptr;
    std::size_t of_cause = 0;
    for (std::size_t i = 0; i < findings_.size(); ++i) {
        Finding& known = findings_[i];
        if (known.kind != kind || known.severity != severity) continue;
        const bool in_order = same(known.where, where) && same(known.related, related);
        const bool swapped = same(known.where, related) && same(known.related, where);
        if ((in_order || swapped) && topics_[i] == topic) return &known;
        if (known.cause != cause) continue;
        last_of_cause = &known;
        ++of_cause;
    }
    return of_cause == most_of_a_cause ? last_of_cause : nullptr;
}

Finding gap_finding(const EmulatorGap& gap) {
    EmulatorGap shown = gap;
    shown.name = gap.name.substr(0, longest_name);
    return {.cause = Cause::emulator_gap, .evidence = std::move(shown)};
}

}  // namespace kgrade::emulator
