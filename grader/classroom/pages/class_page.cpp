#include <fmt/core.h>

#include <algorithm>

#include "classroom/grades/statistics.hpp"
#include "classroom/pages/concerns.hpp"
#include "classroom/pages/feedback.hpp"
#include "classroom/pages/staff.hpp"
#include "classroom/words/words.hpp"
#include "report/html/assets.hpp"
#include "report/markup.hpp"
#include "report/result_html.hpp"
#include "report/words.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

Markup link_to(const Student& student, const std::string& text) {
    std::string address = replace_all(file_name_for(student.id), "%", "%25");
    address = replace_all(address, " ", "%20");
    return markup(R"(<a href="feedback/{}.html">{}</a>)", address, text);
}

/// A long list is folded.
Markup links_to(const std::vector<const Grade*>& grades) {
    constexpr std::size_t most_unfolded = 8;
    Markup links;
    for (const Grade* grade : grades) {
        const Student& student = *grade->student;
        if (!links.empty()) links += Markup{", "};
        links += link_to(student, student.name.empty() ? student.id : student.name);
    }
    if (grades.size() <= most_unfolded) return links;
    return markup("<details><summary>{} students</summary>{}</details>", grades.size(), links);
}

Markup tiles(const std::vector<Grade>& grades, const ClassStatistics& statistics) {
    Markup all = markup("<div><b>{}</b>students</div>", grades.size());
    for (const StatusTally& tally : status_tallies) {
        if (!statistics.statuses.contains(tally.status)) continue;
        all += markup("<div><b>{}</b>{}</div>", statistics.statuses.at(tally.status), tally.label);
    }
    if (!statistics.percents.empty()) all += markup("<div><b>{:.0f}%</b>median</div>", median_of(statistics.percents));
    return markup("<div class=\"tiles\">{}</div>\n", all);
}

Markup decision_item(const Gradebook& book, const Grade& grade, const Concern& concern) {
    const Student& student = *grade.student;
    const PartWork& work = concern.part.empty() ? *grade.parts.front().work : student.work_on(concern.part);
    const bool is_unclear = concern.question->reason == Question::Reason::unclear_part;
    std::string words = words_for(concern);
    if (work.open_question && (work.candidates.size() > 1 || is_unclear)) words += ": " + join(work.candidates, ", ");
    const Markup otherwise = markup(concern.part.empty() ? "" : ", or <code>--missing</code> for no file");
    return markup("<li>{} {}<br><code>{}</code>{}\n", link_to(student, full_name(student)), words,
                  decision_command(book, student, concern.part), otherwise);
}

Markup concern_item(const SharedConcern& concern) {
    if (concern.grades.size() > 1) return markup("<li>Each of these {}: {}\n", concern.words, links_to(concern.grades));
    const Student& student = *concern.grades.front()->student;
    return markup("<li>{} {}\n", link_to(student, full_name(student)), concern.words);
}

Markup attention_list(const Gradebook& book, const std::vector<Grade>& grades) {
    Markup items;
    ConcernList concerns;
    for (const Grade& grade : grades) {
        for (const Concern& concern : grade.concerns) {
            if (concern.reason == Concern::Reason::needs_decision) {
                items += decision_item(book, grade, concern);
            } else {
                concerns.add(grade, concern);
            }
        }
        if (grade.status() == GradeStatus::missing && !grade.score)
            concerns.add_remark(grade, "handed in nothing, and has no grade");
    }
    for (const SharedConcern& concern : concerns.entries()) items += concern_item(concern);
    for (const FileFate& file : book.list().strays) {
        if (file.use == FileUse::refused) items += markup("<li>{} was {}\n", file.path, words_for(file));
    }
    if (items.empty()) return markup("<h2>Needs attention</h2>\n<p class=\"dim\">Nothing.</p>\n");
    return markup("<h2>Needs attention</h2>\n<ul>{}</ul>\n", items);
}

/// Ten bins from 0 to `top`, and one for all that reach it.
Markup histogram(const char* title, const std::string& caption, const std::vector<double>& values, double top) {
    if (values.empty()) return {};
    constexpr double bin_count = 10;
    constexpr double rounding_slack = 1e-9;
    constexpr double tallest_rem = 7;
    std::vector<int> counts(static_cast<std::size_t>(bin_count) + 1);
    for (const double value : values) {
        const double bin = std::clamp(value / top * bin_count + rounding_slack, 0.0, bin_count);
        ++counts[static_cast<std::size_t>(bin)];
    }
    const double most = *std::max_element(counts.begin(), counts.end());
    Markup bins;
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
        const std::string label = counts[bin] == 0 ? "" : std::to_string(counts[bin]);
        bins += markup(R"(<div>{}<i style="height:{:.2f}rem"></i><small>{:g}</small></div>)", label,
                       tallest_rem * counts[bin] / most, top * bin / bin_count);
    }
    return markup("<section><h2>{}</h2><div class=\"bins\">{}</div><p class=\"dim\">{}</p></section>\n", title, bins,
                  caption);
}

