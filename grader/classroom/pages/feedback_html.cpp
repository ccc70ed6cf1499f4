#include <algorithm>
#include <set>

#include "classroom/grades/redaction.hpp"
#include "classroom/pages/feedback.hpp"
#include "report/markup.hpp"
#include "report/speed_advice.hpp"
#include "report/terminal.hpp"
#include "report/words.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr int context_lines = 2;

/// The `flagged` lines of a file with their neighbours, or all of it.
Markup listing(const Submission& submission, const std::string& file, const std::set<SourceLine>& flagged, bool whole) {
    const auto header = submission.headers.find(file);
    if (file != submission.name && header == submission.headers.end()) return {};
    std::string_view text = file == submission.name ? submission.text : header->second;
    while (text.ends_with('\n')) text.remove_suffix(1);
    Markup lines;
    int number = 0;
    int last_shown = 0;
    for (const std::string_view line : split(text, '\n')) {
        const auto near = flagged.lower_bound({file, ++number - context_lines});
        if (!whole && (near == flagged.end() || *near > SourceLine{file, number + context_lines})) continue;
        if (last_shown != 0 && last_shown + 1 != number) lines += markup("<span data-line=\"...\">\n</span>");
        last_shown = number;
        lines += markup("<span data-line=\"{}\"{}>{}\n</span>", number,
                        Markup{flagged.contains({file, number}) ? " class=\"flagged\"" : ""}, line.substr(0, 1000));
    }
    return last_shown == 0 ? Markup() : markup("<pre>{}</pre>\n", lines);
}

Markup finding_block(const Finding& finding, const Result& result, const Submission& submission) {
    const std::set<SourceLine> places{finding.where, finding.related};
    const FindingWords words = words_for(finding);
    Markup body = markup(
        "<h3>{}: {}{}</h3>\n<p>{}</p>\n", name_of(finding.severity), name_of(finding.kind),
        finding.where.line == 0 ? "" : fmt::format(" at {}:{}", finding.where.file, finding.where.line), words.message);
    if (finding.where.line != 0) body += listing(submission, finding.where.file, places, false);
    if (finding.related.line != 0 && finding.related.file != finding.where.file) {
        body += markup("<p>And in {}:</p>{}", finding.related.file,
                       listing(submission, finding.related.file, places, false));
    }
    if (!words.advice.empty()) body += markup("<p>{}</p>\n", words.advice);
    for (const CaseResult& one : result.cases) {
        if (finding.cases.empty() || one.name != finding.cases[0]) continue;
        body += markup("<p class=\"dim\">In {}{}{}.</p>\n", one.name, one.sizes.empty() ? "" : " (" + one.sizes + ")",
                       finding.cases.size() == 1 ? "" : ", and in " + counted(finding.cases.size() - 1, "other case"));
    }
    if (!words.detail.empty()) body += markup("<pre>{}</pre>\n", words.detail);
    return markup("<div class=\"finding {}\">{}</div>\n", name_of(finding.severity), body);
}

Markup case_table(const Result& result) {
    Markup rows;
    for (const CaseResult& one : result.cases) {
        std::set<std::string> kinds;
        for (const Finding& finding : result.findings) {
            if (finding.severity == Severity::error &&
                std::count(finding.cases.begin(), finding.cases.end(), one.name) > 0)
                kinds.emplace(name_of(finding.kind));
        }
        std::string remark = one.too_slow ? "too slow to finish" : join({kinds.begin(), kinds.end()}, ", ");
        if (one.timing) {
            remark = fmt::format("{:.4g} ms, {}", one.timing->milliseconds, rate_text(*one.timing, result.rate));
            if (one.timing->reference_milliseconds > 0)
                remark += fmt::format("; the reference takes {:.4g} ms", one.timing->reference_milliseconds);
        }
        rows += markup("<tr><td>{}<td>{}<td class=\"dim\">{}<td>{}\n", badge(name_of(one.verdict)), one.name, one.sizes,
                       remark);
    }
    return markup("<h2>Cases</h2>\n<div class=\"scroll\"><table>\n{}</table></div>\n", rows);
}

Markup speed_section(const Result& result, const Submission& submission) {
    constexpr std::size_t advice_shown = 3;
    if (result.verdict != Verdict::pass || result.speed.score >= result.speed.max_score) return {};
    Markup all;
    const std::vector<SpeedAdvice> advice = speed_advice(result);
    for (std::size_t at = 0; at < std::min(advice.size(), advice_shown); ++at) {
        const SourceLine& where = advice[at].where;
        all += markup("<div class=\"finding note\"><p>{}</p>{}</div>\n", advice[at].text,
                      listing(submission, where.file, {where}, false));
    }
    if (!result.next_step.empty()) all += markup("<p><b>Next step.</b> {}</p>\n", result.next_step);
    return all.text.empty() ? all : markup("<h2>To make it faster</h2>\n{}", all);
}

Markup result_sections(const Result& result, const Submission& submission) {
    Markup page;
    if (result.verdict == Verdict::not_graded) page += markup("<p>Not graded: {}.</p>\n", why_not_graded(result));
    if (!result.findings.empty()) page += markup("<h2>Findings</h2>\n");
    std::set<SourceLine> flagged;
    for (const Finding& finding : result.findings) {
        page += finding_block(finding, result, submission);
        flagged.insert({finding.where, finding.related});
    }
    page += speed_section(result, submission);
    // A failed build is one failure, and not twenty.
    const bool built = result.findings.empty() || !result.findings[0].cases.empty() || !has_error(result.findings);
    if (built && !result.cases.empty()) page += case_table(result);
    const auto prints = std::find_if(result.cases.begin(), result.cases.end(),
                                     [](const CaseResult& one) { return !one.printed.empty(); });
    if (prints != result.cases.end())
        page += markup("<h2>Printed in {}</h2>\n<pre>{}</pre>\n", prints->name, prints->printed);
    page += markup("<h2>What was graded</h2>\n<h3>{}</h3>\n{}", submission.name,
                   listing(submission, submission.name, flagged, true));
    for (const auto& [path, text] : submission.headers)
        page += markup("<h3>{}</h3>\n{}", path, listing(submission, path, flagged, true));
    return page;
}

}  // namespace

std::string feedback_html(const Gradebook& book, const Grade& grade) {
    const Student& student = *grade.student;
    Markup page =
        markup("<h1>{}</h1>\n<p>{} &middot; {}</p>\n", book.title(), full_name(student), badge(grade.verdict()));
    if (grade.record) {
        const Result& result = grade.record->result;
        page += markup("<p class=\"dim\">{}, on the {}, with CUDA {}</p>\n", student.file,
                       result.device == DeviceKind::gpu ? result.card : "emulator", result.toolkit);
    }
    Markup rows;
    for (const GradeLine& line : book.lines_of(grade))
        rows +=
            markup(line.label == "Grade" ? "<tr><th>{}<td><b>{}</b>\n" : "<tr><th>{}<td>{}\n", line.label, line.text);
    page += markup("<table class=\"sum\">\n{}</table>\n", rows);
    page += grade.record ? result_sections(for_student(grade.record->result), book.folder().source_of(student))
                         : markup("<p>{}</p>\n", why_no_result(student));
    return html_page(book.title() + ": " + full_name(student), page, false);
}

}  // namespace kgrade
