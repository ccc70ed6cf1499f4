#include "classroom/intake/lab_clues.hpp"

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "classroom/folder/lower_case.hpp"
#include "classroom/intake/file_names.hpp"
#include "classroom/intake/part_names.hpp"
#include "compile/functions.hpp"
#include "compile/live_code.hpp"
#include "compile/source_text.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr const char* baseline_name = "library.cu";

/// "float*" of "const float* __restrict__ a" or of "float a[]".
std::string type_of_parameter(std::string_view parameter) {
    static const std::set<std::string_view> qualifiers{"const", "volatile", "__restrict__", "__restrict", "std"};
    static const std::set<std::string_view> ends_of_types{"int", "long", "short", "char"};
    const std::size_t pointer = parameter.find_first_of("*[");
    const bool is_starred = pointer != std::string_view::npos && parameter[pointer] == '*';
    std::vector<std::string> words;
    for (std::string_view rest = parameter.substr(0, pointer); !rest.empty();) {
        const std::string_view word = leading_word(rest);
        if (!word.empty() && !qualifiers.contains(word)) words.emplace_back(word);
        rest.remove_prefix(std::max<std::size_t>(word.size(), 1));
    }
    const bool ends_in_its_name = !is_starred && words.size() > 1 && !ends_of_types.contains(words.back());
    if (ends_in_its_name) words.pop_back();
    return join(words, " ") + (pointer == std::string_view::npos ? "" : "*");
}

/// `head` ends with the parameters in their brackets.
std::string types_of_parameters(std::string_view head) {
    const std::string_view list = head.substr(head.rfind('(') + 1);
    std::vector<std::string> types;
    for (const std::string_view parameter : split(list, ',')) types.push_back(type_of_parameter(parameter));
    return join(types, ",");
}

AssignmentClues clues_to(const Course& course, const std::string& name) {
    const Assignment assignment = course.assignment(name);
    AssignmentClues clues{.name = name, .staff = StaffFiles::load(course, assignment)};
    if (!clues.staff.supplies_function()) {
        clues.signatures.emplace(assignment.function, types_of_parameters(assignment.signature()));
        return clues;
    }
    for (const FunctionText& function : clues.staff.wanted()) {
        clues.signatures.emplace(function.name, types_of_parameters(function.head));
    }
    return clues;
}

/// A mistake in next week's assignment does not stop this week's class.
AssignmentClues clues_to_another(const Course& course, const std::string& name) {
    try {
        return clues_to(course, name);
    } catch (const InputError&) {
        return {.name = name};
    }
}

void add_handed_out_codes(LabClues& clues, const Course& course, const std::string& name) {
    const fs::path baseline = course.reference_file(name).parent_path() / baseline_name;
    if (fs::exists(baseline)) clues.baseline_codes.insert(bare_code(Submission::load(baseline).text));
    const fs::path file = course.assignment_folder(name) / stub_name;
    if (!fs::exists(file)) return;
    const Submission stub = Submission::load(file);
    clues.stub_codes.insert(bare_code(stub.text));
    for (const auto& [path, text] : stub.headers) clues.header_codes.insert(bare_code(text));
}

}  // namespace

std::string bare_code(std::string_view text) {
    std::string code = live_code(compilable_source(text));
    std::erase_if(code, [](unsigned char letter) { return std::isspace(letter) != 0; });
    return code;
}

bool AssignmentClues::is_fitted_by(std::string_view text) const {
    return std::ranges::any_of(signatures, [&](const auto& signature) {
        const std::optional<FunctionText> function = definition_of(signature.first, text);
        return function && types_of_parameters(function->head) == signature.second;
    });
}

bool AssignmentClues::shares_signature_with(const AssignmentClues& other) const {
    return std::ranges::find_first_of(signatures, other.signatures) != signatures.end();
}

LabClues LabClues::of(const Course& course, const Lab& lab) {
    LabClues clues{.name = lab.name};
    const std::vector<std::string> parts = lab.part_names();
    for (const std::string& part : parts) clues.parts.push_back(clues_to(course, part));
    for (const std::string& assignment : course.assignment_names()) {
        if (std::ranges::count(parts, assignment) == 0) clues.others.push_back(clues_to_another(course, assignment));
        add_handed_out_codes(clues, course, assignment);
    }
    return clues;
}

std::vector<std::string> LabClues::part_names() const {
    std::vector<std::string> names;
    names.reserve(parts.size());
    for (const AssignmentClues& part : parts) names.push_back(part.name);
    return names;
}

std::vector<std::string> LabClues::assignment_names() const {
    std::vector<std::string> names = part_names();
    for (const AssignmentClues& other : others) names.push_back(other.name);
    return names;
}

const AssignmentClues& LabClues::assignment(const std::string& wanted) const {
    for (const std::vector<AssignmentClues>* list : {&parts, &others}) {
        const auto found = std::ranges::find(*list, wanted, &AssignmentClues::name);
        if (found != list->end()) return *found;
    }
    throw std::out_of_range("no assignment is called " + wanted);
}

std::set<std::string> LabClues::named_by(std::string_view path) const {
    std::vector<std::string> names = assignment_names();
    if (std::ranges::count(names, name) > 0) return names_borne_by(path, names);
    // The lab "scan_and_sort" is neither of its parts.
    names.push_back(name);
    std::set<std::string> borne = names_borne_by(path, names);
    borne.erase(name);
    return borne;
}

bool LabClues::is_answered_by(std::string_view text) const {
    return std::ranges::any_of(parts, [&](const AssignmentClues& part) { return part.staff.is_answered_by(text); });
}

bool LabClues::is_supplied_text(std::string_view text) const {
    return std::ranges::any_of(parts, [&](const AssignmentClues& part) { return part.staff.is_supplied_text(text); });
}

bool LabClues::is_staffs_copy(std::string_view path, std::string_view text) const {
    const std::string file = name_before_upload(path);
    if (file == baseline_name && baseline_codes.contains(bare_code(text))) return true;
    const auto is_changed_copy_for = [&](const AssignmentClues& part) {
        const auto has_its_name = [&](const auto& supplied) { return lower_case(base_name(supplied.first)) == file; };
        return std::ranges::any_of(part.staff.supplied(), has_its_name) && !part.staff.is_answered_by(text);
    };
    return is_supplied_text(text) || std::ranges::any_of(parts, is_changed_copy_for);
}

bool LabClues::is_renamed_solution(std::string_view text) const {
    const std::string code = bare_code(text);
    const bool is_json = code.starts_with('{');
    return !is_json && contains_any(code, {"__global__", "<<<"}) && is_answered_by(text);
}

bool LabClues::is_driver(std::string_view text) const {
    return contains_any(bare_code(text), {"intmain(", ".cu\""}) && !is_answered_by(text);
}

}  // namespace kgrade
