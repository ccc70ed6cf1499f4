#include "spec/lab.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "spec/settings.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr int lab_format = 1;
constexpr const char* lab_file_name = "lab.toml";
constexpr double usual_lab_points = 100;
constexpr double most_lab_points = 1e6;

bool is_listed(const std::string& name, const std::vector<std::string>& names) {
    return std::find(names.begin(), names.end(), name) != names.end();
}

double read_above_zero(const Setting& setting) {
    const double number = setting.number(0, most_lab_points);
    if (number == 0) setting.fail("this must be more than 0");
    return number;
}

Lab read_lab(const std::string& name, const Setting& root) {
    // A newer format explains an unknown key, and a misspelt key explains a missing format.
    if (root.find("format")) root.require_format(lab_format);
    root.allow_only({"format", "title", "points", "parts"});
    root.require_format(lab_format);
    Lab lab{.name = name, .title = root.at("title").text(), .points = usual_lab_points};
    if (lab.title.empty()) root.at("title").fail("the title is empty");
    if (const auto points = root.find("points")) lab.points = read_above_zero(*points);
    for (const Setting& entry : root.at("parts").items()) {
        entry.allow_only({"name", "weight"});
        LabPart part{.name = entry.at("name").text()};
        if (is_listed(part.name, lab.part_names()))
            entry.at("name").fail(fmt::format("the part '{}' is listed twice", part.name));
        if (const auto weight = entry.find("weight")) part.weight = read_above_zero(*weight);
        lab.parts.push_back(part);
    }
    if (lab.parts.empty()) root.at("parts").fail("a lab needs a part, as in parts = [{ name = \"scan\" }]");
    return lab;
}

double own_points(const Assignment& assignment) { return assignment.points.correctness + assignment.points.speed; }

void require_part(const Course& course, const Setting& name) {
    const std::string part = name.text();
    if (is_listed(part, lab_names(course))) name.fail(fmt::format("'{}' is a lab; list its parts instead", part));
    const std::vector<std::string> assignments = course.assignment_names();
    if (!is_listed(part, assignments))
        name.fail(fmt::format("unknown assignment '{}'; {}", part, suggest(part, assignments)));
    if (own_points(course.assignment(part)) == 0) name.fail(fmt::format("'{}' has no points to weigh", part));
}

}  // namespace

Lab Lab::open(const Course& course, const std::string& name) {
    std::vector<std::string> names = lab_names(course);
    const std::vector<std::string> assignments = course.assignment_names();
    if (!is_listed(name, names)) {
        if (is_listed(name, assignments)) return of_one(course.assignment(name));
        names.insert(names.end(), assignments.begin(), assignments.end());
        throw InputError(fmt::format("unknown assignment '{}'; {}", name, suggest(name, names)));
    }
    const fs::path file = lab_file(course, name);
    if (is_listed(name, assignments)) {
        throw InputError(fmt::format("{} lies beside an assignment.toml; give the lab a folder and a name of its own",
                                     file.string()));
    }
    const Setting root = Setting::parse(read_file(file), file);
    Lab lab = read_lab(name, root);
    for (const Setting& entry : root.at("parts").items()) require_part(course, entry.at("name"));
    return lab;
}

Lab Lab::of_one(const Assignment& assignment) {
    return {.name = assignment.name, .title = assignment.title, .parts = {{.name = assignment.name}}};
}

Lab Lab::parse(const std::string& name, std::string_view text, const fs::path& file) {
    return read_lab(name, Setting::parse(text, file));
}

std::vector<std::string> Lab::part_names() const {
    std::vector<std::string> names;
    names.reserve(parts.size());
    for (const LabPart& part : parts) names.push_back(part.name);
    return names;
}

double Lab::worth(const Assignment& part) const {
    if (!points) return own_points(part);
    double weight = 0;
    double all_weights = 0;
    for (const LabPart& one : parts) {
        all_weights += one.weight;
        if (one.name == part.name) weight = one.weight;
    }
    return *points * weight / all_weights;
}

double Lab::scale(const Assignment& part) const {
    if (!points) return 1;
    return worth(part) / own_points(part);
}

std::string Lab::text() const {
    std::vector<TomlTable> entries;
    for (const LabPart& part : parts) {
        TomlTable& entry = entries.emplace_back();
        entry.set_text("name", part.name);
        entry.set_number("weight", part.weight);
    }
    TomlTable table;
    table.set_integer("format", lab_format);
    table.set_text("title", title);
    table.set_number("points", points.value_or(usual_lab_points));
    table.set_list("parts", entries);
    return table.text();
}

fs::path lab_file(const Course& course, const std::string& name) {
    return course.assignment_folder(name) / lab_file_name;
}

bool has_lab(const Course& course, const std::string& name) {
    std::error_code unreachable;
    return fs::exists(course.spec_file(name), unreachable) || fs::exists(lab_file(course, name), unreachable);
}

std::vector<std::string> lab_names(const Course& course) {
    std::vector<std::string> names;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(course.root / "assignments", ignored)) {
        if (fs::exists(entry.path() / lab_file_name, ignored)) names.push_back(entry.path().filename().string());
    }
    std::sort(names.begin(), names.end());
    return names;
}

std::vector<std::string> assignments_in(const Course& course, const std::vector<std::string>& names) {
    std::vector<std::string> assignments;
    for (const std::string& name : names) {
        for (const LabPart& part : Lab::open(course, name).parts) {
            if (!is_listed(part.name, assignments)) assignments.push_back(part.name);
        }
    }
    return assignments;
}

Lab choose_lab(const Course& course, const std::string& named, const fs::path& download) {
    if (!named.empty()) return Lab::open(course, named);
    std::vector<std::string> names = lab_names(course);
    const std::vector<std::string> assignments = course.assignment_names();
    names.insert(names.end(), assignments.begin(), assignments.end());
    if (names.size() == 1) return Lab::open(course, names.front());
    for (fs::path at = fs::absolute(download).lexically_normal(); at.has_relative_path(); at = at.parent_path()) {
        if (is_listed(at.stem().string(), names)) return Lab::open(course, at.stem().string());
    }
    throw InputError(fmt::format("cannot tell which assignment {} is for; add -a with one of {}", download.string(),
                                 join(names, ", ")));
}

std::string part_file_name(const std::string& part) { return part + ".cu"; }

fs::path file_to_edit(const Course& handout, const std::string& assignment) {
    const fs::path folder = handout.assignment_folder(assignment);
    for (const std::string& name : lab_names(handout)) {
        const fs::path file = lab_file(handout, name);
        const Lab lab = Lab::parse(name, read_file(file), file);
        if (is_listed(assignment, lab.part_names())) return folder / part_file_name(assignment);
    }
    return folder / stub_name;
}

}  // namespace kgrade
