#include "classroom/intake/matching.hpp"

#include <algorithm>

#include "classroom/folder/lower_case.hpp"
#include "classroom/intake/person_names.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

/// A name with more parts than this is searched in its first ones alone.
constexpr std::size_t most_name_parts = 10;

bool is_among(const People& people, const Enrolled* person) {
    return std::find(people.begin(), people.end(), person) != people.end();
}

/// In the roster's order.
People united(People people, const People& more) {
    people.insert(people.end(), more.begin(), more.end());
    std::sort(people.begin(), people.end());
    people.erase(std::unique(people.begin(), people.end()), people.end());
    return people;
}

Match match_of_group(const People& members, const std::string& name) {
    const std::string listed = members[0]->group.value_or("");
    return {.owners = members, .group = listed.empty() ? name : listed};
}

bool are_on_a_worksheet(const People& people) {
    return std::none_of(people.begin(), people.end(),
                        [](const Enrolled* person) { return person->participant_word.empty(); });
}

bool says_anything(const Match& match) { return !match.owners.empty() || !match.possible.empty(); }

/// A roster gave such an entry its ids, so it is a person's and no longer a label to be read.
bool has_roster_ids(const Student& student) { return !student.aliases.empty() || !student.group.empty(); }

/// Someone whom a roster has and no download does.
bool is_only_listed(const Student& student) { return student.is_missing() && student.origin.empty(); }

/// With anonymous marking, Moodle puts the worksheet's word for a participant in place of the name.
bool confirms(const Student& student, const Enrolled& person) {
    if (names_agree(student.name, person.name)) return true;
    if (student.system != CourseSystem::moodle) return false;
    const std::string key = plain_key(student.name);
    return key == "participant" || (!key.empty() && key == plain_key(person.participant_word));
}

People confirmed_among(People people, const Student& student) {
    std::erase_if(people, [&](const Enrolled* person) { return !confirms(student, *person); });
    return people;
}

/// "lab2-" of "lab2-ana", or "hw-3-" of "hw-3-bo". Empty if the name does not start so.
std::string_view numbered_task_prefix(std::string_view name) {
    for (const std::string_view task : {"lab", "hw", "homework", "assignment", "project", "exercise"}) {
        std::string_view rest = name;
        if (!skip_prefix(rest, task)) continue;
        skip_prefix(rest, "-");
        const std::size_t end = rest.find_first_not_of("0123456789");
        if (end == 0 || end == std::string_view::npos || rest[end] != '-') continue;
        return name.substr(0, name.size() - rest.size() + end + 1);
    }
    return {};
}

}  // namespace

std::string upload_label(const Student& student) {
    const std::string& id = student.upload_id.empty() ? student.id : student.upload_id;
    if (student.system == CourseSystem::moodle && student.name != id) return normalised(student.name + "_" + id);
    return normalised(id);
}

Matcher::Matcher(const Roster& roster, const std::vector<const Student*>& uploads, const std::string& assignment,
                 const std::vector<StaffMatch>& staff_matches)
    : roster_(roster), assignment_(lower_case(assignment)) {
    for (const StaffMatch& said : staff_matches) {
        const People holders = roster.with_id(said.student);
        for (const Enrolled* person : holders) {
            if (holders.size() == 1 || person->ids[0] == said.student) staff_matches_[said.upload].push_back(person);
        }
    }
    for (const Student* upload : uploads) weigh(*upload);
    find_clone_prefix(uploads);
}

void Matcher::weigh(const Student& upload) {
    if (upload.system == CourseSystem::none || !upload.group.empty()) return;
    SystemEvidence& evidence = evidence_[upload.system];
    if (!confirmed_among(holders_of_number(upload), upload).empty()) evidence.some_id_fits = true;
    const People namesakes = roster_.with_name(upload.name);
    if (namesakes.size() == 1) evidence.ids_by_name[namesakes[0]].insert(upload.id);
}

