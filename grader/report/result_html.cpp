#include "report/result_html.hpp"

#include <algorithm>
#include <set>

#include "report/html/allowance.hpp"
#include "report/html/arrays_figure.hpp"
#include "report/html/assets.hpp"
#include "report/html/listing.hpp"
#include "report/html/race_figure.hpp"
#include "report/html/speed_figures.hpp"
#include "report/image_picture.hpp"
#include "report/words/story.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// For all of a page's results. The rest of its 2 MB is for the script, the styles and the grade.
constexpr std::size_t bytes_for_results = 1'800'000;
/// What each result has however little room there is: headings, links and remarks.
constexpr std::size_t bytes_of_frame = 2000;
constexpr std::size_t most_advice = 3;
constexpr const char* start_of_check = "<main class=\"check\">";

/// A compiler's message can be of any length.
std::string cut_short(const std::string& text, std::size_t most_bytes) {
    return text.size() <= most_bytes ? text : text.substr(0, most_bytes) + " [...]";
}

Markup folded_html(const std::string& summary, const Markup& body) {
    if (body.empty()) return {};
    return markup("<details class=\"folded\"><summary>{}</summary>\n{}</details>\n", summary, body);
}

std::string time_remark(const Timing& time, Rate rate) {
    std::string remark = fmt::format("{:.4g} ms, {}", time.milliseconds, rate_text(time, rate));
    if (time.copy_milliseconds) remark += fmt::format(", and {:.4g} ms of copies", *time.copy_milliseconds);
    if (time.reference_milliseconds > 0)
        remark += fmt::format("; the reference takes {:.4g} ms", time.reference_milliseconds);
    return remark;
}

Markup cases_html(const ResultView& view) {
    if (view.fails_as_one || view.cases.empty()) return {};
    Markup rows;
    for (const CaseView& one : view.cases) {
        const CaseResult& result = one.result;
        const std::string remark = result.timing ? time_remark(*result.timing, view.result.rate) : one.remark;
        rows += markup("<tr><td>{}<td>{}<td class=\"dim\">{}<td>{}\n", badge(name_of(result.verdict)), result.name,
                       result.sizes, remark);
    }
    return markup("<div class=\"scroll\"><table>\n{}</table></div>\n", rows);
}

