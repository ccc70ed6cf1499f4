#include "classroom/folder/student.hpp"

#include <algorithm>

#include "classroom/folder/lower_case.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

void withdraw_candidate(PartWork& work, const std::string& path) {
    if (!work.open_question || work.open_question->reason != Question::Reason::unclear_part) return;
    std::erase(work.candidates, path);
    if (work.candidates.empty()) work = {};
}

FileUse use_by_parts(const std::string& path, const Student& student) {
    FileUse use = FileUse::unused;
    for (const auto& [part, work] : student.parts) {
        if (work.path == path) return work.state == SubmissionState::stub ? FileUse::stub : FileUse::solution;
        if (work.open_question && std::ranges::count(work.candidates, path) > 0) use = FileUse::candidate;
        if (use == FileUse::unused && std::ranges::count(work.included, path) > 0) use = FileUse::included;
    }
    return use;
}

}  // namespace

const PartWork& Student::work_on(const std::string& part) const {
    static const PartWork nothing;
    const auto found = parts.find(part);
    return found == parts.end() ? nothing : found->second;
}

bool Student::is_missing() const {
    return std::ranges::all_of(parts, [](const auto& part) { return part.second.state == SubmissionState::missing; });
}

bool Student::has_staffs_choice() const {
    return std::ranges::any_of(parts, [](const auto& part) { return part.second.chosen_by_staff; });
}

void settle_files(Student& student) {
    for (const auto& [part, chosen] : student.parts) {
        if (!chosen.chosen_by_staff) continue;
        for (auto& [other_part, other] : student.parts) withdraw_candidate(other, chosen.path);
    }
    for (FileFate& file : student.files) {
        if (file.use == FileUse::refused || file.use == FileUse::not_source) continue;
        const FileUse use = use_by_parts(file.path, student);
        if (file.use != FileUse::staffs_copy || use == FileUse::solution) file.use = use;
    }
}

void add_alias(Student& student, const std::string& id) {
    const bool known = id == student.id || std::count(student.aliases.begin(), student.aliases.end(), id) > 0;
    if (!known && !id.empty()) student.aliases.push_back(id);
}

std::string id_key(std::string_view id) {
    constexpr std::string_view zero_fraction = ".0";
    id = trim(id);
    if (id.starts_with('\'')) id.remove_prefix(1);
    if (id.ends_with(zero_fraction) && parse_integer(id.substr(0, id.size() - zero_fraction.size())))
        id.remove_suffix(zero_fraction.size());
    const bool is_number = id.find_first_not_of("0123456789") == std::string_view::npos;
    while (is_number && id.size() > 1 && id[0] == '0') id.remove_prefix(1);
    return lower_case(id);
}

}  // namespace kgrade
