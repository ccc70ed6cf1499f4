#include "report/changes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "report/view.hpp"
#include "report/words/speed_advice.hpp"
#include "system/page.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// A time that moves by less has not changed.
constexpr double least_change_of_time = 0.02;

struct Change {
    std::string text;
    Ink ink = Ink::plain;
};

template <class Named>
const Named* namesake_in(const std::vector<Named>& all, const Named& one) {
    const auto found = std::ranges::find(all, one.name, &Named::name);
    return found == all.end() ? nullptr : &*found;
}

std::string some_of(const std::vector<std::string>& cases) {
    constexpr std::size_t most_named = 4;
    if (cases.size() <= most_named) return join(cases, ", ");
    return fmt::format("{} and {} others", cases.front(), cases.size() - 1);
}

void add_changed_cases(std::vector<Change>& changes, const Result& before, const Result& after) {
    std::vector<std::string> mended;
    std::vector<std::string> broken;
    for (const CaseResult& now : after.cases) {
        const CaseResult* earlier = namesake_in(before.cases, now);
        if (earlier != nullptr && earlier->verdict == now.verdict) continue;
        if (now.verdict == Verdict::fail) broken.push_back(now.name);
        if (now.verdict == Verdict::pass && earlier != nullptr) mended.push_back(now.name);
    }
    if (!mended.empty()) changes.push_back({"Now passing: " + some_of(mended), Ink::green});
    if (!broken.empty()) changes.push_back({"Now failing: " + some_of(broken), Ink::red});
}

/// Takes out of both lists the pairs that are `alike`.
template <class Alike>
void remove_pairs(std::vector<FindingView>& before, std::vector<FindingView>& after, Alike alike) {
    std::vector<FindingView> unpaired;
    for (FindingView& now : after) {
        const auto pair =
            std::ranges::find_if(before, [&](const auto& one) { return alike(one.finding, now.finding); });
        if (pair == before.end()) {
            unpaired.push_back(std::move(now));
        } else {
            before.erase(pair);
        }
    }
    after = std::move(unpaired);
}

std::string finding_title(const Finding& finding) {
    const std::string title = fmt::format("the {} {}", name_of(finding.kind), name_of(finding.severity));
    return finding.where.line == 0 ? title : fmt::format("{} at {}", title, place_text(finding.where));
}

void add_changed_findings(std::vector<Change>& changes, const Result& before, const Result& after) {
    std::vector<FindingView> gone = ResultView(before).findings;
    std::vector<FindingView> added = ResultView(after).findings;
    // An edit moves lines, so a finding is known by its line's text. If that very line was edited, its cause must do.
    remove_pairs(gone, added,
                 [](const Finding& a, const Finding& b) { return a.cause == b.cause && a.source == b.source; });
    remove_pairs(gone, added, [](const Finding& a, const Finding& b) { return a.cause == b.cause; });
    for (const FindingView& one : gone) changes.push_back({"Gone: " + finding_title(one.finding), Ink::green});
    for (const FindingView& one : added) changes.push_back({"New: " + finding_title(one.finding), Ink::red});
}

void add_changed_time(std::vector<Change>& changes, const std::string& what, double before, double after) {
    if (std::abs(after - before) <= least_change_of_time * before) return;
    const bool is_faster = after < before;
    changes.push_back({fmt::format("{}: {:.3g} ms, from {:.3g}; {:.2f} times as {}", what, after, before,
                                   is_faster ? before / after : after / before, is_faster ? "fast" : "long"),
                       is_faster ? Ink::green : Ink::red});
}

void add_changed_timings(std::vector<Change>& changes, const Result& before, const Result& after) {
    for (const CaseResult& now : after.cases) {
        const CaseResult* earlier = namesake_in(before.cases, now);
        if (earlier == nullptr || !earlier->timing || !now.timing) continue;
        add_changed_time(changes, "Time of " + now.name, earlier->timing->milliseconds, now.timing->milliseconds);
    }
}

void add_changed_estimate(std::vector<Change>& changes, const Result& before, const Result& after) {
    if (!after.estimate) {
        if (before.estimate) changes.push_back({"There is no estimate now."});
        return;
    }
    for (const CaseEstimate& now : after.estimate->cases) {
        const std::string what = fmt::format("Estimate of {} on the {}", now.name, card_title(after.estimate->card));
        const CaseEstimate* earlier = before.estimate ? namesake_in(before.estimate->cases, now) : nullptr;
        if (earlier == nullptr) {
            changes.push_back({fmt::format("{}: {:.3g} ms; there was none", what, now.milliseconds)});
        } else {
            add_changed_time(changes, what, earlier->milliseconds, now.milliseconds);
        }
    }
}

std::vector<Change> changes_between(const Result& before, const Result& after) {
    std::vector<Change> changes;
    add_changed_cases(changes, before, after);
    add_changed_findings(changes, before, after);
    add_changed_timings(changes, before, after);
    add_changed_estimate(changes, before, after);
    if (changes.empty()) changes.push_back({"No change in cases, findings or time."});
    return changes;
}

}  // namespace

std::string Changes::report(const Result& result, bool colour) {
    const bool is_first = !last_run_ && !did_not_compile_;
    std::vector<Change> changes;
    if (has_kind(result.findings, FindingKind::compile_error)) {
        changes.push_back({did_not_compile_ ? "It still does not compile." : "It no longer compiles.", Ink::red});
        did_not_compile_ = true;
    } else if (result.verdict == Verdict::not_graded) {
        changes.push_back({"It was not graded, so there is nothing to compare.", Ink::yellow});
    } else {
        if (last_run_) changes = changes_between(*last_run_, result);
        if (did_not_compile_) changes.insert(changes.begin(), {"It compiles now.", Ink::green});
        last_run_ = result;
        did_not_compile_ = false;
    }
    if (is_first) return {};

    constexpr std::size_t indent = 2;
    Page page(colour);
    page.end_line().line("Since the last check", Ink::bold);
    for (const Change& change : changes) page.paragraph(change.text, indent, change.ink);
    return page.text();
}

}  // namespace kgrade
