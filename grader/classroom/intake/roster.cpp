#include "classroom/intake/roster.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "classroom/folder/records.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr std::string_view id_headers[] = {"identifier",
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
                                           "studentrepositoryname"};

/// Moodle writes "Participant 90211", in the site's language.
std::string without_participant(const std::string& id) {
    const std::size_t digits = id.find_first_of("0123456789");
    if (digits == std::string::npos || digits < 9 || !parse_integer(id.substr(digits))) return id;
    return id[digits - 1] == ' ' || contains(id, "/") ? id.substr(digits) : id;
}

const Enrolled* only(const std::multimap<std::string, std::size_t>& index, const std::string& key,
                     const std::vector<Enrolled>& people) {
    const auto [first, last] = index.equal_range(key);
    const std::size_t place = first == last ? 0 : first->second;
    const bool one =
        first != last && std::all_of(first, last, [&](const auto& other) { return other.second == place; });
    return one ? &people[place] : nullptr;
}

}  // namespace

bool is_roster_header(const CsvRow& row) {
    return std::any_of(std::begin(id_headers), std::end(id_headers),
                       [&](std::string_view key) { return row.find({key}).has_value(); });
}

Enrolled person_in(const CsvRow& row, const CsvRow& header) {
    Enrolled person;
    for (const std::string_view key : id_headers) {
        const std::string id = row.cell(header.find({key}));
        if (!id.empty()) person.ids.push_back(without_participant(id));
    }
    const std::string first = row.cell(header.find({"firstname", "givenname"}));
    const std::string last = row.cell(header.find({"lastname", "surname", "familyname"}));
    person.name = row.cell(header.find({"name", "fullname", "student", "studentname"}));
    if (person.name.empty()) person.name = trim(first + " " + last);
    person.group = row.cell(header.find({"group", "groupname", "team"}));
    person.submitted = row.cell(
        header.find({"submitted", "submittedat", "submissiontime", "submissiontimestamp", "lastmodifiedsubmission"}));
    if (person.submitted == "-") person.submitted.clear();
    return person;
}

Roster::Roster(std::string_view bytes, const std::string& file) {
    const CsvTable table = CsvTable::parse(bytes, file, is_roster_header, "a column such as id, login or email");
    for (const CsvRow& row : table.rows) {
        Enrolled person = person_in(row, table.header);
        if (person.ids.empty()) {
            const bool about_columns = contains("pointspossible manualposting muted", plain_key(person.name));
            if (about_columns) continue;
            table.fail(row, fmt::format("{} has no id", person.name));
        }
        const auto [earlier, added] = first_ids_.try_emplace(id_key(person.ids[0]), people_.size());
        if (!added) {
            if (people_[earlier->second].name == person.name) continue;
            table.fail(row, fmt::format("the id {} is also {}'s", person.ids[0], people_[earlier->second].name));
        }
        for (const std::string& id : person.ids) {
            other_ids_.emplace(id_key(id), people_.size());
            other_ids_.emplace(id_key(id.substr(0, id.find('@'))), people_.size());
        }
        names_.emplace(plain_key(person.name), people_.size());
        if (const std::size_t comma = person.name.find(','); comma != std::string::npos)
            names_.emplace(plain_key(person.name.substr(comma) + person.name.substr(0, comma)), people_.size());
        people_.push_back(std::move(person));
    }
    if (people_.empty()) throw InputError(fmt::format("{} lists no students", file));
}

const Enrolled* Roster::by_id(std::string_view id) const {
    const auto first = first_ids_.find(id_key(id));
    return first != first_ids_.end() ? &people_[first->second] : only(other_ids_, id_key(id), people_);
}

const Enrolled* Roster::by_name(std::string_view name) const {
    return plain_key(name).empty() ? nullptr : only(names_, plain_key(name), people_);
}

}  // namespace kgrade
