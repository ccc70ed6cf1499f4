#include <algorithm>
#include <array>

#include "author/handout/public_files.hpp"
#include "dataset/dataset.hpp"
#include "problem/problem_files.hpp"
#include "report/words/speed_guide.hpp"
#include "spec/settings.hpp"
#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

bool is_figure(const fs::path& file) {
    constexpr std::array endings{".png", ".jpg", ".jpeg", ".gif", ".svg", ".pdf"};
    return std::find(endings.begin(), endings.end(), file.extension().string()) != endings.end();
}

/// In Markdown or in HTML.
bool links_to(const std::string& statement, const std::string& path) {
    return contains(statement, "](" + path) || contains(statement, "](./" + path) ||
           contains(statement, "src=\"" + path);
}

/// A figure that it does not link to may show the answer.
void copy_linked_figures(const std::string& statement, const fs::path& from, const fs::path& to) {
    for (const auto& entry : fs::recursive_directory_iterator(from)) {
        const fs::path path = entry.path().lexically_relative(from);
        if (is_figure(path) && links_to(statement, path.string())) write_file(to / path, read_file(entry.path()));
    }
}

void write_statement(const fs::path& from, const fs::path& to, const std::string& speed_guide) {
    std::string statement = read_text(from / "README.md");
    if (!statement.ends_with('\n')) statement += '\n';
    write_file(to / "README.md", statement + speed_guide);
    copy_linked_figures(statement, from, to);
}

/// In full, since a handout has no reference from which to tell whose a file is.
void name_owners(TomlTable& spec, const Assignment& assignment, const StaffFiles& staff) {
    std::vector<std::string> supplied = paths_of(staff.supplied());
    std::erase(supplied, assignment.launcher);
    if (!supplied.empty()) spec.set_texts("supplied", supplied);
    if (!staff.editable().empty()) spec.set_texts("editable", paths_of(staff.editable()));
}

std::vector<Setting> public_cases(const Setting& cases) {
    std::vector<Setting> entries;
    for (const Setting& entry : cases.items()) {
        const std::optional<Setting> hidden = entry.find("hidden");
        if (!hidden || !hidden->flag()) entries.push_back(entry);
    }
    return entries;
}

/// Written afresh from its values, since a comment may speak of a hidden case.
std::string public_spec(const fs::path& file, const Assignment& assignment, const StaffFiles& staff) {
    const Setting spec = Setting::parse(read_file(file), file);
    TomlTable copy;
    for (const std::string& key : spec.keys()) {
        const Setting value = spec.at(key);
        if (key == "cases") {
            copy.set_list(key, public_cases(value));
        } else if (key == "arguments" || key == "ladder") {
            copy.set_list(key, value.items());
        } else if (key != "supplied" && key != "editable") {
            copy.set_copy(key, value);
        }
    }
    name_owners(copy, assignment, staff);
    return copy.text();
}

/// The vendor library's call, which `sweep` compares with. It gives nothing away, since a submission may not make it.
void copy_library_baseline(const fs::path& from, const fs::path& to) {
    for (const char* file : {"library.cu", "library.toml"}) {
        if (fs::exists(from / file)) write_file(to / file, read_file(from / file));
    }
}

void write_public_datasets(const Course& course, const Assignment& assignment, const Course& handout) {
    for (const Case& one : assignment.cases) {
        if (one.hidden) continue;
        // Without the gigabytes that `generate --full` adds.
        const Dataset dataset =
            read_dataset(course.dataset_file(assignment.name, one.name), assignment, Reading::brief);
        write_dataset(handout.dataset_file(assignment.name, one.name), assignment, dataset);
    }
}

}  // namespace

void write_lab_files(const Course& course, const Lab& lab, const Course& handout) {
    write_file(lab_file(handout, lab.name), lab.text());
    const fs::path from = course.assignment_folder(lab.name);
    if (fs::exists(from / "README.md")) write_statement(from, handout.assignment_folder(lab.name), "");
}

void write_sources(const StaffFiles& staff, const fs::path& main_file) {
    if (staff.has(main_file.filename())) throw InputError(why_name_is_taken(main_file.filename()));
    write_file(main_file, staff.stub().text);
    for (const auto& [path, text] : staff.supplied()) write_file(main_file.parent_path() / path, text);
    for (const auto& [path, text] : staff.editable()) write_file(main_file.parent_path() / path, text);
}

void write_assignment_files(const Course& course, const std::string& name, const SpeedRecord& record,
                            const Course& handout) {
    const Assignment assignment = course.assignment(name);
    const fs::path from = course.assignment_folder(name);
    const fs::path to = handout.assignment_folder(name);
    write_statement(from, to, speed_section(assignment, record));
    const StaffFiles staff = StaffFiles::load(course, assignment);
    write_sources(staff, file_to_edit(handout, name));
    if (!staff.empty()) write_sources(staff, originals_folder(handout, name) / stub_name);
    write_file(handout.spec_file(name), public_spec(course.spec_file(name), assignment, staff));
    for (const fs::path& file : problem_files(course, name)) write_file(to / file.filename(), read_file(file));
    copy_library_baseline(course.reference_file(name).parent_path(), handout.reference_file(name).parent_path());
    write_public_datasets(course, assignment, handout);
}

}  // namespace kgrade
