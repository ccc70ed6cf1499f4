#include "classroom/folder/records.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "system/csv.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {

std::string_view name_of(SubmissionState handed) {
    switch (handed) {
        case SubmissionState::submitted: return "graded";
        case SubmissionState::stub: return "untouched stub";
        case SubmissionState::missing: return "missing";
        case SubmissionState::undecided: break;
    }
    return "needs a decision";
}

std::string id_key(std::string_view id) {
    id = trim(id);
    if (id.starts_with('\'')) id.remove_prefix(1);
    if (id.ends_with(".0") && parse_integer(id.substr(0, id.size() - 2))) id.remove_suffix(2);
    const bool number = id.find_first_not_of("0123456789") == std::string_view::npos;
    while (number && id.size() > 1 && id[0] == '0') id.remove_prefix(1);
    std::string key(id);
    for (char& letter : key) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    return key;
}

const Student* ClassList::find(std::string_view key) const {
    const std::string wanted = id_key(key);
    const std::string name = plain_key(key);
    if (wanted.empty()) return nullptr;
    const auto same = [&](const std::string& id) { return id_key(id) == wanted; };
    const std::function<bool(const Student&)> rules[] = {
        [&](const Student& one) { return one.id == key; },
        [&](const Student& one) { return same(one.id); },
        [&](const Student& one) { return std::any_of(one.aliases.begin(), one.aliases.end(), same); },
        [&](const Student& one) { return !name.empty() && plain_key(one.name) == name; },
    };
    for (const auto& fits : rules) {
        const auto found = std::find_if(students.begin(), students.end(), fits);
        if (found != students.end()) return std::none_of(found + 1, students.end(), fits) ? &*found : nullptr;
    }
    return nullptr;
}

const Student& ClassList::at(const std::string& key) const {
    if (const Student* student = find(key)) return *student;
    std::vector<std::string> ids;
    ids.reserve(students.size());
    for (const Student& student : students) ids.push_back(student.id);
    const std::string hint = suggest(key, ids);
    throw InputError(
        fmt::format("no one student has the id '{}'; {}", key, hint.size() < 200 ? hint : "grades.csv lists the ids"));
}

}  // namespace kgrade
