#include "classroom/intake/roster.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "classroom/folder/student.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// In the order in which a person's ids are listed.
constexpr std::string_view id_headers[] = {
    "identifier",
    "identifiant",
    "identificador",
    "id",
    "studentid",
    "sid",
    "sisuserid",
    "studentnumber",
    "idnumber",
    "userid",
    "sisloginid",
    "login",
    "username",
    "netid",
    "githubusername",
    "rosteridentifier",
    "email",
    "emailaddress",
    "studentrepositoryname",
};

/// Moodle writes "Participant 90211" or "Teilnehmer/in90211", in the site's language.
std::string without_participant(const std::string& id) {
    constexpr std::size_t shortest_label = 9;
    const std::size_t digits = id.find_first_of("0123456789");
    if (digits == std::string::npos || digits < shortest_label) return id;
    std::string number = id.substr(digits);
    const bool labelled = id[digits - 1] == ' ' || contains(id, "/");
    if (!labelled || !parse_integer(number)) return id;
    return number;
}

/// For a row with no id.
bool is_about_the_columns(const Enrolled& row) {
    const std::string key = plain_key(row.name);
    return key.empty() || key == "pointspossible" || key == "manualposting" || key == "muted";
}

}  // namespace

bool is_roster_header(const CsvRow& row) {
    return std::any_of(std::begin(id_headers), std::end(id_headers),
                       [&](std::string_view key) { return row.find({key}).has_value(); });
}

Enrolled person_in(const CsvRow& row, const CsvRow& header) {
    const auto cell = [&](std::initializer_list<std::string_view> keys) { return row.cell(header.find(keys)); };
    Enrolled person;
    for (const std::string_view key : id_headers) {
        const std::string id = cell({key});
        if (!id.empty()) person.ids.push_back(without_participant(id));
    }
    person.name = cell({"name", "fullname", "student", "studentname"});
    if (person.name.empty()) {
        const std::string first = cell({"firstname", "givenname"});
        const std::string last = cell({"lastname", "surname", "familyname"});
        person.name = trim(first + " " + last);
    }
    person.group = cell({"group", "groupname", "team"});
    person.submitted =
        cell({"submitted", "submittedat", "submissiontime", "submissiontimestamp", "lastmodifiedsubmission"});
    if (person.submitted == "-") person.submitted.clear();
    return person;
}

Roster::Roster(const TextFile& file) {
    const CsvTable table = CsvTable::parse(file, is_roster_header, "a column such as id, login or email");
    for (const CsvRow& row : table.rows) {
        Enrolled person = person_in(row, table.header);
        if (person.ids.empty()) {
            if (is_about_the_columns(person)) continue;
            table.fail(row, fmt::format("{} has no id", person.name));
        }
        const auto earlier = first_ids_.find(id_key(person.ids[0]));
        if (earlier == first_ids_.end()) {
            add(std::move(person));
        } else if (people_[earlier->second].name != person.name) {
            table.fail(row, fmt::format("the id {} is also {}'s", person.ids[0], people_[earlier->second].name));
        }
    }
    if (people_.empty()) throw InputError(fmt::format("{} lists no students", file.name()));
}

void Roster::add(Enrolled person) {
    const std::size_t place = people_.size();
    first_ids_[id_key(person.ids[0])] = place;
    for (const std::string& id : person.ids) {
        const std::string before_at_sign = id.substr(0, id.find('@'));
        other_ids_[id_key(id)].insert(place);
        other_ids_[id_key(before_at_sign)].insert(place);
    }
    names_[plain_key(person.name)].insert(place);
    const std::size_t comma = person.name.find(',');
    if (comma != std::string::npos) {
        const std::string given_name_first = person.name.substr(comma + 1) + person.name.substr(0, comma);
        names_[plain_key(given_name_first)].insert(place);
    }
    people_.push_back(std::move(person));
}

const Enrolled* Roster::only_one(const Index& index, const std::string& key) const {
    const auto found = index.find(key);
    if (found == index.end() || found->second.size() != 1) return nullptr;
    return &people_[*found->second.begin()];
}

const Enrolled* Roster::by_id(std::string_view id) const {
    const std::string key = id_key(id);
    if (first_ids_.contains(key)) return &people_[first_ids_.at(key)];
    return only_one(other_ids_, key);
}

const Enrolled* Roster::by_name(std::string_view name) const {
    const std::string key = plain_key(name);
    if (key.empty()) return nullptr;
    return only_one(names_, key);
}

}  // namespace kgrade
