#include "classroom/intake/enrolment.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "classroom/intake/file_names.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// Clones are called "lab2-login", and either part may hold more dashes.
const Enrolled* owner_of_clone(std::string_view name, const Roster& roster) {
    while (contains(name, "-")) {
        name.remove_prefix(name.find('-') + 1);
        if (parse_integer(name)) continue;
        if (const Enrolled* person = roster.by_id(name)) return person;
    }
    return nullptr;
}

const Enrolled* enrolled_as(const Student& student, const Roster& roster) {
    if (const Enrolled* person = roster.by_id(student.id)) return person;
    for (const std::string& alias : student.aliases) {
        if (const Enrolled* person = roster.by_id(alias)) return person;
    }
    if (student.system != CourseSystem::none) return roster.by_name(student.name);
    if (const Enrolled* person = owner_of_clone(student.id, roster)) return person;
    return roster.by_name(student.id);
}

Identity identity_as(const Enrolled* person, const Student& student) {
    if (person != nullptr) return {person, {}};
    return {nullptr, student.id};
}

bool bears_name_of_group(const Student& student, const std::string& group) {
    const std::string& name = student.system == CourseSystem::none ? student.id : student.name;
    const std::string group_key = plain_key(group);
    if (group_key == plain_key(name)) return true;
    const bool is_groups_clone = id_key(student.id).ends_with("-" + id_key(group));
    return is_groups_clone && !parse_integer(group_key);
}

/// Only an upload that bears the group's name is shared: a roster's groups may be no more than tutorial groups.
std::vector<const Enrolled*> group_behind(const Student& student, const Roster& roster) {
    std::vector<const Enrolled*> members;
    for (const Enrolled& person : roster.people()) {
        if (!person.group.empty() && bears_name_of_group(student, person.group)) members.push_back(&person);
    }
    return members;
}

void copy_from_roster(Student& student, const Enrolled& person) {
    if (!person.name.empty()) student.name = person.name;
    if (!person.submitted.empty()) student.submitted = person.submitted;
    for (const std::string& id : person.ids) {
        const bool known = id == student.id || std::count(student.aliases.begin(), student.aliases.end(), id) > 0;
        if (!known) student.aliases.push_back(id);
    }
}

void merge_piece(StudentUpload& upload, const StudentUpload& piece) {
    upload.files.insert(upload.files.end(), piece.files.begin(), piece.files.end());
    if (upload.student.return_name.empty() || is_cuda_name(piece.student.return_name))
        upload.student.return_name = piece.student.return_name;
}

}  // namespace

Identity identity_of(const Student& student, const Roster& roster) {
    return identity_as(enrolled_as(student, roster), student);
}

std::vector<StudentUpload> one_upload_each(const std::vector<StudentUpload>& pieces, const Roster& roster) {
    std::vector<StudentUpload> uploads;
    std::map<Identity, std::size_t> places;
    const auto add = [&](StudentUpload piece, const Enrolled* person) {
        if (person != nullptr) copy_from_roster(piece.student, *person);
        const auto [place, is_new] = places.try_emplace(identity_as(person, piece.student), uploads.size());
        if (is_new) {
            uploads.push_back(std::move(piece));
        } else {
            merge_piece(uploads[place->second], piece);
        }
    };
    for (const StudentUpload& piece : pieces) {
        const std::vector<const Enrolled*> members = group_behind(piece.student, roster);
        if (members.empty()) add(piece, enrolled_as(piece.student, roster));
        for (const Enrolled* member : members) {
            StudentUpload share = piece;
            share.student.id = member->ids[0];
            share.student.group = member->group;
            add(std::move(share), member);
        }
    }
    return uploads;
}

void reconcile_with_roster(std::vector<Student>& students, const Roster& roster) {
    std::set<const Enrolled*> present;
    std::set<std::string> ids;
    for (Student& student : students) {
        const Enrolled* person = enrolled_as(student, roster);
        student.off_roster = person == nullptr && !roster.people().empty();
        if (person != nullptr) copy_from_roster(student, *person);
        present.insert(person);
        ids.insert(student.id);
    }
    for (const Enrolled& person : roster.people()) {
        if (present.contains(&person) || ids.contains(person.ids[0])) continue;
        Student absent{.id = person.ids[0]};
        copy_from_roster(absent, person);
        students.push_back(std::move(absent));
    }
}

}  // namespace kgrade
