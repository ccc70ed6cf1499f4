#include "report/result_html.hpp"

#include <algorithm>
#include <set>

#include "report/image_picture.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

using FlaggedLines = std::set<SourceLine>;

/// The lines of one of the submission's files, without the empty ones at its end.
std::vector<std::string_view> source_lines(const Submission& submission, const std::string& file) {
    const auto header = submission.headers.find(file);
    if (file != submission.name && header == submission.headers.end()) return {};
    std::string_view text = file == submission.name ? submission.text : header->second;
    while (text.ends_with('\n')) text.remove_suffix(1);
    return split(text, '\n');
}

Markup listed_line(const SourceLine& where, std::string_view text, const FlaggedLines& flagged) {
    constexpr std::size_t most_bytes = 1000;
    const Markup attribute{flagged.contains(where) ? " class=\"flagged\"" : ""};
    return markup("<span data-line=\"{}\"{}>{}\n</span>", where.line, attribute, text.substr(0, most_bytes));
}

Markup full_listing(const Submission& submission, const std::string& file, const FlaggedLines& flagged) {
    Markup lines;
    int number = 0;
    for (const std::string_view line : source_lines(submission, file))
        lines += listed_line({file, ++number}, line, flagged);
    return markup("<h3>{}</h3>\n<pre>{}</pre>\n", file, lines);
}

/// The flagged lines of a file, with their neighbours.
Markup excerpt(const Submission& submission, const std::string& file, const FlaggedLines& flagged) {
    constexpr int context_lines = 2;
    Markup lines;
    int number = 0;
    int last_shown = 0;
    for (const std::string_view line : source_lines(submission, file)) {
        ++number;
        const auto nearest = flagged.lower_bound({file, number - context_lines});
        if (nearest == flagged.end() || *nearest > SourceLine{file, number + context_lines}) continue;
        if (last_shown != 0 && last_shown + 1 != number) lines += markup("<span data-line=\"...\">\n</span>");
        last_shown = number;
        lines += listed_line({file, number}, line, flagged);
    }
    if (lines.empty()) return {};
    return markup("<pre>{}</pre>\n", lines);
}

Markup finding_html(const FindingView& view, const Submission& submission) {
    const Finding& finding = view.finding;
    const FlaggedLines places{finding.where, finding.related};
    Markup body = markup("<h3>{}{}</h3>\n<p>{}</p>\n", view.heading, view.place, view.words.message);
    if (finding.where.line != 0) body += excerpt(submission, finding.where.file, places);
    if (finding.related.line != 0 && finding.related.file != finding.where.file) {
        body += markup("<p>And in {}:</p>{}", finding.related.file, excerpt(submission, finding.related.file, places));
    }
    if (!view.words.advice.empty()) body += markup("<p>{}</p>\n", view.words.advice);
    if (!view.scope.empty()) body += markup("<p class=\"dim\">{}</p>\n", view.scope);
    const ErrorMap* image = view.image();
    if (image != nullptr) body += image_html(*image, finding.subject.storage.value_or(Storage{}));
    const std::string detail = image != nullptr ? view.values_beside_image() : view.words.detail;
    if (!detail.empty()) body += markup("<pre>{}</pre>\n", detail);
    return markup("<div class=\"finding {}\">{}</div>\n", name_of(finding.severity), body);
}

std::string time_remark(const Timing& time, Rate rate) {
    std::string remark = fmt::format("{:.4g} ms, {}", time.milliseconds, rate_text(time, rate));
    if (time.copy_milliseconds) remark += fmt::format(", and {:.4g} ms of copies", *time.copy_milliseconds);
    if (time.reference_milliseconds > 0)
        remark += fmt::format("; the reference takes {:.4g} ms", time.reference_milliseconds);
    return remark;
}

