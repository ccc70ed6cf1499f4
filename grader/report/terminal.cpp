#include "report/terminal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "report/speed_advice.hpp"
#include "report/words.hpp"
#include "system/page.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr std::size_t findings_shown = 8;
constexpr std::size_t printed_lines_shown = 12;

Ink ink_of(Verdict verdict) {
    return verdict == Verdict::pass ? Ink::green : verdict == Verdict::fail ? Ink::red : Ink::yellow;
}

std::string kinds_in(const Result& result, const std::string& case_name) {
    std::vector<std::string> kinds;
    for (const Finding& finding : result.findings) {
        const std::string kind(name_of(finding.kind));
        const bool here = std::count(finding.cases.begin(), finding.cases.end(), case_name) > 0;
        if (here && finding.severity != Severity::warning && std::count(kinds.begin(), kinds.end(), kind) == 0)
            kinds.push_back(kind);
    }
    return join(kinds, ", ");
}

void put_cases(Page& page, const Result& result) {
    // A failed build, or a solve that does nothing, is one failure and not twenty.
    const auto failed = [](const CaseResult& one) { return one.verdict == Verdict::fail; };
    if (std::all_of(result.cases.begin(), result.cases.end(), failed) && !result.findings.empty() &&
        (result.findings[0].cases.empty() || result.findings[0].cause == Cause::no_kernel_launched)) {
        return;
    }
    std::size_t names = 0;
    std::size_t sizes = 0;
    for (const CaseResult& one : result.cases) {
        names = std::max(names, display_width(one.name));
        sizes = std::max(sizes, one.sizes.size());
    }
    for (const CaseResult& one : result.cases) {
        page.tab(2).put(one.verdict == Verdict::pass ? "pass" : failed(one) ? "FAIL" : "----", ink_of(one.verdict));
        page.tab(8).put(one.name).tab(10 + names).put(one.sizes, Ink::dim).tab(12 + names + sizes);
        page.line(one.too_slow ? "too slow to finish" : one.verdict == Verdict::pass ? "" : kinds_in(result, one.name));
    }
    if (!result.needs_gpu.empty() && !result.cases.empty())
        page.paragraph("Too large to run in full without a GPU: " + join(result.needs_gpu, ", "), 2, Ink::dim);
    std::vector<std::string> checks;
    for (const Check check : result.checks) checks.push_back(words_for(check));
    if (!checks.empty()) page.paragraph("Checked on the emulator: " + join(checks, ", "), 2, Ink::dim);
}

