#include "classroom/intake/enrolment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "classroom/intake/file_names.hpp"

namespace kgrade {
namespace {

void copy_from_roster(Student& student, const Enrolled& person) {
    if (!person.name.empty()) student.name = person.name;
    for (const std::string& id : person.ids) add_alias(student, id);
}

void merge_piece(StudentUpload& upload, const StudentUpload& piece) {
    upload.files.insert(upload.files.end(), piece.files.begin(), piece.files.end());
    if (upload.student.return_name.empty() || is_cuda_name(piece.student.return_name))
        upload.student.return_name = piece.student.return_name;
}

void add_those_without_upload(std::vector<Claim>& claims, const Roster& roster) {
    std::set<const Enrolled*> present;
    for (const Claim& claim : claims) present.insert(claim.person);
    for (const Enrolled& person : roster.people()) {
        if (present.contains(&person)) continue;
        Student absent{.id = person.ids[0], .submitted = person.submitted};
        copy_from_roster(absent, person);
        claims.push_back({std::move(absent), &person});
    }
}

/// Results and adjustments go by id, so an upload cannot keep one that is somebody else's.
void make_ids_distinct(std::vector<Claim>& claims, const Roster& roster) {
    std::set<std::string> taken;
    for (const Enrolled& person : roster.people()) taken.insert(person.ids[0]);
    for (auto& [student, person] : claims) {
        if (person == nullptr || student.id == person->ids[0]) continue;
        const People holders = roster.with_id(student.id);
        const bool is_anothers = !holders.empty() && holders != People{person};
        if (!is_anothers && taken.insert(student.id).second) continue;
        student.id = person->ids[0];
        std::erase(student.aliases, student.id);
    }
    for (auto& [student, person] : claims) {
        if (person != nullptr || (roster.with_id(student.id).empty() && taken.insert(student.id).second)) continue;
        student.upload_id = student.id;
        const std::string label = student.name.empty() ? student.id + "_upload" : student.name + "_" + student.id;
        student.id = label;
        for (int number = 2; !taken.insert(student.id).second; ++number)
            student.id = fmt::format("{}_{}", label, number);
    }
}

void tell_possible_owners(std::vector<Claim>& claims) {
    std::map<std::string, Student*> without_upload;
    for (auto& [student, person] : claims) {
        if (person != nullptr && student.is_missing()) without_upload[person->ids[0]] = &student;
    }
    for (const auto& [student, person] : claims) {
        if (person != nullptr || student.is_missing()) continue;
        for (const std::string& id : student.possible_matches) {
            if (without_upload.contains(id)) without_upload.at(id)->possible_matches.push_back(student.id);
        }
    }
}

}  // namespace

Identity identity_of(const Student& student, const Enrolled* person) {
    if (person != nullptr) return {person, {}};
    return {nullptr, upload_label(student)};
}

std::vector<Claim> claims_to(Student student, const Matcher& matcher) {
    if (!student.upload_id.empty()) student.id = std::exchange(student.upload_id, {});
    student.possible_matches.clear();
    const Match match = matcher.match(student);
    if (match.owners.empty()) {
        for (const Enrolled* person : match.possible) student.possible_matches.push_back(person->ids[0]);
        return {{std::move(student)}};
    }
    std::vector<Claim> claims;
    for (const Enrolled* person : match.owners) {
        Student share = student;
        if (!match.group.empty() || match.is_staffs) {
            share.id = person->ids[0];
            share.renamed = true;
            share.name.clear();
            share.aliases.clear();
            share.group = match.group;
        }
        copy_from_roster(share, *person);
        claims.push_back({std::move(share), person});
    }
    return claims;
}

std::vector<ClaimedUpload> one_upload_each(const std::vector<StudentUpload>& pieces, const Matcher& matcher) {
    std::vector<ClaimedUpload> uploads;
    std::map<Identity, std::size_t> places;
    for (const StudentUpload& piece : pieces) {
        for (auto& [student, person] : claims_to(piece.student, matcher)) {
            const auto [place, is_new] = places.try_emplace(identity_of(student, person), uploads.size());
            if (is_new) {
                uploads.push_back({{std::move(student), piece.files}, person});
            } else {
                merge_piece(uploads[place->second].upload, piece);
            }
        }
    }
    return uploads;
}

std::vector<Student> whole_class(std::vector<Claim> claims, const Roster& roster) {
    add_those_without_upload(claims, roster);
    make_ids_distinct(claims, roster);
    tell_possible_owners(claims);
    std::vector<Student> students;
    students.reserve(claims.size());
    for (auto& [student, person] : claims) {
        student.off_roster = person == nullptr && !roster.people().empty();
        students.push_back(std::move(student));
    }
    return students;
}

}  // namespace kgrade
