#include "classroom/folder/records.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "classroom/folder/only_match.hpp"
#include "system/csv.hpp"
#include "system/error.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"

namespace kgrade {

const Student* ClassList::find(std::string_view key) const {
    const std::string wanted_id = id_key(key);
    const std::string wanted_name = plain_key(key);
    if (wanted_id.empty()) return nullptr;
    const auto is_wanted_id = [&](const std::string& id) { return id_key(id) == wanted_id; };
    const MatchRules<Student> rules{
        [&](const Student& one) { return one.id == key; },
        // kgrade's own tables have escapes for bytes that are not UTF-8.
        [&](const Student& one) { return !is_utf8(one.id) && printable(one.id) == key; },
        [&](const Student& one) { return is_wanted_id(one.id); },
        [&](const Student& one) { return std::any_of(one.aliases.begin(), one.aliases.end(), is_wanted_id); },
        [&](const Student& one) { return !wanted_name.empty() && plain_key(one.name) == wanted_name; },
    };
    return only_match(students, rules);
}

const Student& ClassList::at(const std::string& key) const {
    constexpr std::size_t too_long_for_a_hint = 200;
    if (const Student* student = find(key)) return *student;
    std::vector<std::string> ids;
    ids.reserve(students.size());
    for (const Student& student : students) ids.push_back(student.id);
    std::string hint = suggest(key, ids);
    if (hint.size() >= too_long_for_a_hint) hint = "grades.csv lists the ids";
    throw InputError(fmt::format("no one student has the id '{}'; {}", key, hint));
}

}  // namespace kgrade
