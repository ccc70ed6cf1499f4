#include "classroom/intake/succession.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "classroom/intake/upload_names.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// Of the upload that arrived, against the one that is held.
enum class Standing { later, earlier, seems_earlier, unknown };

/// Files' times show an order only if they are further apart than copying and a zip's rounding would put them.
constexpr std::int64_t file_time_slack_seconds = 60;

std::set<std::string> paths_of(const Student& student) {
    std::set<std::string> paths;
    for (const FileFate& file : student.files) paths.insert(file.path);
    return paths;
}

std::optional<Standing> standing_by(std::int64_t arrived, std::int64_t held) {
    if (arrived == held) return std::nullopt;
    return arrived > held ? Standing::later : Standing::earlier;
}

std::optional<Standing> standing_by_times(const std::string& arrived, const std::string& held,
                                          const Calendar& calendar) {
    if (arrived.empty() || held.empty() || arrived == held) return std::nullopt;
    try {
        return standing_by(parse_moment(arrived, calendar), parse_moment(held, calendar));
    } catch (const InputError&) {
        return std::nullopt;  // The gradebook tells staff of such a time.
    }
}

std::int64_t last_attachment(const Student& student) {
    std::int64_t last = 0;
    for (const FileFate& file : student.files) {
        for (const std::string_view part : split(file.path, '/')) {
            const std::optional<UploadLabel> label = canvas_label(std::string(part), {});
            if (!label) continue;
            last = std::max(last, label->attachment);
            break;
        }
    }
    return last;
}

/// By what the course system wrote into the two downloads.
std::optional<Standing> standing_on_site(const Student& arrived, const Student& held, const Calendar& calendar) {
    if (const auto standing = standing_by_times(arrived.submitted, held.submitted, calendar)) return standing;
    if (arrived.system != CourseSystem::canvas || held.system != CourseSystem::canvas) return std::nullopt;
    const std::int64_t now = last_attachment(arrived);
    const std::int64_t before = last_attachment(held);
    const bool became_late = arrived.marked_late && !held.marked_late;
    // What was typed in has no number.
    if (now == 0 || before == 0 || now == before) return became_late ? std::optional(Standing::later) : std::nullopt;
    // Where the late one has the lower number, an extension may have come between, or an old file was sent again.
    if (now < before) return became_late ? Standing::seems_earlier : Standing::earlier;
    return held.marked_late && !arrived.marked_late ? Standing::unknown : Standing::later;
}

bool had_content(const Student& held, const Student& arrived) {
    return std::any_of(held.past_uploads.begin(), held.past_uploads.end(),
                       [&](const PastUpload& past) { return past.digest == arrived.upload; });
}

bool had_these_very_files(const Student& held, const Student& arrived) {
    return std::any_of(held.past_uploads.begin(), held.past_uploads.end(), [&](const PastUpload& past) {
        return past.digest == arrived.upload && past.modified == arrived.modified;
    });
}

bool is_time_of_a_past_upload(const std::string& time, const Student& student) {
    return std::any_of(student.past_uploads.begin(), student.past_uploads.end(),
                       [&](const PastUpload& past) { return past.submitted == time; });
}

/// The roster's time, unless an upload other than the new one has had it.
std::string fresh_roster_time(const Student& held, const SuccessionFacts& facts) {
    if (facts.roster_time == held.submitted || is_time_of_a_past_upload(facts.roster_time, held)) return {};
    return facts.roster_time;
}

bool has_older_files(const Student& arrived, const Student& held) {
    return arrived.modified != 0 && arrived.modified + file_time_slack_seconds < held.modified;
}

/// What a folder holds now is the latest, unless older files have been put back.
Standing standing_in_place(const Student& arrived, const Student& held) {
    const std::set<std::string> now = paths_of(arrived);
    const std::set<std::string> before = paths_of(held);
    const bool lost_files = now != before && std::includes(before.begin(), before.end(), now.begin(), now.end());
    if (lost_files || arrived.modified >= held.modified) return Standing::later;
    if (has_older_files(arrived, held) || had_these_very_files(held, arrived)) return Standing::seems_earlier;
    return Standing::later;
}

/// The surest evidence first.
Standing standing_of(const Student& arrived, const Student& held, const SuccessionFacts& facts) {
    const bool in_place = facts.from_folder && arrived.origin == held.origin;
    const bool staff_passed_it_over =
        held.has_staffs_choice() && arrived.upload != held.upload && had_content(held, arrived);
    if (staff_passed_it_over && !in_place)
        return had_these_very_files(held, arrived) ? Standing::earlier : Standing::seems_earlier;
    if (const auto standing = standing_on_site(arrived, held, facts.calendar)) return *standing;
    if (!in_place && had_these_very_files(held, arrived)) return Standing::earlier;
    if (const auto standing = standing_by_times(fresh_roster_time(held, facts), held.submitted, facts.calendar))
        return *standing;
    if (in_place) return standing_in_place(arrived, held);
    if (had_content(held, arrived) || has_older_files(arrived, held)) return Standing::seems_earlier;
    if (arrived.origin == held.origin || has_older_files(held, arrived)) return Standing::later;
    return Standing::unknown;
}

