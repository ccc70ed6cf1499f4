// Gradescope's results.json. The site withholds the total for as long as it withholds any test.
#include "classroom/export/gradescope_results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "classroom/export/exports.hpp"
#include "classroom/export/gradescope_metadata.hpp"
#include "classroom/export/gradescope_tests.hpp"
#include "classroom/export/remarks.hpp"
#include "classroom/pages/feedback.hpp"
#include "classroom/words/words.hpp"
#include "result/json_forms.hpp"
#include "spec/lab.hpp"
#include "system/error.hpp"
#include "system/page.hpp"
#include "system/progress.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

std::string lateness_in_percent(const Gradebook& book, const Grade& grade) {
    const std::optional<LatePolicy>& late = book.policy().late;
    if (!late || grade.minutes_late == 0) return {};
    const double percent = late->percent_off(grade.minutes_late, grade.adjustment.due.value_or(late->due));
    const double seconds = static_cast<double>(grade.minutes_late * seconds_per_minute);
    return fmt::format("This came {} late, which costs {:g}% of its score.", duration_text(seconds), percent);
}

void add_tests_of_policy(std::vector<SiteTest>& tests, const Gradebook& book, const Grade& grade, bool withheld) {
    for (const MarkRule& mark : book.policy().marks) {
        const auto given = grade.adjustment.marks.find(mark.name);
        if (given == grade.adjustment.marks.end()) continue;
        tests.push_back({mark.name, given->second, mark.points, given->second == mark.points});
    }
    if (grade.minutes_late == 0) return;
    tests.push_back({.name = "Late",
                     .score = -grade.late_penalty,
                     .output = lateness_in_percent(book, grade),
                     .withheld = withheld});
}

/// What the other tests leave unexplained, such as an override.
double points_beside(const std::vector<SiteTest>& tests, double score) {
    constexpr double most_from_rounding = 0.05;
    for (const SiteTest& test : tests) score -= test.score;
    return std::abs(score) > most_from_rounding ? score : 0;
}

std::string missing_part_words(const PartGrade& part) {
    return fmt::format("Nothing was handed in for {}. Each upload must have all the parts; this one is {}.",
                       part.name(), part_file_name(part.name()));
}

/// What staff would see under "Needs attention", and only the student can mend.
std::string remarks_on_upload(const Grade& grade) {
    Page page(/*colour=*/false);
    for (const PartGrade& part : grade.parts) {
        const PartWork& work = *part.work;
        if (part.status() == GradeStatus::missing && grade.has_several_parts())
            page.paragraph(missing_part_words(part), 0);
        if (work.named_for.empty()) continue;
        page.paragraph(
            fmt::format("{} was graded as {}, though it seems to be for {}. If it is, upload the right file.",
                        work.file, part.name(), work.named_for),
            0);
    }
    return page.text();
}

std::string public_reports(const Grade& grade) {
    std::string text = remarks_on_upload(grade);
    for (const PartGrade& part : grade.parts) {
        if (const std::string report = public_report(part); !report.empty()) text += "\n" + report;
    }
    return text;
}

std::string output_before_publishing(const Gradebook& book, const Grade& grade) {
    Page page(/*colour=*/false);
    page.paragraph("These are the public cases. The hidden ones and your total show when the grades are published.", 0);
    page.paragraph(lateness_in_percent(book, grade), 0).paragraph(grade.adjustment.comment, 0);
    return page.text() + public_reports(grade);
}

std::string what_to_upload(const PartGrade& part) {
    using Reason = Question::Reason;
    const Reason reason = part.question->reason;
    if (reason == Reason::several_candidates)
        return fmt::format("They are {}. Upload again with only the one that counts.",
                           first_few(part.work->candidates));
    if (reason == Reason::does_not_build) return "Upload again with only your solution and the files that it includes.";
    const std::string file = part_file_name(part.name());
    if (reason == Reason::unclear_part) {
        return fmt::format("If {} is your solution to it, call that {}, or else leave it out. Then upload again.",
                           join(part.work->candidates, " or "), file);
    }
    if (reason == Reason::no_part) return fmt::format("Upload again, with your solution in a file called {}.", file);
    return "Upload again, with your solution as a .cu file, or in a notebook's cell that starts with %%writefile.";
}

std::string why_no_grade(const PartGrade& part) {
    if (part.question) return fmt::format("{}. {}", words_for(*part.question), what_to_upload(part));
    if (part.machine_failed()) return grader_failed_words;
    return "The grader cannot run something that this solution uses. Do without it and upload again, or ask the "
           "staff to grade this upload.";
}

/// A line for each part that has none.
std::string why_no_grade(const Grade& grade) {
    if (grade.student->is_missing()) return "Nothing was handed in. Upload your solution as a .cu file.";
    std::vector<std::string> lines;
    for (const PartGrade& part : grade.parts) {
        if (!part.score || part.has_unjudged_cases()) lines.push_back(part.name() + ": " + why_no_grade(part));
    }
    return join(lines, "\n");
}

/// 70, and not 70.0.
Json plain_number(double number) {
    if (number == std::trunc(number)) return std::llround(number);
    return number;
}

/// Finer than a grade, so that the tests add up to it.
Json test_points(double points) {
    constexpr double steps = 1e4;
    return plain_number(std::round(points * steps) / steps);
}

