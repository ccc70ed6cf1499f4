#include <fmt/core.h>

#include <algorithm>

#include "classroom/words/words.hpp"
#include "report/view.hpp"
#include "report/words.hpp"
#include "system/progress.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

template <class Data>
std::string words_if_known(const std::optional<Data>& data) {
    if (!data) return {};
    return words_for(*data);
}

std::string mark_text(const Grade& grade, const MarkRule& mark) {
    const auto given = grade.adjustment.marks.find(mark.name);
    if (given == grade.adjustment.marks.end()) return "not marked yet";
    return points_out_of(given->second, mark.points);
}

std::string lateness_text(const Grade& grade) {
    const std::string time = grade.minutes_late == 1 ? "1 min" : duration_text(grade.minutes_late * seconds_per_minute);
    return fmt::format("-{}, for {}", points_text(grade.late_penalty), time);
}

std::string total_text(const Grade& grade) {
    std::string text = score_text(grade);
    if (grade.adjustment.override_score) text += ", set by staff";
    if (grade.lacks.any()) text += ", without " + words_for(grade.lacks);
    return text;
}

std::string words_apart_from_part(const Concern& concern) {
    using Reason = Concern::Reason;
    constexpr const char* no_time =
        "has no submission time, so no late penalty applies; add one under `submitted` in adjustments.csv";
    switch (concern.reason) {
        case Reason::needs_decision: return "needs a decision: " + words_if_known(concern.question);
        case Reason::untouched_stub: return "handed in the untouched stub";
        case Reason::part_missing: return "handed in nothing, and gets 0";
        case Reason::part_only_in_earlier_upload:
            return "gets 0, as only an earlier upload had it; to count that file, save it and give it with --only ID "
                   "--file FILE";
        case Reason::part_added_since:
            return fmt::format("has no grade until {} is graded again, as the lab's parts have changed",
                               concern.names.at(0));
        case Reason::same_file_as_part: return "handed in a copy of their file for " + concern.names.at(0);
        case Reason::named_for_another:
            return fmt::format("was graded on {}, which seems to be for {}, an assignment with the same signature",
                               concern.names.at(0), concern.names.at(1));
        case Reason::off_roster: return "is not on the roster";
        case Reason::may_be_anothers:
            return fmt::format(
                "fits nobody on the roster exactly, and may be the upload of {}; say whose with --match "
                "UPLOAD=ID",
                first_few(concern.names));
        case Reason::may_have_upload:
            return fmt::format("has no upload, unless it is {}; say whose that is with --match UPLOAD=ID, or --drop it",
                               first_few(concern.names));
        case Reason::rival_upload:
            return fmt::format(
                "has another upload in {}, which may be the later; settle it with --only ID --file FILE "
                "on the download that counts",
                join(concern.names, ", "));
        case Reason::graded_without_file:
            return fmt::format("was graded without {} ({})", concern.file->path, words_for(*concern.file));
        case Reason::unreadable_file: return "has a damaged file: " + concern.error;
        case Reason::not_run_yet: return "has not been run yet; grade the class again";
        case Reason::not_graded: return "was not graded: " + words_if_known(concern.not_graded);
        case Reason::no_speed_score: return "has no speed score: " + words_if_known(concern.speed_obstacle);
        case Reason::limit_reached: return words_for(*concern.finding).message;
        case Reason::uses_unsupported: return "uses something unsupported, so not every check could run";
        case Reason::cases_changed: return "was graded before the spec or the datasets changed; grade the class again";
        case Reason::cut_short:
            return "has cases that were not judged; grade the class again: " + words_if_known(concern.not_graded);
        case Reason::last_run_not_graded:
            return "keeps an earlier result, as the last run was not graded: " + words_if_known(concern.not_graded);
        case Reason::unreadable_time: return "needs a time under `submitted` in adjustments.csv: " + concern.error;
        case Reason::no_submission_time: return no_time;
        case Reason::marked_late_without_time: return fmt::format("is marked late but {}", no_time);
        case Reason::time_of_earlier_upload:
            return "has sent a new upload since `submitted` was filled in, so that time does not count; change it in "
                   "adjustments.csv, if only by a second, or clear it";
        case Reason::staff_file_has_uploads_time:
            return "is graded on a file from staff, with the time of their own upload; give the time that counts under "
                   "`submitted` in adjustments.csv";
        case Reason::marks_without_submission: break;
    }
    return "has marks but no submission; give an override if they should count";
}

