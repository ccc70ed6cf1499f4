#include "report/terminal.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/counts.hpp"
#include "report/image_picture.hpp"
#include "report/speed_report.hpp"
#include "report/table.hpp"
#include "system/page.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr std::size_t findings_shown = 8;
constexpr std::size_t findings_in_brief = 3;
constexpr std::size_t cases_in_brief = 6;
constexpr std::size_t printed_lines_shown = 12;
constexpr std::size_t score_column = 13;

const char* case_mark(Verdict verdict) {
    if (verdict == Verdict::pass) return "pass";
    return verdict == Verdict::fail ? "FAIL" : "----";
}

void put_heading(Page& page, const ResultView& view) {
    const Result& result = view.result;
    page.put(result.assignment + ": " + result.file, Ink::bold).put(" on the " + device_text(result));
    if (result.device == DeviceKind::emulator) page.put(fmt::format(" ({})", result.card));
    page.end_line();
    for (const std::string& notice : view.notices) page.paragraph(notice, 2, Ink::yellow);
    page.gap();
}

void put_table_of_cases(Page& page, const ResultView& view) {
    Table table(std::vector<Column>(4, {Align::left}));
    for (const CaseView& one : view.cases) {
        const Verdict verdict = one.result.verdict;
        table.add_row(
            {{case_mark(verdict), ink_of(verdict)}, one.result.name, {one.result.sizes, Ink::dim}, one.remark});
    }
    table.put_on(page, 2);
}

void put_cases_by_verdict(Page& page, const Result& result) {
    for (const Verdict verdict : {Verdict::pass, Verdict::fail, Verdict::not_graded}) {
        std::vector<std::string> names;
        for (const CaseResult& one : result.cases) {
            if (one.verdict == verdict) names.push_back(one.name);
        }
        if (names.empty()) continue;
        page.tab(2)
            .put(case_mark(verdict), ink_of(verdict))
            .line(fmt::format(" {:>3}: {}", names.size(), join(names, ", ")));
    }
}

void put_cases(Page& page, const ResultView& view, ReportStyle style) {
    const Result& result = view.result;
    if (style.brief && result.verdict == Verdict::fail && result.cases.size() > cases_in_brief) {
        return put_cases_by_verdict(page, result);
    }
    put_table_of_cases(page, view);
    if (!result.needs_gpu.empty() && !result.cases.empty()) {
        page.paragraph("Too large to run in full without a GPU: " + join(result.needs_gpu, ", "), 2, Ink::dim);
    }
    std::vector<std::string> checks;
    checks.reserve(result.checks.size());
    for (const Check check : result.checks) checks.push_back(words_for(check));
    if (!checks.empty()) page.paragraph("Checked on the emulator: " + join(checks, ", "), 2, Ink::dim);
}

void put_source_line(Page& page, const SourceLine& where, const std::string& text, const std::string& own_file) {
    if (where.line == 0 || text.empty()) return;
    const std::string label = where.file == own_file ? std::to_string(where.line) : place_text(where);
    page.put(fmt::format("  {:>5} | ", label), Ink::dim).line(text);
}

/// A finding's line and the related one, in the order that they stand in the file.
void put_source_lines(Page& page, const Finding& finding) {
    const std::string& file = finding.where.file;
    const bool related_first = finding.related.file == file && finding.related.line < finding.where.line;
    if (related_first) put_source_line(page, finding.related, finding.related_source, file);
    put_source_line(page, finding.where, finding.source, file);
    if (related_first || finding.related == finding.where) return;
    put_source_line(page, finding.related, finding.related_source, file);
}

void put_finding(Page& page, const FindingView& view, const std::string& file, ReportStyle style) {
    put_start_of_finding(page, view.finding, view.words, file);
    page.paragraph(view.words.advice, 2).paragraph(view.scope, 2, Ink::dim).paragraph(view.consequences, 2, Ink::dim);
    constexpr std::string_view margin = "    ";
    if (style.explain && !view.words.more.empty()) page.gap().block(view.words.more, margin);
    if (view.words.detail.empty() || (view.detail_is_redundant && !style.explain)) return;
    if (style.colour && view.image() != nullptr) {
        put_image(page.gap(), *view.image(), view.finding.subject.storage.value_or(Storage{}), margin.size());
        const std::string values = view.values_beside_image();
        if (!values.empty()) page.gap().block(values, margin);
    } else {
        page.gap().block(view.words.detail, margin);
    }
}

void put_findings(Page& page, const ResultView& view, ReportStyle style) {
    const std::size_t most = style.brief ? findings_in_brief : findings_shown;
    std::size_t shown = 0;
    for (const FindingView& one : view.findings) {
        if (!style.explain && (one.finding.folded || shown == most)) continue;
        put_finding(page, one, view.result.file, style);
        ++shown;
    }
    const std::size_t left_out = view.findings.size() - shown;
    if (left_out > 0) page.gap().line(counted(left_out, "more finding") + "; --explain shows all.", Ink::dim);
}

