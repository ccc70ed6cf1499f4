#include "report/view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/error_picture.hpp"
#include "report/image_picture.hpp"
#include "report/table.hpp"
#include "report/words/names.hpp"
#include "result/order.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr const char* too_slow_remark = "too slow to finish";

bool shows_in(const Finding& finding, const std::string& case_name) {
    return std::find(finding.cases.begin(), finding.cases.end(), case_name) != finding.cases.end();
}

std::string scope_of(const Finding& finding, const Result& result) {
    if (finding.cases.empty()) return {};
    const auto first = std::find_if(result.cases.begin(), result.cases.end(),
                                    [&](const CaseResult& one) { return one.name == finding.cases[0]; });
    std::string scope = "In " + finding.cases[0];
    if (first != result.cases.end() && !first->sizes.empty()) scope += fmt::format(" ({})", first->sizes);
    if (finding.count > 1) scope += fmt::format(", {} times", finding.count);
    if (finding.cases.size() > 1) scope += fmt::format(", and in {}", counted(finding.cases.size() - 1, "other case"));
    return scope + ".";
}

std::vector<FindingView> view_findings(const Result& result) {
    std::vector<FindingView> views;
    bool cause_named = false;
    for (const Finding& finding : result.findings) {
        FindingView view{.finding = finding, .words = words_for(finding), .scope = scope_of(finding, result)};
        view.headline = fmt::format("{}{}{}", headline_place(finding, result.file), name_of(finding.severity),
                                    headline_message(finding, view.words));
        view.consequences = consequences_of(views.size(), result.findings);
        view.heading = fmt::format("{}: {}", name_of(finding.severity), name_of(finding.kind));
        if (finding.where.line != 0) view.place = " at " + place_text(finding.where);
        view.detail_is_redundant = cause_named && is_about_output(finding) && view.words.advice.empty();
        if (finding.severity == Severity::error && finding.where.line != 0) cause_named = true;
        views.push_back(std::move(view));
    }
    return views;
}

std::string remark_on(const CaseResult& one, const std::vector<Finding>& findings) {
    if (one.too_slow) return too_slow_remark;
    if (one.verdict == Verdict::pass) return {};
    std::vector<std::string> kinds;
    for (const Finding& finding : findings) {
        if (finding.severity == Severity::warning || !shows_in(finding, one.name)) continue;
        const std::string kind(name_of(finding.kind));
        if (std::find(kinds.begin(), kinds.end(), kind) == kinds.end()) kinds.push_back(kind);
    }
    return join(kinds, ", ");
}

/// The errors of this case and those that belong to none, with the warnings that explain them.
std::string errors_in(const std::string& case_name, const std::vector<FindingView>& views) {
    std::vector<std::string> lines;
    for (const FindingView& view : views) {
        const Finding& finding = view.finding;
        if (finding.severity != Severity::error && !finding.is_root) continue;
        if (!finding.cases.empty() && !shows_in(finding, case_name)) continue;
        std::string line = std::string(name_of(finding.kind)) + view.place;
        // The message describes the first case that shows it.
        if (!finding.cases.empty() && finding.cases[0] != case_name) line += ", as in " + finding.cases[0];
        lines.push_back(line + ": " + view.words.message);
    }
    return join(lines, "\n");
}

bool is_one_failure(const Result& result) {
    const auto first = std::ranges::find(result.findings, Severity::error, &Finding::severity);
    if (first == result.findings.end()) return false;
    for (const CaseResult& one : result.cases) {
        if (one.verdict != Verdict::fail) return false;
    }
    return first->cases.empty() || first->cause == Cause::no_kernel_launched;
}

std::optional<PrintedView> view_printed(const Result& result) {
    const CaseResult* shown = nullptr;
    std::size_t printing_cases = 0;
    for (const CaseResult& one : result.cases) {
        if (one.printed.empty()) continue;
        ++printing_cases;
        if (shown == nullptr || (one.verdict == Verdict::fail && shown->verdict != Verdict::fail)) shown = &one;
    }
    if (shown == nullptr) return std::nullopt;
    return PrintedView{shown->name, shown->printed, printing_cases - 1};
}

}  // namespace

