#include <algorithm>

#include "classroom/pages/feedback.hpp"
#include "classroom/pages/staff.hpp"
#include "report/markup.hpp"
#include "report/page_style.hpp"
#include "report/result_html.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// Sorts and filters the table of students.
constexpr const char* student_table_script = R"js(
const table = document.getElementById("students"), rows = [...table.tBodies[0].rows], heads = [...table.tHead.rows[0].cells];
heads.forEach((head, column) => head.addEventListener("click", () => {
  const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  heads.forEach(other => other.removeAttribute("aria-sort"));
  head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const text = row => row.cells[column].textContent;
  const order = head.classList.contains("number") ? (a, b) => parseFloat(a) - parseFloat(b)
                                                  : new Intl.Collator(undefined, {numeric: true}).compare;
  rows.sort((a, b) => !text(a) - !text(b) || sign * order(text(a), text(b)) || 0);
  table.tBodies[0].append(...rows);
}));
document.getElementById("filter").addEventListener("input", event => {
  for (const row of rows) row.hidden = !row.textContent.toLowerCase().includes(event.target.value.toLowerCase());
});
)js";

Markup link_to(const Student& student, const std::string& text) {
    return markup(R"(<a href="feedback/{}.html">{}</a>)",
                  replace_all(replace_all(file_name_for(student.id), "%", "%25"), " ", "%20"), text);
}

Markup links_to(const std::vector<const Grade*>& grades) {
    Markup links;
    for (const Grade* grade : grades) {
        const Student& student = *grade->student;
        links += markup("{}{}", links.text.empty() ? "" : ", ",
                        link_to(student, student.name.empty() ? student.id : student.name));
    }
    return grades.size() <= 8 ? links
                              : markup("<details><summary>{} students</summary>{}</details>", grades.size(), links);
}

Markup tiles(const std::vector<Grade>& grades, const ClassStatistics& statistics) {
    Markup all = markup("<div><b>{}</b>students</div>", grades.size());
    for (const auto& [verdict, count] : {std::pair("pass", "pass"),
                                         {"fail", "fail"},
                                         {"not_graded", "not graded"},
                                         {"needs_decision", "to decide"},
                                         {"missing", "missing"}}) {
        if (statistics.count(verdict) > 0) all += markup("<div><b>{}</b>{}</div>", statistics.count(verdict), count);
    }
    if (!statistics.percents.empty()) all += markup("<div><b>{:.0f}%</b>median</div>", median_of(statistics.percents));
    return markup("<div class=\"tiles\">{}</div>\n", all);
}

Markup attention_list(const Gradebook& book, const std::vector<Grade>& grades) {
    // Those with the same trouble share a line, and those with no grade come first.
    std::map<std::pair<bool, std::string>, std::vector<const Grade*>> troubles;
    Markup items;
    for (const Grade& grade : grades) {
        const Student& student = *grade.student;
        for (const std::string& text : grade.attention) {
            if (!text.starts_with("needs a decision")) {
                troubles[{grade.score.has_value(), text}].push_back(&grade);
                continue;
            }
            items += markup("<li>{} {}{}<br><code>{}</code>\n", link_to(student, full_name(student)), text,
                            student.candidates.size() < 2 ? "" : ": " + join(student.candidates, ", "),
                            decision_command(book, student));
        }
        if (student.handed == SubmissionState::missing && !grade.score)
            troubles[{true, "handed in nothing, and has no grade"}].push_back(&grade);
    }
    for (const auto& [trouble, students] : troubles) {
        items += students.size() == 1
                     ? markup("<li>{} {}\n", link_to(*students[0]->student, full_name(*students[0]->student)),
                              trouble.second)
                     : markup("<li>Each of these {}: {}\n", trouble.second, links_to(students));
    }
    for (const FileFate& file : book.list().strays) {
        if (file.fate.starts_with("refused")) items += markup("<li>{} was {}\n", file.path, file.fate);
    }
    return markup("<h2>Needs attention</h2>\n{}\n",
                  items.text.empty() ? markup("<p class=\"dim\">Nothing.</p>") : markup("<ul>{}</ul>", items));
}

/// Ten bins from 0 to `top`, and one for all that reach it.
Markup histogram(const char* title, const std::string& caption, const std::vector<double>& values, double top) {
    if (values.empty()) return {};
    std::vector<int> counts(11);
    for (const double value : values)
        ++counts[static_cast<std::size_t>(std::clamp(value / top * 10 + 1e-9, 0.0, 10.0))];
    const double most = *std::max_element(counts.begin(), counts.end());
    Markup bins;
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
        bins += markup(R"(<div>{}<i style="height:{:.2f}rem"></i><small>{:g}</small></div>)",
                       counts[bin] == 0 ? "" : std::to_string(counts[bin]), 7 * counts[bin] / most, top * bin / 10);
    }
    return markup("<section><h2>{}</h2><div class=\"bins\">{}</div><p class=\"dim\">{}</p></section>\n", title, bins,
                  caption);
}

Markup case_rates(const ClassStatistics& statistics) {
    if (statistics.cases.empty()) return {};
    Markup rows;
    for (const CaseRate& rate : statistics.cases) {
        rows += markup(
            "<tr><td>{} <span class=\"dim\">{}</span><td class=\"number\">{} of {}<td class=\"meter\">"
            "<i style=\"width:{:.0f}%\"></i>\n",
            rate.name, rate.hidden ? "hidden" : "", rate.passed, rate.judged, 100.0 * rate.passed / rate.judged);
    }
    return markup(
        "<section><h2>Pass rate by case</h2><table>\n{}</table><p class=\"dim\">Stubs and code that does not build are "
        "left out.</p></section>\n",
        rows);
}