// A login may hold dashes too, so a prefix counts only if most of the names that fit nobody start with it.
void Matcher::find_clone_prefix(const std::vector<const Student*>& uploads) {
    std::set<std::string> names;
    for (const Student* upload : uploads) {
        if (upload->system == CourseSystem::none && !says_anything(exactly_called(upload->id)))
            names.insert(lower_case(upload->id));
    }
    struct Tally {
        std::size_t names = 0;
        std::size_t fitting = 0;
    };
    std::map<std::string, Tally> tallies;
    for (const std::string& name : names) {
        for (std::size_t dash = name.find('-'); dash != std::string::npos; dash = name.find('-', dash + 1)) {
            Tally& tally = tallies[name.substr(0, dash + 1)];
            ++tally.names;
            if (says_anything(exactly_called(name.substr(dash + 1)))) ++tally.fitting;
        }
    }
    std::size_t most_fitting = 1;
    for (const auto& [prefix, tally] : tallies) {
        if (2 * tally.names <= names.size() || tally.fitting <= most_fitting) continue;
        most_fitting = tally.fitting;
        clone_prefix_ = prefix;
    }
}

Match Matcher::match(const Student& student) const {
    if (roster_.people().empty()) return {};
    if (is_only_listed(student) || student.renamed) return by_roster_ids(student);
    const auto said = staff_matches_.find(upload_label(student));
    if (said != staff_matches_.end()) {
        if (said->second.size() == 1) return {.owners = said->second, .is_staffs = true};
        return {.owners = said->second, .group = said->first, .is_staffs = true};
    }
    if (has_roster_ids(student)) return by_roster_ids(student);
    switch (student.system) {
        case CourseSystem::canvas:
        case CourseSystem::moodle: return by_site_number(student);
        case CourseSystem::gradescope: return by_roster_ids(student);
        case CourseSystem::blackboard:
        case CourseSystem::none: break;
    }
    return by_file_name(student.id);
}

/// One person's student number may be another's id on the site, so it is whoever has the most of the student's ids.
Match Matcher::by_roster_ids(const Student& student) const {
    std::map<const Enrolled*, int> shared;
    People holders = roster_.with_id(student.id);
    const bool has_participants_number = student.system == CourseSystem::moodle && parse_integer(student.id);
    if (has_participants_number) {
        // It means nothing outside its assignment.
        holders = holders_of_number(student);
        std::erase_if(holders, [&](const Enrolled* one) {
            return !student.name.empty() && !one->name.empty() && !confirms(student, *one);
        });
    }
    for (const Enrolled* person : holders) ++shared[person];
    for (const std::string& alias : student.aliases) {
        for (const Enrolled* person : roster_.with_id(alias)) ++shared[person];
    }
    int most = 0;
    for (const auto& [person, count] : shared) most = std::max(most, count);
    People best;
    for (const auto& [person, count] : shared) {
        if (count == most) best.push_back(person);
    }
    if (best.empty()) return by_name_alone(student);
    if (best.size() == 1) return {.owners = best};
    const People confirmed = confirmed_among(best, student);
    if (confirmed.size() == 1) return {.owners = confirmed};
    for (const Enrolled* person : best) {
        if (is_only_listed(student) && person->ids[0] == student.id) return {.owners = {person}};
    }
    return {.possible = best};
}

/// An id of another kind serves where the roster has none of the site's, or the name bears it out.
People Matcher::holders_of_number(const Student& student) const {
    People holders = roster_.with_site_id(student.id);
    for (const Enrolled* person : roster_.with_id(student.id)) {
        if (is_among(holders, person)) continue;
        if (person->site_id.empty() || confirms(student, *person)) holders.push_back(person);
    }
    return holders;
}