Markup case_rates(const PartStatistics& statistics) {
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

Markup mistake_list(const PartStatistics& statistics) {
    if (statistics.mistakes.empty()) return {};
    Markup items;
    for (const Mistake& mistake : statistics.mistakes) {
        const std::string example = words_for(*mistake.example).message;
        items += markup("<li><b>{} &times; {}</b>: {}<div class=\"dim\">For example: {}</div>\n",
                        mistake.students.size(), name_of(mistake.example->kind), links_to(mistake.students), example);
    }
    return markup("<h2>Commonest mistakes</h2><ul>{}</ul>\n", items);
}

Markup same_code_list(const PartStatistics& statistics) {
    if (statistics.same_code.empty()) return {};
    Markup items;
    for (const SameCode& code : statistics.same_code) {
        if (code.course_file.empty()) {
            items += markup("<li>{}\n", links_to(code.students));
        } else {
            items += markup("<li>As <code>{}</code>: {}\n", code.course_file, links_to(code.students));
        }
    }
    return markup(
        "<h2>Identical device code</h2><p class=\"dim\">The same instructions, whatever the names, comments and "
        "layout. Short kernels often coincide, so this is a reason to look, not evidence.</p><ul>{}</ul>\n",
        items);
}

Markup score_histogram(const ClassStatistics& statistics) {
    constexpr double full_percent = 100;
    return histogram("Scores", "Students by percentage; each bar starts at its label.", statistics.percents,
                     full_percent);
}

Markup speed_histogram(const PartStatistics& part) {
    constexpr double reference_ratio = 1;
    return histogram("Speed", "Correct solutions by their share of the reference's speed.", part.ratios,
                     reference_ratio);
}

Markup cases_and_mistakes(const PartStatistics& part) {
    return markup("<div class=\"columns\">{}<section>{}{}</section>\n</div>\n", case_rates(part), mistake_list(part),
                  same_code_list(part));
}

/// For a lab of one part.
Markup statistics_sections(const ClassStatistics& statistics) {
    if (statistics.parts.empty()) return {};
    const PartStatistics& part = statistics.parts.front();
    return markup("<div class=\"columns\">{}{}</div>\n{}", score_histogram(statistics), speed_histogram(part),
                  cases_and_mistakes(part));
}

Markup lab_overview(const Gradebook& book, const ClassStatistics& statistics) {
    Markup rows;
    for (std::size_t at = 0; at < statistics.parts.size(); ++at) {
        const PartStatistics& part = statistics.parts[at];
        rows += markup("<tr><td><a href=\"#part{}\">{}</a><td class=\"number\">{} points<td>{}\n", at + 1, part.name,
                       points_text(book.lab().worth(book.parts()[at].assignment)), tallies_text(part.statuses));
    }
    return markup("<div class=\"columns\">{}<section><h2>Parts</h2><table>\n{}</table></section></div>\n",
                  score_histogram(statistics), rows);
}

Markup statistics_of_parts(const Gradebook& book, const ClassStatistics& statistics) {
    Markup sections;
    for (std::size_t at = 0; at < statistics.parts.size(); ++at) {
        const PartStatistics& part = statistics.parts[at];
        sections += part_banner(at + 1, part.name + ": " + book.parts()[at].assignment.title);
        sections += markup("<p class=\"dim\">{}</p>\n<div class=\"columns\">{}</div>\n{}", tallies_text(part.statuses),
                           speed_histogram(part), cases_and_mistakes(part));
    }
    return sections;
}

std::string notes_on(const Grade& grade) {
    const Student& student = *grade.student;
    std::vector<std::string> notes;
    for (const PartGrade& part : grade.parts) {
        const Finding* error = part.first_error();
        if (error == nullptr) continue;
        const SubmissionState state = part.work->state;
        const std::string note = state == SubmissionState::stub ? words_for(state) : std::string(name_of(error->kind));
        notes.push_back(grade.has_several_parts() ? part.name() + ": " + note : note);
    }
    if (grade.minutes_late > 0) notes.push_back("late, -" + points_text(grade.late_penalty));
    if (grade.minutes_late == 0 && student.marked_late) notes.emplace_back("marked late");
    if (grade.adjustment.due) notes.emplace_back("extension");
    if (student.has_staffs_choice()) notes.emplace_back("file chosen by staff");
    if (grade.adjustment.override_score) notes.push_back("override: " + grade.adjustment.reason);
    return join(notes, "; ");
}

Markup cells_of_only_part(const PartGrade& part, bool timed) {
    const Result* result = part.scored_result();
    const std::string correctness = result != nullptr ? points_text(part.scale * result->correctness.score) : "";
    Markup cells = markup(R"(<td class="number wide">{})", correctness);
    if (!timed) return cells;
    std::string points;
    if (result != nullptr && !result->speed_obstacle) points = points_text(part.scale * result->speed.score);
    std::string ratio;
    if (part.counted_ratio()) ratio = fmt::format("{:.3f}", *part.counted_ratio());
    return cells += markup(R"(<td class="number wide">{}<td class="number wide">{})", points, ratio);
}

Markup cell_of_part(const PartGrade& part) {
    const std::string status(name_of(part.status()));
    if (part.scored_result() == nullptr) return markup(R"(<td class="number wide">{})", badge(status));
    return markup(R"(<td class="number wide"><span class="badge {}">{}</span>)", status, points_text(*part.score));
}

Markup student_row(const Grade& grade, bool timed) {
    const Student& student = *grade.student;
    const std::string score = grade.score ? points_text(*grade.score) + "/" + points_text(grade.max_score) : "";
    Markup row = markup(R"(<tr><td>{}<td>{}<td>{}<td class="number">{})", link_to(student, student.id), student.name,
                        badge(name_of(grade.status())), score);
    for (const PartGrade& part : grade.parts)
        row += grade.has_several_parts() ? cell_of_part(part) : cells_of_only_part(part, timed);
    row += markup("<td class=\"wide dim\">{}\n", notes_on(grade));
    return row;
}

Markup column_head(std::string_view title, const char* classes = "") {
    return markup("<th class=\"{}\"><button>{}</button>", classes, title);
}

Markup student_table(const Gradebook& book, const std::vector<Grade>& grades, bool timed) {
    Markup heads;
    for (const char* title : {"Id", "Name", "Verdict"}) heads += column_head(title);
    heads += column_head("Grade", "number");
    std::vector<std::string> details = book.lab().part_names();
    if (details.size() == 1) {
        details = {"Correctness"};
        if (timed) details.insert(details.end(), {"Speed", "Ratio"});
    }
    for (const std::string& title : details) heads += column_head(title, "number wide");
    heads += column_head("Notes", "wide");
    Markup rows;
    for (const Grade& grade : grades) rows += student_row(grade, timed);
    return markup(
        "<h2>Students</h2>\n<input id=\"filter\" type=\"search\" placeholder=\"Filter\" aria-label=\"Filter\">\n"
        "<div class=\"scroll\"><table id=\"students\"><thead><tr>{}</thead><tbody>\n{}</tbody></table></div>\n",
        heads, rows);
}

Markup file_table(const ClassList& list) {
    Markup rows;
    const auto add = [&](const FileFate& file, const Student& owner) {
        rows += markup("<tr><td>{}<td>{}<td>{}\n", file.path, owner.id, words_for(file, owner));
    };
    for (const FileFate& file : list.strays) add(file, {});
    for (const Student& student : list.students) {
        for (const FileFate& file : student.files) add(file, student);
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
    const bool timed = !card.empty();
    const std::string timing = timed ? "Timed on the " + card + "." : "Speed was not measured.";
    Markup page = markup("<h1>{}</h1>\n<p class=\"dim\">{} For staff only: this page names hidden cases.</p>\n",
                         book.title(), timing);
    page += tiles(grades, statistics);
    if (statistics.lacking > 0) {
        page += markup("<p>{} still without speed or marks, and shown out of the points that were judged.</p>\n",
                       counted(statistics.lacking, "grade") + (statistics.lacking == 1 ? " is" : " are"));
    }
    page += attention_list(book, grades);
    if (book.parts().size() == 1) {
        page += statistics_sections(statistics);
        page += student_table(book, grades, timed);
    } else {
        page += lab_overview(book, statistics);
        page += student_table(book, grades, timed);
        page += statistics_of_parts(book, statistics);
    }
    page += file_table(book.list());
    return html_page(book.title() + ": the class", page, class_page_assets());
}

}  // namespace kgrade