Markup common_ground(const ClassStatistics& statistics) {
    Markup mistakes;
    for (const Mistake& mistake : statistics.mistakes) {
        mistakes += markup("<li><b>{} &times; {}</b>: {}<div class=\"dim\">For example: {}</div>\n",
                           mistake.students.size(), name_of(mistake.kind), links_to(mistake.students), mistake.example);
    }
    Markup same;
    for (const SameCode& code : statistics.same_code) {
        same += code.course_file.empty()
                    ? markup("<li>{}\n", links_to(code.students))
                    : markup("<li>As <code>{}</code>: {}\n", code.course_file, links_to(code.students));
    }
    Markup all;
    if (!mistakes.text.empty()) all += markup("<h2>Commonest mistakes</h2><ul>{}</ul>\n", mistakes);
    if (!same.text.empty()) {
        all += markup(
            "<h2>Identical device code</h2><p class=\"dim\">The same instructions, whatever the names, comments and "
            "layout. Short kernels often coincide, so this is a reason to look, not evidence.</p><ul>{}</ul>\n",
            same);
    }
    return markup("<section>{}</section>\n", all);
}

Markup student_row(const Grade& grade, bool timed) {
    const Student& student = *grade.student;
    const Result* result = grade.record && grade.record->result.score ? &grade.record->result : nullptr;
    const bool measured = result != nullptr && !result->speed_obstacle;
    std::vector<std::string> notes;
    if (const Finding* cause = first_cause(grade))
        notes.emplace_back(student.handed == SubmissionState::stub ? name_of(SubmissionState::stub)
                                                                   : name_of(cause->kind));
    if (grade.minutes_late > 0) notes.push_back("late, -" + points_text(grade.late_penalty));
    if (grade.minutes_late == 0 && student.marked_late) notes.emplace_back("marked late");
    if (grade.adjustment.due) notes.emplace_back("extension");
    if (student.chosen_by_staff) notes.emplace_back("file chosen by staff");
    if (grade.adjustment.override_score) notes.push_back("override: " + grade.adjustment.reason);
    const Markup speed = markup("<td class=\"number wide\">{}<td class=\"number wide\">{}",
                                measured ? points_text(result->speed.score) : "",
                                measured && result->ratio ? fmt::format("{:.3f}", *result->ratio) : "");
    return markup(
        "<tr><td>{}<td>{}<td>{}<td class=\"number\">{}<td class=\"number wide\">{}{}<td class=\"wide dim\">{}\n",
        link_to(student, student.id), student.name, badge(grade.verdict()),
        grade.score ? points_text(*grade.score) + "/" + points_text(grade.max_score) : "",
        result != nullptr ? points_text(result->correctness.score) : "", timed ? speed : Markup(), join(notes, "; "));
}

Markup student_table(const std::vector<Grade>& grades, bool timed) {
    Markup heads;
    for (const auto& [title, classes] : {std::pair<std::string, const char*>("Id", ""),
                                         {"Name", ""},
                                         {"Verdict", ""},
                                         {"Grade", "number"},
                                         {"Correctness", "number wide"},
                                         {"Speed", "number wide"},
                                         {"Ratio", "number wide"},
                                         {"Notes", "wide"}}) {
        if (timed || (title != "Speed" && title != "Ratio"))
            heads += markup("<th class=\"{}\"><button>{}</button>", classes, title);
    }
    Markup rows;
    for (const Grade& grade : grades) rows += student_row(grade, timed);
    return markup(
        "<h2>Students</h2>\n<input id=\"filter\" type=\"search\" placeholder=\"Filter\" aria-label=\"Filter\">\n"
        "<div class=\"scroll\"><table id=\"students\"><thead><tr>{}</thead><tbody>\n{}</tbody></table></div>\n",
        heads, rows);
}

Markup file_table(const ClassList& list) {
    Markup rows;
    const auto add = [&](const FileFate& file, const std::string& id) {
        rows += markup("<tr><td>{}<td>{}<td>{}\n", file.path, id, file.fate);
    };
    for (const FileFate& file : list.strays) add(file, "");
    for (const Student& student : list.students) {
        for (const FileFate& file : student.files) add(file, student.id);
    }
    return markup(
        "<h2>Files</h2>\n<details><summary>What became of each file in {}</summary><div class=\"scroll\"><table>\n{}"
        "</table></div></details>\n",
        fs::path(list.source).filename().string(), rows);
}

}  // namespace

std::string class_page(const Gradebook& book, const std::vector<Grade>& grades) {
    const ClassStatistics statistics(grades);
    const std::string card = book.folder().card();
    Markup page = markup("<h1>{}</h1>\n<p class=\"dim\">{} For staff only: this page names hidden cases.</p>\n",
                         book.title(), card.empty() ? "Speed was not measured." : "Timed on the " + card + ".");
    page += tiles(grades, statistics);
    if (statistics.lacking > 0) {
        page += markup("<p>{} still without speed or marks, and shown out of the points that were judged.</p>\n",
                       counted(statistics.lacking, "grade") + (statistics.lacking == 1 ? " is" : " are"));
    }
    page += attention_list(book, grades);
    page +=
        markup("<div class=\"columns\">{}{}</div>\n<div class=\"columns\">{}{}</div>\n",
               histogram("Scores", "Students by percentage; each bar starts at its label.", statistics.percents, 100),
               histogram("Speed", "Correct solutions by their share of the reference's speed.", statistics.ratios, 1),
               case_rates(statistics), common_ground(statistics));
    page += student_table(grades, !card.empty());
    page += file_table(book.list());
    return html_page(book.title() + ": the class", page, {result_page_style, student_table_script});
}

}  // namespace kgrade