// On a group's upload, Canvas puts the group's name and one member's number, and Moodle the group's own number, which
// may well be some participant's too. So there a number counts only with that participant's name.
Match Matcher::by_site_number(const Student& student) const {
    const bool is_canvas = student.system == CourseSystem::canvas;
    const People holders = holders_of_number(student);
    const People confirmed = confirmed_among(holders, student);
    if (confirmed.size() == 1) return {.owners = confirmed};

    const People namesakes = roster_.with_name(student.name);
    People members = roster_.in_group(student.name);
    if (members.empty() && namesakes.empty()) {
        // Moodle's worksheet has a column of groups. In any other table it takes a member's number to show one.
        members = roster_.with_other_cell(student.name);
        const bool is_borne_out = is_canvas ? holders.size() == 1 : are_on_a_worksheet(members);
        if (!members.empty() && !is_borne_out) return {.possible = members};
    }
    if (!members.empty()) {
        const bool sent_by_outsider = is_canvas && holders.size() == 1 && !is_among(members, holders[0]);
        if (sent_by_outsider) return {.possible = united(members, holders)};
        return match_of_group(members, student.name);
    }
    if (holders.size() == 1 && namesakes.empty() && (is_canvas || holders[0]->name.empty())) return {.owners = holders};

    Match match = by_name_alone(student);
    if (match.owners.empty()) match.possible = united(match.possible, holders);
    return match;
}

/// A name stands in for an id only on a roster that lacks the system's ids. On any other it is a namesake's.
Match Matcher::by_name_alone(const Student& student) const {
    const People namesakes = roster_.with_name(student.name);
    const auto found = evidence_.find(student.system);
    if (namesakes.size() != 1 || found == evidence_.end()) return {.possible = namesakes};
    const SystemEvidence& evidence = found->second;
    const auto bearers = evidence.ids_by_name.find(namesakes[0]);
    const bool only_bearer = bearers != evidence.ids_by_name.end() && bearers->second.size() == 1;
    const bool lacks_ids = !evidence.some_id_fits && (namesakes[0]->site_id.empty() || evidence.ids_by_name.size() > 1);
    if (only_bearer && lacks_ids) return {.owners = namesakes};
    return {.possible = namesakes};
}

Match Matcher::by_file_name(const std::string& name) const {
    Match match = exactly_called(name);
    for (const std::string& rest : without_prefix(name)) {
        if (!says_anything(match)) match = exactly_called(rest);
    }
    if (!says_anything(match)) match.possible = named_within(name);
    return match;
}

/// Only an upload that bears the group's name is shared: a roster's groups may be no more than tutorial groups.
Match Matcher::exactly_called(const std::string& name) const {
    People people = roster_.with_id(name);
    if (people.empty()) people = roster_.with_name(name);
    const People members = roster_.in_group(name);
    if (people.size() == 1 && (members.empty() || members == people)) return {.owners = people};
    if (people.empty() && !members.empty()) return match_of_group(members, name);
    if (people.empty()) return {.possible = roster_.with_mailbox(name)};
    return {.possible = united(people, members)};
}

/// Clones are called "lab2-login". A number after the dash may be a copy's, as in "kernel-2", and so is no id.
std::vector<std::string> Matcher::without_prefix(const std::string& name) const {
    const std::string lower = lower_case(name);
    std::vector<std::string> rests;
    for (const std::string& prefix : {clone_prefix_, assignment_ + "-", std::string(numbered_task_prefix(lower))}) {
        if (prefix.empty() || !lower.starts_with(prefix)) continue;
        const std::string rest = lower.substr(prefix.size());
        if (!parse_integer(rest)) rests.push_back(rest);
    }
    return rests;
}

/// Those whose id, name or group is a run of the name's parts: "ana" in "ana_final", and "ann" in "mary-ann".
People Matcher::named_within(const std::string& name) const {
    std::vector<std::size_t> starts{0};
    std::vector<std::size_t> ends;
    for (std::size_t at = 0; at < name.size() && starts.size() < most_name_parts; ++at) {
        if (!contains("-_. ()@", name.substr(at, 1))) continue;
        ends.push_back(at);
        starts.push_back(at + 1);
    }
    ends.push_back(name.size());
    People people;
    for (const std::size_t start : starts) {
        for (const std::size_t end : ends) {
            if (end <= start) continue;
            const Match match = exactly_called(name.substr(start, end - start));
            people = united(united(people, match.owners), match.possible);
        }
    }
    return people;
}

}  // namespace kgrade