/// Adjustments may name the student by the id that they had.
void carry_over_ids(Student& student, const Student& held) {
    for (const std::string& id : held.aliases) add_alias(student, id);
    add_alias(student, held.id);
    if (student.name.empty()) student.name = held.name;
}

void keep_staffs_choice(Student& student, const Student& held) {
    if (!held.has_staffs_choice()) return;
    for (const auto& [part, work] : held.parts) {
        if (work.chosen_by_staff) student.parts[part] = work;
    }
    student.files = held.files;
    settle_files(student);
}

PastUpload as_past_upload(const Student& student) {
    PastUpload past{.digest = student.upload, .modified = student.modified, .submitted = student.submitted};
    for (const auto& [part, work] : student.parts) {
        if (student.parts.size() > 1 && work.state == SubmissionState::submitted) past.parts.push_back(part);
    }
    return past;
}

Student first_upload(const Student& held, Student arrived, const SuccessionFacts& facts) {
    if (!facts.roster_time.empty()) arrived.submitted = facts.roster_time;
    carry_over_ids(arrived, held);
    return arrived;
}

Student same_upload_again(const Student& held, Student arrived, const SuccessionFacts& facts) {
    arrived.past_uploads = held.past_uploads;
    arrived.rival_origin = held.rival_origin;
    if (!facts.roster_time.empty() && !is_time_of_a_past_upload(facts.roster_time, held))
        arrived.submitted = facts.roster_time;
    if (arrived.submitted.empty()) arrived.submitted = held.submitted;
    if (held.modified != 0) arrived.modified = held.modified;
    keep_staffs_choice(arrived, held);
    carry_over_ids(arrived, held);
    return arrived;
}

Student next_upload(const Student& held, Student arrived, const SuccessionFacts& facts) {
    const std::string fresh_time = fresh_roster_time(held, facts);
    const bool roster_is_behind = standing_by_times(fresh_time, held.submitted, facts.calendar) == Standing::earlier;
    if (!fresh_time.empty() && !roster_is_behind) arrived.submitted = fresh_time;

    PastUpload last = as_past_upload(held);
    const auto had_staff_time = [&](const PastUpload& past) { return past.staff_time == facts.staff_time; };
    if (std::none_of(held.past_uploads.begin(), held.past_uploads.end(), had_staff_time))
        last.staff_time = facts.staff_time;
    arrived.past_uploads = held.past_uploads;
    arrived.past_uploads.push_back(last);
    if (arrived.upload == held.upload) keep_staffs_choice(arrived, held);
    carry_over_ids(arrived, held);
    return arrived;
}

Succession pass_over(Student held, const Student& arrived, Standing standing, const SuccessionFacts& facts) {
    if (standing == Standing::seems_earlier) held.rival_origin = arrived.origin;
    if (had_these_very_files(held, arrived)) return {.student = std::move(held), .passed_over = true};
    PastUpload past = as_past_upload(arrived);
    if (standing_by_times(facts.roster_time, held.submitted, facts.calendar) == Standing::earlier)
        past.submitted = facts.roster_time;
    held.past_uploads.push_back(past);
    return {.student = std::move(held), .passed_over = true};
}

}  // namespace

Succession succeed(const Student& held, Student arrived, const SuccessionFacts& facts) {
    if (arrived.is_missing() && !held.is_missing()) return {held};
    if (held.upload.empty()) return {first_upload(held, std::move(arrived), facts)};
    if (arrived.upload == held.upload) {
        // The same files may have been sent twice, and then the second sending has a time of its own.
        const bool is_resent = paths_of(arrived) != paths_of(held) && standing_on_site(arrived, held, facts.calendar);
        if (!is_resent) return {same_upload_again(held, std::move(arrived), facts)};
    }

    const Standing standing = standing_of(arrived, held, facts);
    if (standing == Standing::earlier || standing == Standing::seems_earlier)
        return pass_over(held, arrived, standing, facts);
    if (standing == Standing::unknown) arrived.rival_origin = held.origin;
    return {next_upload(held, std::move(arrived), facts)};
}

Student succeed_regardless(const Student& held, Student arrived, const SuccessionFacts& facts) {
    if (held.upload.empty() || arrived.upload == held.upload) return held;
    Student student = next_upload(held, std::move(arrived), facts);
    // If it has counted before, it has its own times back.
    for (const PastUpload& past : student.past_uploads) {
        if (past.digest == student.upload && student.submitted.empty()) student.submitted = past.submitted;
    }
    std::erase_if(student.past_uploads, [&](const PastUpload& past) { return past.digest == student.upload; });
    return student;
}

}  // namespace kgrade