Json site_results(const std::string& output, const std::vector<SiteTest>& tests, double scale) {
    Json json;
    json["output"] = output;
    json["output_format"] = "text";
    json["test_output_format"] = "text";
    json["test_name_format"] = "text";
    json["stdout_visibility"] = "hidden";
    json["tests"] = Json::array();
    for (const SiteTest& test : tests) {
        Json& row = json["tests"].emplace_back();
        row["name"] = printable(test.name);
        row["score"] = test_points(test.score * scale);
        row["max_score"] = test_points(test.max_score * scale);
        row["status"] = test.passed ? "passed" : "failed";
        row["output"] = printable(test.output);
        row["visibility"] = test.withheld ? "after_published" : "visible";
    }
    return json;
}

/// The site needs a score at the top or in every test. One test of no points meets that, and states no zero.
Json ungraded_site_results(const std::string& why, const std::string& reports) {
    Page page(/*colour=*/false);
    page.line("NOT GRADED");
    for (const std::string_view line : split(why, '\n')) page.paragraph(line, 0);
    Json json = site_results(page.text() + reports, {{.name = "Not graded", .output = why}}, 1);
    json["extra_data"]["graded"] = false;
    return json;
}

Json gradescope_leaderboard(const Grade& grade) {
    Json board = Json::array();
    for (const PartGrade& part : grade.parts) {
        const std::optional<double> ratio = part.counted_ratio();
        if (!ratio) continue;
        Json& entry = board.emplace_back();
        entry["name"] = grade.has_several_parts() ? part.name() : "Share of the reference's speed";
        // Through its text, so that it is rounded as in grades.csv.
        entry["value"] = parse_real(ratio_text(*ratio)).value_or(0);
    }
    return board;
}

Json graded_site_results(const Gradebook& book, const Grade& grade, double maximum) {
    const bool withholds = std::ranges::any_of(grade.parts, ran_hidden_cases);
    const double scale = grade.max_score > 0 ? maximum / grade.max_score : 0;
    const double score = in_hundredths(*grade.score * scale);
    std::string report = feedback_text(book, grade);
    if (maximum != grade.max_score)
        report += fmt::format("\nOn this site that is {}.\n", points_out_of(score, maximum));

    std::vector<SiteTest> tests;
    for (const PartGrade& part : grade.parts) {
        for (SiteTest& test : site_tests_of(grade, part)) {
            if (grade.has_several_parts()) test.name.insert(0, part.name() + ": ");
            tests.push_back(std::move(test));
        }
    }
    add_tests_of_policy(tests, book, grade, withholds);
    const double rest = points_beside(tests, *grade.score);
    if (withholds || rest != 0) {
        tests.push_back({.name = "Whole report",
                         .score = rest,
                         .passed = grade.status() == GradeStatus::pass,
                         .output = report,
                         .withheld = withholds});
    }

    Json json;
    json["score"] = plain_number(score);
    const std::string output = withholds ? output_before_publishing(book, grade) : remarks_on_upload(grade) + report;
    json.update(site_results(output, tests, scale));
    if (const Json board = gradescope_leaderboard(grade); !board.empty()) json["leaderboard"] = board;
    json["extra_data"]["max_score"] = plain_number(in_hundredths(maximum));
    return json;
}

std::string json_line(const Json& json) {
    constexpr int one_line = -1;
    return json.dump(one_line, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n";
}

std::string gradescope_line(const Gradebook& book, const Grade& grade, double maximum) {
    Json json = grade.score ? graded_site_results(book, grade, maximum)
                            : ungraded_site_results(why_no_grade(grade), public_reports(grade));
    json["extra_data"]["id"] = printable(grade.student->id);
    return json_line(json);
}

}  // namespace

std::optional<double> gradescope_points(const std::string& option) {
    if (option.empty()) return std::nullopt;
    const std::optional<double> points = parse_real(option);
    if (!points || *points < 0) throw InputError(fmt::format("--points takes a number, not '{}'", option));
    return points;
}

std::string gradescope_results_without_grade(const std::string& why) {
    return json_line(ungraded_site_results(why, {}));
}

Export gradescope_results(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request) {
    const bool is_for_one = grades.size() == 1;
    GradescopeMetadata metadata;
    const bool is_for_autograder = !request.template_file.empty();
    if (is_for_autograder) {
        if (!is_for_one) throw InputError("Gradescope's metadata is of one upload; say whose with --only");
        metadata = GradescopeMetadata::read(request.template_file);
    }
    const double maximum =
        gradescope_points(request.points).value_or(metadata.total_points.value_or(book.full_score()));

    Export output = begin_export(grades, request);
    for (const Grade& listed : grades) {
        // An autograder must write something. In a class's list, a line would be taken for a grade.
        if (!listed.score && !is_for_one) continue;
        Adjustment adjustment = listed.adjustment;
        if (!adjustment.submitted) adjustment.submitted = metadata.submitted;
        if (!adjustment.due) adjustment.due = metadata.due;
        Grade grade = book.grade(*listed.student, adjustment);
        // Had the judged cases all passed there would be no grade, so giving one would tell that a hidden case failed.
        if (is_for_autograder && grade.lacks.unjudged_cases) grade.score.reset();
        output.content += gradescope_line(book, grade, maximum);
        output.has_grade = grade.score.has_value();
    }
    if (output.content.empty()) throw MachineError("there is no grade to export.\n" + join(output.remarks, "\n"));
    return output;
}

}  // namespace kgrade