Markup estimate_html(const SpeedView& view) {
    if (view.estimate.empty()) return {};
    return markup(
        "<p><b>Estimate for the {}.</b> {}</p>\n<p class=\"dim\">Not measured, and never in a score. {}</p>\n",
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

std::vector<MarginNote> margin_notes(const ResultView& view) {
    constexpr std::size_t most_bytes = 300;
    std::vector<MarginNote> notes;
    for (const FindingView& one : view.findings) {
        const Finding& finding = one.finding;
        if (finding.where.line == 0) continue;
        const std::string message = finding.folded ? "likely a symptom of another finding"
                                                   : std::string(split(one.words.message, '\n').front());
        notes.push_back({finding.where, finding.severity,
                         fmt::format("{}: {}", name_of(finding.severity), cut_short(message, most_bytes))});
        if (finding.folded || finding.related.line == 0 || finding.related == finding.where) continue;
        notes.push_back(
            {finding.related, finding.severity, fmt::format("part of the {}{}", name_of(finding.severity), one.place)});
    }
    if (!view.speed.wants_advice) return notes;
    for (std::size_t i = 0; i < std::min(view.speed.advice.size(), most_advice); ++i) {
        const AdviceView& advice = view.speed.advice[i];
        if (advice.where.line == 0 || std::ranges::count(notes, advice.where, &MarginNote::where) > 0) continue;
        notes.push_back({advice.where, Severity::note, advice.heading + ". " + advice.text});
    }
    return notes;
}

class ResultHtml {
public:
    ResultHtml(const ResultView& view, const Submission& submission, PagePart part)
        : view_(view),
          submission_(submission),
          prefix_(part.count > 1 ? fmt::format("part{}-", part.number) : ""),
          allowance_(std::max(bytes_for_results / part.count, bytes_of_frame) - bytes_of_frame) {}

    /// The sections draw on the allowance in the order of their worth.
    Markup whole() {
        const Result& result = view_.result;
        Markup notices = allowance_.charge(notices_html(allowance_.one_in(8)));
        const Markup findings = allowance_.charge(findings_html(allowance_.one_in(3)));
        const Markup cases = allowance_.if_room(cases_html(view_));
        const Markup speed = allowance_.if_room(speed_html());
        const Markup printed = allowance_.if_room(printed_html());
        Markup element;
        if (result.element) element = allowance_.if_room(markup("<pre>{}</pre>\n", story_text(*result.element)));
        Markup arrays;
        if (result.traced_case) arrays = allowance_.charge(arrays_figure(*result.traced_case, allowance_.one_in(2)));
        const Markup source = annotated_source(submission_, result, margin_notes(view_), prefix_, allowance_);
        if (allowance_.ran_out())
            notices += markup("<p class=\"dim\">The page has no room for all of this result.</p>\n");

        add_section("findings", "Findings", findings);
        add_section("element", "One element", element);
        add_section("arrays", "Where each output came from", arrays);
        add_section("speed", "Speed", speed);
        add_section("source", "Line by line", source);
        add_section("cases", "Cases", cases);
        add_section("printed", "What it printed", printed);
        return markup("{}<nav>{}</nav>\n{}", notices, links_, sections_);
    }

private:
    void add_section(const std::string& anchor, const char* heading, const Markup& body) {
        if (body.empty()) return;
        links_ += markup("<a href=\"#{}\">{}</a>", prefix_ + anchor, heading);
        sections_ += markup("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", prefix_ + anchor, heading, body);
    }

    [[nodiscard]] Markup notices_html(Allowance allowance) const {
        Markup all;
        if (view_.result.verdict == Verdict::not_graded)
            all += markup("<p>Not graded: {}.</p>\n", why_not_graded(view_.result));
        for (const std::string& notice : view_.notices) {
            const Markup paragraph = markup("<p class=\"dim\">{}</p>\n", notice);
            if (allowance.take(paragraph)) all += paragraph;
        }
        return all;
    }

    [[nodiscard]] Markup printed_html() const {
        if (!view_.printed) return {};
        return markup("<p class=\"dim\">In {}.</p>\n<pre tabindex=\"0\">{}</pre>\n", view_.printed->case_name,
                      view_.printed->text);
    }

    [[nodiscard]] Markup link_to_line(const SourceLine& where, const std::string& text) const {
        if (where.line == 0) return markup("{}", text);
        return markup("<a href=\"#{}\">{}</a>", line_anchor(submission_, where, prefix_), text);
    }

    [[nodiscard]] Markup places_html(const Finding& finding) const {
        const std::set<SourceLine> places{finding.where, finding.related};
        Markup all;
        if (finding.where.line != 0) all += excerpt(submission_, finding.where.file, places);
        if (finding.related.line != 0 && finding.related.file != finding.where.file)
            all +=
                markup("<p>And in {}:</p>{}", finding.related.file, excerpt(submission_, finding.related.file, places));
        return all;
    }

    [[nodiscard]] Markup finding_html(const FindingView& view) const {
        constexpr std::size_t most_bytes = 6000;
        const Finding& finding = view.finding;
        Markup body = markup("<h3>{}", view.heading);
        if (finding.where.line != 0) body += markup(" at {}", link_to_line(finding.where, place_text(finding.where)));
        body += markup("</h3>\n<p class=\"message\">{}</p>\n{}{}", cut_short(view.words.message, most_bytes),
                       places_html(finding), race_figure(finding));
        if (!view.words.advice.empty()) body += markup("<p>{}</p>\n", view.words.advice);
        if (!view.scope.empty()) body += markup("<p class=\"dim\">{}</p>\n", view.scope);
        const ErrorMap* image = view.image();
        if (image != nullptr) body += image_html(*image, finding.subject.storage.value_or(Storage{}));
        const std::string detail = image != nullptr ? view.values_beside_image() : view.words.detail;
        if (!detail.empty()) body += markup("<pre>{}</pre>\n", cut_short(detail, most_bytes));
        if (!view.words.more.empty())
            body += folded_html("More", markup("<pre>{}</pre>", cut_short(view.words.more, most_bytes)));
        return markup("<article class=\"finding {}\" tabindex=\"-1\">{}</article>\n", name_of(finding.severity), body);
    }

    /// The causes are the first to draw on the allowance, and the first of them may go beyond it.
    [[nodiscard]] Markup findings_html(Allowance allowance) const {
        const std::vector<FindingView>& findings = view_.findings;
        std::vector<Markup> shown(findings.size());
        for (const bool folded : {false, true}) {
            for (std::size_t i = 0; i < findings.size() && !allowance.ran_out(); ++i) {
                if (findings[i].finding.folded != folded) continue;
                const Markup finding = finding_html(findings[i]);
                if (allowance.take(finding) || (i == 0 && allowance_.has_room_for(finding))) shown[i] = finding;
            }
        }
        Markup all;
        for (std::size_t next = 0; next < findings.size();) {
            const std::size_t cause = next++;
            Markup symptoms;
            for (; next < findings.size() && findings[next].finding.folded; ++next) symptoms += shown[next];
            all += markup("{}{}", shown[cause], folded_html(findings[cause].consequences, symptoms));
        }
        const auto left_out = std::ranges::count_if(shown, &Markup::empty);
        if (left_out > 0)
            all += markup("<p class=\"dim\">There is no room for {}.</p>\n", counted(left_out, "more finding"));
        return all;
    }

    [[nodiscard]] Markup advice_html() const {
        const SpeedView& speed = view_.speed;
        Markup all;
        for (std::size_t i = 0; i < std::min(speed.advice.size(), most_advice); ++i) {
            const AdviceView& advice = speed.advice[i];
            Markup body = markup("<h3>{}</h3>\n<p>{}</p>\n", link_to_line(advice.where, advice.heading), advice.text);
            if (!advice.idea.empty()) body += markup("<p>{}</p>\n", advice.idea);
            if (i == 0 || advice.where != speed.advice[i - 1].where)
                body += excerpt(submission_, advice.where.file, {advice.where});
            all += markup("<article class=\"finding note\">{}</article>\n", body);
        }
        if (!speed.why_no_advice.empty()) all += markup("<p>{}</p>\n", speed.why_no_advice);
        all += work_html(speed);
        if (!speed.stored_next_step.empty()) all += markup("<p><b>Next step.</b> {}</p>\n", speed.stored_next_step);
        if (all.empty()) return {};
        return markup("<h3>To make it faster</h3>\n{}", all);
    }

    [[nodiscard]] Markup speed_html() const {
        const SpeedView& speed = view_.speed;
        Markup all = estimate_html(speed);
        if (!speed.limits.empty())
            all += markup("<p>By a model of the {}: {}</p>\n", speed.card, join(speed.limits, " "));
        const Markup figures = markup("{}{}", ladder_figure(view_.result), limits_figure(view_.result));
        if (!figures.empty()) all += markup("<div class=\"columns\">{}</div>\n", figures);
        if (speed.wants_advice) all += advice_html();
        return all;
    }

    const ResultView& view_;
    const Submission& submission_;
    std::string prefix_;
    Allowance allowance_;
    Markup links_;
    Markup sections_;
};

std::string title_of_check(const Result& result) { return fmt::format("{}: {}", result.assignment, result.file); }

Markup standing_html(const Result& result) {
    const auto passed = std::ranges::count(result.cases, Verdict::pass, &CaseResult::verdict);
    Markup standing = badge(name_of(result.verdict));
    if (result.score) {
        standing += markup(" &middot; {} &middot; {} of {} pass", score_text(result), passed,
                           counted(result.cases.size(), "case"));
    }
    return markup("{} <span class=\"dim\">&middot; on the {}</span>", standing, device_text(result));
}

}  // namespace

Markup result_html(const ResultView& view, const Submission& submission, PagePart part) {
    return ResultHtml(view, submission, part).whole();
}

Markup part_banner(std::size_t number, const std::string& heading) {
    return markup("<h1 class=\"part\" id=\"part{}\">{}</h1>\n", number, heading);
}

Markup badge(std::string_view verdict) {
    return markup(R"(<span class="badge {}">{}</span>)", verdict, replace_all(verdict, "_", " "));
}

std::string check_page(const std::vector<CheckedFile>& files) {
    const bool has_parts = files.size() != 1;
    const std::string title = has_parts ? counted(files.size(), "file") + " checked" : title_of_check(files[0].result);
    Markup contents;
    Markup parts;
    std::size_t number = 0;
    for (const auto& [result, submission] : files) {
        ++number;
        if (has_parts) {
            contents += markup("<p><a href=\"#part{}\">{}</a> &middot; {}</p>\n", number, title_of_check(result),
                               badge(name_of(result.verdict)));
            parts += part_banner(number, title_of_check(result));
        }
        parts += markup("<p>{}</p>\n{}", standing_html(result),
                        result_html(ResultView(result), submission, {number, files.size()}));
    }
    return html_page(title, markup("{}<h1>{}</h1>\n{}{}</main>", Markup{start_of_check}, title, contents, parts),
                     result_page_assets());
}

bool is_check_page(std::string_view text) { return contains(text, fmt::format("</style>\n{}", start_of_check)); }

}  // namespace kgrade