const ErrorMap* FindingView::image() const {
    const std::optional<ErrorMap>& map = evidence_of<WrongOutput>(finding).map;
    return map && is_image(*map) && finding.subject.storage ? &*map : nullptr;
}

std::string FindingView::values_beside_image() const {
    return side_by_side(*image(), finding.subject.storage.value_or(Storage{})).value_or("");
}

ResultView::ResultView(Result of)
    : result(std::move(of)),
      notices(notices_of(result)),
      findings(view_findings(result)),
      fails_as_one(is_one_failure(result)),
      explanation(errors_in({}, findings)),
      printed(view_printed(result)),
      speed(result) {
    for (const CaseResult& one : result.cases) {
        std::string why = one.too_slow ? too_slow_remark : errors_in(one.name, findings);
        if (one.verdict == Verdict::pass) why.clear();
        cases.push_back({.result = one, .remark = remark_on(one, result.findings), .explanation = why});
    }
}

std::string headline_place(const Finding& finding, const std::string& file) {
    return (finding.where.line == 0 ? file : place_text(finding.where)) + ": ";
}

std::string headline_message(const Finding& finding, const FindingWords& words) {
    return fmt::format(": {} [{}]", replace_all(words.message, "\n", " "), name_of(finding.kind));
}

std::string consequences_of(std::size_t place, const std::vector<Finding>& findings) {
    if (findings[place].folded) return {};
    std::vector<std::string> named;
    for (std::size_t next = place + 1; next < findings.size() && findings[next].folded; ++next) {
        const Finding& symptom = findings[next];
        const bool says_the_same = symptom.kind == findings[place].kind && symptom.where == findings[place].where;
        if (says_the_same && symptom.where.line != 0) continue;
        std::string name(name_of(symptom.kind));
        if (symptom.where.line != 0) name += " on " + line_name(symptom.where, findings[place].where);
        if (std::ranges::find(named, name) == named.end()) named.push_back(std::move(name));
    }
    return named.empty() ? "" : fmt::format("Likely from this too: {}.", join(named, ", "));
}

std::string place_text(const SourceLine& where) { return fmt::format("{}:{}", where.file, where.line); }

std::string device_text(const Result& result) { return result.device == DeviceKind::gpu ? result.card : "emulator"; }

std::string subscore_text(const Subscore& subscore) {
    return fmt::format("{:g} of {:g}", subscore.score, subscore.max_score);
}

std::string speed_text(const Result& result) {
    if (result.speed_obstacle) return "not measured: " + why_not_timed(result);
    const std::string points = subscore_text(result.speed);
    if (result.verdict != Verdict::pass) return points + ": speed counts once every case passes";
    if (!result.ratio) return points + ": " + too_slow_remark;
    return fmt::format("{}, at {:.3f} times the reference's speed", points, *result.ratio);
}

std::string score_text(const Result& result) {
    if (!result.score) return "not graded";
    std::string text = subscore_text({*result.score, result.max_score});
    const bool needs_gpu = result.speed_obstacle && result.speed_obstacle->reason == SpeedObstacle::Reason::no_gpu;
    if (needs_gpu && result.speed.max_score > 0) text += fmt::format("; {:g} more need a GPU", result.speed.max_score);
    return text;
}

std::string rate_text(const Timing& timing, Rate rate) {
    const double work = rate == Rate::bytes ? timing.bytes : timing.flops;
    const double billions_per_second = work / timing.milliseconds / 1e6;
    if (billions_per_second < 100) return fmt::format("{:.2f} {}", billions_per_second, words_for(rate));
    return figure(billions_per_second) + " " + words_for(rate);
}

}  // namespace kgrade