Markup cases_html(const ResultView& view) {
    Markup rows;
    for (const CaseView& one : view.cases) {
        const CaseResult& result = one.result;
        const std::string remark = result.timing ? time_remark(*result.timing, view.result.rate) : one.remark;
        rows += markup("<tr><td>{}<td>{}<td class=\"dim\">{}<td>{}\n", badge(name_of(result.verdict)), result.name,
                       result.sizes, remark);
    }
    return markup("<h2>Cases</h2>\n<div class=\"scroll\"><table>\n{}</table></div>\n", rows);
}

Markup estimate_html(const SpeedView& view) {
    if (view.estimate.empty()) return {};
    return markup(
        "<h2>Estimate for the {}</h2>\n<p>{}</p>\n<p class=\"dim\">Not measured, and never in a score. {}</p>\n",
        view.card, join(view.estimate, " "), view.caveat);
}

Markup work_html(const SpeedView& view) {
    const auto row_html = [](const std::vector<std::string>& cells, bool stands_out) {
        const Markup tag{stands_out ? "th" : "td"};
        Markup row = markup("<tr><{}>{}", tag, cells.at(0));
        for (std::size_t i = 1; i < cells.size(); ++i) row += markup("<{} class=\"number\">{}", tag, cells[i]);
        return row;
    };
    if (view.work.empty()) return {};
    Markup rows;
    for (const WorkRow& row : view.work) rows += markup("{}\n", row_html(row.cells, row.is_own));
    return markup("<div class=\"scroll\"><table class=\"sum\"><thead>{}</thead>\n{}</table></div>\n",
                  row_html(view.work_headings, true), rows);
}

Markup advice_html(const SpeedView& view, const Submission& submission) {
    constexpr std::size_t most_shown = 3;
    Markup all;
    if (!view.limits.empty()) all += markup("<p>By a model of the {}: {}</p>\n", view.card, join(view.limits, " "));
    for (std::size_t i = 0; i < std::min(view.advice.size(), most_shown); ++i) {
        const AdviceView& advice = view.advice[i];
        Markup body = markup("<h3>{}</h3>\n<p>{}</p>\n", advice.heading, advice.text);
        if (!advice.idea.empty()) body += markup("<p>{}</p>\n", advice.idea);
        all += markup("<div class=\"finding note\">{}{}</div>\n", body,
                      excerpt(submission, advice.where.file, {advice.where}));
    }
    all += work_html(view);
    if (!view.stored_next_step.empty()) all += markup("<p><b>Next step.</b> {}</p>\n", view.stored_next_step);
    if (all.empty()) return {};
    return markup("<h2>To make it faster</h2>\n{}", all);
}

}  // namespace

Markup result_html(const ResultView& view, const Submission& submission) {
    Markup page;
    if (view.result.verdict == Verdict::not_graded)
        page += markup("<p>Not graded: {}.</p>\n", why_not_graded(view.result));
    for (const std::string& notice : view.notices) page += markup("<p class=\"dim\">{}</p>\n", notice);
    if (!view.findings.empty()) page += markup("<h2>Findings</h2>\n");
    FlaggedLines flagged;
    for (const FindingView& one : view.findings) {
        page += finding_html(one, submission);
        flagged.insert({one.finding.where, one.finding.related});
    }
    page += estimate_html(view.speed);
    if (view.speed.wants_advice) page += advice_html(view.speed, submission);
    if (!view.fails_as_one && !view.cases.empty()) page += cases_html(view);
    if (view.printed)
        page += markup("<h2>Printed in {}</h2>\n<pre>{}</pre>\n", view.printed->case_name, view.printed->text);
    page += markup("<h2>What was graded</h2>\n{}", full_listing(submission, submission.name, flagged));
    for (const auto& [path, text] : submission.headers) page += full_listing(submission, path, flagged);
    return page;
}

Markup badge(std::string_view verdict) {
    return markup(R"(<span class="badge {}">{}</span>)", verdict, replace_all(verdict, "_", " "));
}

}  // namespace kgrade