/// "42.5 of 50, pass".
std::string part_text(const PartGrade& part) {
    const bool is_stub = part.work->state == SubmissionState::stub;
    std::string standing = is_stub ? words_for(SubmissionState::stub) : words_for(part.status());
    if (!part.score) return standing;
    return points_out_of(*part.score, part.max_score) + ", " + standing;
}

}  // namespace

std::string words_for(GradeStatus status) {
    switch (status) {
        case GradeStatus::pass: return "pass";
        case GradeStatus::fail: return "fail";
        case GradeStatus::not_graded: return "not graded";
        case GradeStatus::needs_decision: return "needs decision";
        case GradeStatus::missing: break;
    }
    return "missing";
}

std::string words_for(const Lacking& lacks) {
    std::vector<std::string> parts;
    if (lacks.speed) parts.emplace_back("speed");
    if (lacks.unjudged_cases) parts.emplace_back("cases that could not be judged");
    parts.insert(parts.end(), lacks.marks.begin(), lacks.marks.end());
    if (lacks.submission_time) parts.emplace_back("a submission time");
    return join(parts, ", ");
}

std::string words_for(const Concern& concern) {
    if (concern.part.empty()) return words_apart_from_part(concern);
    return fmt::format("[{}] {}", concern.part, words_apart_from_part(concern));
}

std::string points_text(double points) {
    // Adding zero turns -0 into 0.
    return fmt::format("{:.10g}", in_hundredths(points) + 0.0);
}

std::string ratio_text(double ratio) { return fmt::format("{:.4f}", ratio); }

std::string points_out_of(double score, double most) { return points_text(score) + " of " + points_text(most); }

std::string score_text(const Grade& grade) {
    if (!grade.score) return "no grade";
    return points_out_of(*grade.score, grade.max_score);
}

std::string outcome_text(const Grade& grade) {
    const GradeStatus status = grade.status();
    if (status == GradeStatus::needs_decision) return words_for(SubmissionState::undecided);
    if (status == GradeStatus::not_graded || status == GradeStatus::missing) return words_for(status);
    const auto has_work = [](const PartGrade& part) { return part.work->state == SubmissionState::submitted; };
    return words_for(std::ranges::any_of(grade.parts, has_work) ? SubmissionState::submitted : SubmissionState::stub);
}

std::vector<GradeLine> result_lines(const PartGrade& part) {
    const Result* result = part.scored_result();
    if (result == nullptr) return {};
    std::vector<GradeLine> lines{{"Correctness", subscore_text(result->correctness)}};
    if (result->speed.max_score > 0) lines.push_back({"Speed", speed_text(*result)});
    return lines;
}

std::vector<GradeLine> grade_lines(const Grade& grade, const Policy& policy) {
    std::vector<GradeLine> lines;
    if (grade.has_several_parts()) {
        for (const PartGrade& part : grade.parts) lines.push_back({part.name(), part_text(part)});
    } else {
        lines = result_lines(grade.parts.front());
    }
    if (grade.sum_of_parts()) {
        for (const MarkRule& mark : policy.marks) lines.push_back({mark.name, mark_text(grade, mark)});
    }
    if (grade.minutes_late > 0) lines.push_back({"Late", lateness_text(grade)});
    lines.push_back({.label = "Grade", .text = total_text(grade), .is_total = true});
    if (!grade.adjustment.comment.empty()) lines.push_back({"Comment", grade.adjustment.comment});
    return lines;
}

}  // namespace kgrade
