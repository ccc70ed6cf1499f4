#include "classroom/grades/redaction.hpp"
#include "classroom/pages/feedback.hpp"
#include "classroom/words/words.hpp"
#include "report/html/assets.hpp"
#include "report/markup.hpp"
#include "report/result_html.hpp"

namespace kgrade {
namespace {

Markup where_it_ran(const PartGrade& part) {
    if (!part.record) return {};
    const Result& result = part.record->result;
    return markup("<p class=\"dim\">{}, on the {}, with CUDA {}</p>\n", part.work->file, device_text(result),
                  result.toolkit);
}

/// The first lines link to the sections of that many parts.
Markup sum_table(const std::vector<GradeLine>& lines, std::size_t linked = 0) {
    if (lines.empty()) return {};
    Markup rows;
    for (std::size_t at = 0; at < lines.size(); ++at) {
        const GradeLine& line = lines[at];
        const Markup label = markup(at < linked ? R"(<a href="#part{1}">{0}</a>)" : "{0}", line.label, at + 1);
        rows += markup("<tr><th>{}<td>{}\n", label, markup(line.is_total ? "<b>{}</b>" : "{}", line.text));
    }
    return markup("<table class=\"sum\">\n{}</table>\n", rows);
}

Markup part_report(const Gradebook& book, const Grade& grade, const PartGrade& part, PagePart place = {}) {
    if (!part.record) return markup("<p>{}</p>\n", why_no_result(grade, part));
    Markup report;
    if (part.question) report += markup("<p>{}</p>\n", words_of_question(*part.question));
    const Submission source = part.lost_source() ? Submission() : book.folder().source_of(*grade.student, part.name());
    report += result_html(ResultView(for_student(part.record->result)), source, place);
    return report;
}

Markup part_sections(const Gradebook& book, const Grade& grade) {
    Markup sections;
    std::size_t number = 0;
    for (const PartGrade& part : grade.parts) {
        sections += part_banner(++number, part_heading(part));
        sections += markup("<p>{} &middot; {}</p>\n{}{}{}", badge(name_of(part.status())), words_of_weight(part),
                           where_it_ran(part), sum_table(result_lines(part)),
                           part_report(book, grade, part, {number, grade.parts.size()}));
    }
    return sections;
}

}  // namespace

std::string feedback_html(const Gradebook& book, const Grade& grade) {
    const Student& student = *grade.student;
    Markup page = markup("<h1>{}</h1>\n<p>{} &middot; {}</p>\n", book.title(), full_name(student),
                         badge(name_of(grade.status())));
    const std::vector<GradeLine> lines = grade_lines(grade, book.policy());
    if (grade.has_several_parts()) {
        page += markup("{}{}", sum_table(lines, grade.parts.size()), part_sections(book, grade));
    } else {
        const PartGrade& part = grade.parts.front();
        page += markup("{}{}{}", where_it_ran(part), sum_table(lines), part_report(book, grade, part));
    }
    return html_page(book.title() + ": " + full_name(student), page, result_page_assets());
}

}  // namespace kgrade
