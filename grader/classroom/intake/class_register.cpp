#include "classroom/intake/class_register.hpp"

#include <algorithm>
#include <utility>

#include "classroom/intake/unread_names.hpp"
#include "classroom/intake/upload_digest.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

/// For someone who is not in this download. The roster's time says nothing of an upload that has had one, since the
/// student may have sent another since.
void take_roster_time(Claim& claim) {
    Student& student = claim.student;
    const bool never_had_a_time = student.submitted.empty() && student.past_uploads.empty();
    if (claim.person != nullptr && (never_had_a_time || student.is_missing()))
        student.submitted = claim.person->submitted;
}

/// Whether `held` is of `upload`, under the digest that an older result folder has for it.
bool is_older_entry_of(const Student& held, const StudentUpload& upload) {
    return held.modified == 0 && !held.upload.empty() && has_older_digest(upload, held);
}

}  // namespace

ClassRegister::ClassRegister(Calendar calendar, std::map<std::string, std::string> staff_times, bool from_folder)
    : calendar_(std::move(calendar)), staff_times_(std::move(staff_times)), from_folder_(from_folder) {}

ClassRegister::Entry& ClassRegister::entry_for(const Claim& claim) {
    const Student& student = claim.student;
    if (claim.person != nullptr) {
        const auto [place, is_new] = by_person_.try_emplace(claim.person, entries_.size());
        if (!is_new) return entries_[place->second];
    } else {
        const std::string id = normalised(student.id);
        const auto [first, last] = nobodys_by_id_.equal_range(id);
        for (auto at = first; at != last; ++at) {
            const Student& known = entries_[at->second].claim.student;
            const bool both_moodles = known.system == CourseSystem::moodle && student.system == CourseSystem::moodle;
            if (!both_moodles || upload_label(known) == upload_label(student)) return entries_[at->second];
        }
        nobodys_by_id_.emplace(id, entries_.size());
    }
    entries_.push_back({.claim = {.person = claim.person}});
    return entries_.back();
}

SuccessionFacts ClassRegister::facts_about(const Claim& held) const {
    SuccessionFacts facts{.calendar = calendar_, .from_folder = from_folder_};
    if (held.person != nullptr) facts.roster_time = held.person->submitted;
    const auto staff_time = staff_times_.find(held.student.id);
    if (staff_time != staff_times_.end()) facts.staff_time = staff_time->second;
    return facts;
}

void ClassRegister::keep(Claim earlier) {
    Claim& held = entry_for(earlier).claim;
    if (held.student.id.empty()) {
        held.student = std::move(earlier.student);
    } else {
        held.student = succeed(held.student, std::move(earlier.student), {.calendar = calendar_}).student;
    }
}

void ClassRegister::enter(Claim arrived, const StudentUpload& upload) {
    Entry& entry = entry_for(arrived);
    Student& held = entry.claim.student;
    if (is_older_entry_of(held, upload)) held.upload = arrived.student.upload;

    entry.upload = &upload;
    entry.arrived = arrived.student;
    Succession outcome = succeed(held, std::move(arrived.student), facts_about(entry.claim));
    held = std::move(outcome.student);
    entry.passed_over = outcome.passed_over;
}

std::vector<std::string> ClassRegister::withdraw_reassigned(const std::string& origin, const Encoding& encoding) {
    std::map<std::string, const Entry*> by_first_path;
    for (const Entry& entry : entries_) {
        if (!entry.arrived.files.empty()) by_first_path[entry.arrived.files[0].path] = &entry;
    }
    std::vector<std::string> ids;
    for (Entry& entry : entries_) {
        const Student& student = entry.claim.student;
        if (entry.upload != nullptr || student.origin != origin || student.files.empty()) continue;
        auto found = by_first_path.find(student.files[0].path);
        if (found == by_first_path.end()) found = by_first_path.find(name_read_again(student.files[0].path, encoding));
        if (found == by_first_path.end()) continue;
        const Entry& other = *found->second;
        entry.withdrawn = other.arrived.upload == student.upload || is_older_entry_of(student, *other.upload);
        if (entry.withdrawn) ids.push_back(student.id);
    }
    return ids;
}

std::vector<Student> ClassRegister::close(const Roster& roster) {
    std::erase_if(entries_, [](const Entry& entry) { return entry.withdrawn; });
    std::vector<Claim> claims;
    claims.reserve(entries_.size());
    for (Entry& entry : entries_) {
        if (entry.upload == nullptr) take_roster_time(entry.claim);
        claims.push_back(entry.claim);
    }
    std::vector<Student> students = whole_class(std::move(claims), roster);
    for (std::size_t place = 0; place < entries_.size(); ++place) closed_by_id_[students[place].id] = &entries_[place];
    std::sort(students.begin(), students.end(),
              [](const Student& left, const Student& right) { return left.id < right.id; });
    return students;
}

const StudentUpload* ClassRegister::upload_of(const std::string& id) const {
    const auto found = closed_by_id_.find(id);
    return found == closed_by_id_.end() ? nullptr : found->second->upload;
}

Student ClassRegister::with_this_upload(const std::string& id) const {
    const Entry& entry = *closed_by_id_.at(id);
    return succeed_regardless(entry.claim.student, entry.arrived, facts_about(entry.claim));
}

std::vector<std::string> ClassRegister::passed_over() const {
    std::vector<std::string> ids;
    for (const auto& [id, entry] : closed_by_id_) {
        if (entry->passed_over) ids.push_back(id);
    }
    return ids;
}

std::vector<std::string> ClassRegister::gone_from(const std::string& origin) const {
    std::vector<std::string> ids;
    for (const auto& [id, entry] : closed_by_id_) {
        const Student& student = entry->claim.student;
        if (entry->upload == nullptr && student.origin == origin && !student.upload.empty()) ids.push_back(id);
    }
    return ids;
}

}  // namespace kgrade