void put_source(Page& page, const SourceLine& where, const std::string& text, const std::string& own_file) {
    if (where.line == 0 || text.empty()) return;
    page.put(fmt::format("  {:>5} | ", where.file == own_file ? std::to_string(where.line)
                                                              : fmt::format("{}:{}", where.file, where.line)),
             Ink::dim)
        .line(text);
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

void put_finding(Page& page, const Finding& finding, const FindingWords& words, const Result& result) {
    const Ink ink = finding.severity == Severity::error     ? Ink::red
                    : finding.severity == Severity::warning ? Ink::yellow
                                                            : Ink::bold;
    page.gap().put(fmt::format("{}: {}", name_of(finding.severity), name_of(finding.kind)), ink);
    page.line(finding.where.line == 0 ? "" : fmt::format(" at {}:{}", finding.where.file, finding.where.line),
              Ink::bold);
    const bool related_first = finding.related.file == finding.where.file && finding.related.line < finding.where.line;
    if (related_first) put_source(page, finding.related, finding.related_source, finding.where.file);
    put_source(page, finding.where, finding.source, finding.where.file);
    if (!related_first && finding.related != finding.where)
        put_source(page, finding.related, finding.related_source, finding.where.file);
    for (const std::string_view part : split(words.message, '\n')) page.paragraph(part, 2);
    page.paragraph(scope_of(finding, result), 2, Ink::dim).paragraph(words.advice, 2);
    if (!words.detail.empty()) page.gap().block(words.detail, "    ");
}

void put_printed(Page& page, const Result& result) {
    const auto prints = [](const CaseResult& one) { return !one.printed.empty(); };
    auto shown = std::find_if(result.cases.begin(), result.cases.end(),
                              [&](const CaseResult& one) { return prints(one) && one.verdict == Verdict::fail; });
    if (shown == result.cases.end()) shown = std::find_if(result.cases.begin(), result.cases.end(), prints);
    if (shown == result.cases.end()) return;
    const auto others = static_cast<std::size_t>(std::count_if(result.cases.begin(), result.cases.end(), prints)) - 1;
    page.gap().put("Your code printed", Ink::bold).put(" in " + shown->name);
    page.line(others == 0 ? "" : fmt::format(" (and in {}; see --json)", counted(others, "other case")), Ink::dim);
    const std::vector<std::string_view> lines = split(trim(shown->printed), '\n');
    for (std::size_t i = 0; i < std::min(lines.size(), printed_lines_shown); ++i) page.block(lines[i], "  | ");
    if (lines.size() > printed_lines_shown) page.line("  | [...]", Ink::dim);
}

void put_times(Page& page, const Result& result) {
    bool first = true;
    for (const CaseResult& one : result.cases) {
        if (!one.timing) continue;
        if (std::exchange(first, false)) {
            page.gap().line(fmt::format("{:<16}{:>12}{:>9}{:>17}{:>14}{:>8}{:>9}", "Time", "median", "spread", "rate",
                                        "reference", "ratio", "samples"),
                            Ink::bold);
        }
        const Timing& time = *one.timing;
        const bool compared = time.reference_milliseconds > 0;
        page.tab(2).put(one.name).tab(16).put(fmt::format(
            "{:>9.4f} ms{:>8.2f}%{:>17}{:>14}{:>8}{:>9}", time.milliseconds, 100 * time.spread,
            rate_text(time, result.rate), compared ? fmt::format("{:.4f} ms", time.reference_milliseconds) : "-",
            compared ? fmt::format("{:.3f}", time.ratio) : "-", time.samples));
        page.end_line();
        if (time.dropped > 0)
            page.tab(4).line(counted(time.dropped, "more sample") + " left out as throttled or disturbed", Ink::dim);
    }
}

void put_advice(Page& page, const Result& result, ReportStyle style) {
    const bool full_marks = result.ratio && result.speed.max_score > 0 && result.speed.score == result.speed.max_score;
    if (!style.explain && (result.verdict != Verdict::pass || full_marks)) return;
    std::vector<SpeedAdvice> advice = speed_advice(result);
    if (!style.explain && advice.size() > 2) advice.resize(2);
    if (!advice.empty())
        page.gap()
            .put("What slows it", Ink::bold)
            .line(
                fmt::format(" (counted at {}{})", result.profiled_sizes, style.explain ? "" : "; --explain gives all"),
                Ink::dim);
    for (const SpeedAdvice& one : advice) {
        page.paragraph(
            fmt::format("{}: {}",
                        one.where.line == 0 ? "The launch" : fmt::format("{}:{}", one.where.file, one.where.line),
                        one.text),
            2);
    }
    if (style.explain) put_counts(page, result);
}

std::string part_text(const Subscore& part) { return fmt::format("{:g} of {:g}", part.score, part.max_score); }

std::string speed_text(const Result& result) {
    if (result.speed_obstacle) return "not measured: " + why_not_timed(result);
    if (result.verdict != Verdict::pass) return part_text(result.speed) + ": speed counts once every case passes";
    if (!result.ratio) return part_text(result.speed) + ": too slow to finish";
    return fmt::format("{}, at {:.3f} times the reference's speed", part_text(result.speed), *result.ratio);
}

void put_score(Page& page, const Result& result) {
    page.gap();
    if (result.verdict == Verdict::not_graded) {
        page.line("NOT GRADED", Ink::yellow).paragraph(why_not_graded(result), 2);
        return;
    }
    const auto passed = std::count_if(result.cases.begin(), result.cases.end(),
                                      [](const CaseResult& one) { return one.verdict == Verdict::pass; });
    page.put("Correctness")
        .tab(13)
        .line(fmt::format("{} ({} of {} pass)", part_text(result.correctness), passed,
                          counted(result.cases.size(), "case")));
    if (result.speed.max_score > 0) page.put("Speed").tab(13).line(speed_text(result));
    page.put(result.verdict == Verdict::pass ? "PASS" : "FAIL", ink_of(result.verdict))
        .tab(13)
        .line(score_text(result), Ink::bold);
}

}  // namespace

std::string score_text(const Result& result) {
    if (!result.score) return "not graded";
    std::string text = part_text({*result.score, result.max_score});
    const bool needs_gpu = result.speed_obstacle && result.speed_obstacle->reason == SpeedObstacle::Reason::no_gpu;
    if (needs_gpu && result.speed.max_score > 0) text += fmt::format("; {:g} more need a GPU", result.speed.max_score);
    return text;
}

std::string rate_text(const Timing& timing, Rate rate) {
    const double per_second = (rate == Rate::bytes ? timing.bytes : timing.flops) / timing.milliseconds / 1e6;
    std::string digits = fmt::format("{:.{}f}", per_second, per_second < 100 ? 2 : 0);
    for (auto at = static_cast<std::ptrdiff_t>(digits.size()) - 3; per_second >= 1000 && at > 0; at -= 3)
        digits.insert(at, ",");
    return digits + " " + words_for(rate);
}

std::string terminal_report(const Result& result, ReportStyle style) {
    Page page(style.colour);
    page.put(result.assignment + ": " + result.file, Ink::bold);
    page.line(result.device == DeviceKind::gpu ? " on the " + result.card
                                               : fmt::format(" on the emulator ({})", result.card));
    for (const Notice& notice : result.notices) page.paragraph(words_for(notice), 2, Ink::yellow);
    put_cases(page.gap(), result);
    const std::size_t shown = style.explain ? result.findings.size() : std::min(result.findings.size(), findings_shown);
    bool cause_shown = false;
    for (std::size_t i = 0; i < shown; ++i) {
        const Finding& finding = result.findings[i];
        FindingWords words = words_for(finding);
        // A picture of wrong values adds nothing once their cause has been named.
        if (cause_shown && words.advice.empty() && !style.explain) words.detail.clear();
        cause_shown |= finding.severity == Severity::error && finding.where.line != 0;
        put_finding(page, finding, words, result);
    }
    if (shown < result.findings.size())
        page.gap().line(
            fmt::format("{}; --explain shows all.", counted(result.findings.size() - shown, "more finding")), Ink::dim);
    put_printed(page, result);
    put_times(page, result);
    put_advice(page, result, style);
    if (!result.next_step.empty()) page.gap().line("Next step", Ink::bold).paragraph(result.next_step, 2);
    put_score(page, result);
    return page.text();
}

}  // namespace kgrade