void put_printed(Page& page, const PrintedView& printed) {
    page.gap().put("Your code printed", Ink::bold).put(" in " + printed.case_name);
    if (printed.other_cases > 0) {
        page.put(fmt::format(" (and in {}; see --json)", counted(printed.other_cases, "other case")), Ink::dim);
    }
    page.end_line();
    const std::vector<std::string_view> lines = split(trim(printed.text), '\n');
    for (std::size_t i = 0; i < std::min(lines.size(), printed_lines_shown); ++i) page.block(lines[i], "  | ");
    if (lines.size() > printed_lines_shown) page.line("  | [...]", Ink::dim);
}

std::vector<TableCell> time_row(const std::string& case_name, const Timing& time, Rate rate) {
    std::string reference = "-";
    std::string ratio = "-";
    if (time.reference_milliseconds > 0) {
        reference = fmt::format("{:.4f} ms", time.reference_milliseconds);
        ratio = fmt::format("{:.3f}", time.ratio);
    }
    return {"  " + case_name,
            fmt::format("{:.4f} ms", time.milliseconds),
            fmt::format("{:.2f}%", 100 * time.spread),
            rate_text(time, rate),
            reference,
            ratio,
            std::to_string(time.samples)};
}

void put_times(Page& page, const Result& result) {
    Table table({{Align::left, 16},
                 {Align::right, 10},
                 {Align::right, 7},
                 {Align::right, 15},
                 {Align::right, 12},
                 {Align::right, 6}});
    table.add_row({"Time", "median", "spread", "rate", "reference", "ratio", "samples"}, Ink::bold);
    std::vector<Timing> times;
    for (const CaseResult& one : result.cases) {
        if (!one.timing) continue;
        table.add_row(time_row(one.name, *one.timing, result.rate));
        times.push_back(*one.timing);
    }
    if (times.empty()) return;
    constexpr std::size_t heading_row = 0;
    constexpr std::size_t no_indent = 0;
    page.gap();
    table.put_row_on(page, heading_row, no_indent);
    for (std::size_t i = 0; i < times.size(); ++i) {
        table.put_row_on(page, heading_row + 1 + i, no_indent);
        if (const std::optional<double> copies = times[i].copy_milliseconds) {
            page.tab(4).line(
                fmt::format("copies to and from the host take {:.4g} ms more, which does not count", *copies),
                Ink::dim);
        }
        if (times[i].dropped == 0) continue;
        page.tab(4).line(counted(times[i].dropped, "more sample") + " left out as throttled or disturbed", Ink::dim);
    }
}

void put_score(Page& page, const Result& result) {
    page.gap();
    if (result.verdict == Verdict::not_graded) {
        page.line("NOT GRADED", Ink::yellow).paragraph(why_not_graded(result), 2);
        return;
    }
    const auto passed = std::count_if(result.cases.begin(), result.cases.end(),
                                      [](const CaseResult& one) { return one.verdict == Verdict::pass; });
    page.put("Correctness").tab(score_column).put(subscore_text(result.correctness));
    page.line(fmt::format(" ({} of {} pass)", passed, counted(result.cases.size(), "case")));
    if (result.speed.max_score > 0) page.put("Speed").tab(score_column).line(speed_text(result));
    page.put(result.verdict == Verdict::pass ? "PASS" : "FAIL", ink_of(result.verdict));
    page.tab(score_column).line(score_text(result), Ink::bold);
}

}  // namespace

Ink ink_of(Verdict verdict) {
    if (verdict == Verdict::pass) return Ink::green;
    return verdict == Verdict::fail ? Ink::red : Ink::yellow;
}

Ink ink_of(Severity severity) {
    if (severity == Severity::error) return Ink::red;
    return severity == Severity::warning ? Ink::yellow : Ink::bold;
}

void put_start_of_finding(Page& page, const Finding& finding, const FindingWords& words, const std::string& file) {
    page.gap().whole(headline_place(finding, file), Ink::bold);
    page.whole(name_of(finding.severity), ink_of(finding.severity)).whole(headline_message(finding, words)).end_line();
    put_source_lines(page, finding);
}

std::string terminal_report(const Result& result, ReportStyle style) {
    const ResultView view(result);
    Page page(style.colour);
    put_heading(page, view);
    if (!view.fails_as_one) put_cases(page, view, style);
    put_findings(page, view, style);
    if (view.printed) put_printed(page, *view.printed);
    put_times(page, result);
    put_speed(page, view.speed, style.explain);
    if (style.explain) put_counts(page, result);
    if (style.totals || result.verdict == Verdict::not_graded) put_score(page, result);
    return page.text();
}

}  // namespace kgrade
