#include "compile/staff_files.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <utility>

#include "compile/includes.hpp"
#include "compile/libwb.hpp"
#include "compile/live_code.hpp"
#include "compile/source_text.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

struct BareCode {
    std::string letters;     ///< Without comments and white space.
    std::vector<int> lines;  ///< Of each letter.

    explicit BareCode(std::string_view text) {
        int line = 1;
        for (const char letter : live_code(compilable_source(text))) {
            if (letter == '\n') ++line;
            if (std::isspace(static_cast<unsigned char>(letter)) != 0) continue;
            letters += letter;
            lines.push_back(line);
        }
    }
};

/// Of `copy`. An editor that reformats a file does not change it.
std::optional<int> first_changed_line(std::string_view copy, std::string_view original) {
    const BareCode copied(copy);
    const std::string wanted = BareCode(original).letters;
    if (copied.letters == wanted) return std::nullopt;
    if (copied.lines.empty()) return 1;
    const auto same =
        static_cast<std::size_t>(std::ranges::mismatch(copied.letters, wanted).in1 - copied.letters.begin());
    return copied.lines[std::min(same, copied.lines.size() - 1)];
}

/// On Windows, "Lib\Tile.h" names lib/tile.h.
bool spells(const std::string& written, const std::string& path) {
    return strcasecmp(replace_all(written, "\\", "/").c_str(), path.c_str()) == 0;
}

bool is_listed(const std::vector<std::string>& paths, const std::string& path) {
    return std::ranges::find(paths, path) != paths.end();
}

bool has_blank_to_fill(std::string_view text, const std::string& function) {
    const std::optional<FunctionText> entry = definition_of(function, text);
    if (entry && entry->body == FunctionText::Body::empty) return true;
    return std::ranges::any_of(device_functions(text), [](const FunctionText& one) {
        return one.is_kernel() && one.body == FunctionText::Body::empty;
    });
}

bool is_defined_in(const StaffFiles::Files& files, const std::string& name) {
    return std::ranges::any_of(files, [&](const auto& file) { return definition_of(name, file.second).has_value(); });
}

/// It makes room, since no file can be written beside a folder of its own name.
void put_in_place(Submission& submission, const std::string& path, const std::string& text) {
    std::erase_if(submission.headers,
                  [&](const auto& other) { return lies_within(other.first, path) || lies_within(path, other.first); });
    submission.headers[path] = text;
}

Includes includes_of(const Submission& submission) {
    Includes includes;
    includes.read(submission.text, {});
    for (const auto& [path, text] : submission.headers) includes.read(text, {.built = path, .saved = path});
    return includes;
}

std::vector<std::string> files_named_in(const Assignment& assignment) {
    std::vector<std::string> paths = assignment.supplied;
    paths.insert(paths.end(), assignment.editable.begin(), assignment.editable.end());
    if (!assignment.launcher.empty()) paths.push_back(assignment.launcher);
    return paths;
}

void refuse_launcher_with_stub(const fs::path& launcher, std::string_view text) {
    Includes includes;
    includes.read(text, {});
    while (const std::optional<Include> include = includes.next()) {
        if (include->saved.filename() != stub_name) continue;
        throw InputError(fmt::format("{} includes {}, but is compiled before it; declare the students' kernels instead",
                                     launcher.string(), stub_name));
    }
}

}  // namespace

fs::path originals_folder(const Course& handout, const std::string& assignment) {
    return handout.root / "supplied" / assignment;
}

std::vector<std::string> paths_of(const StaffFiles::Files& files) {
    std::vector<std::string> paths;
    paths.reserve(files.size());
    for (const auto& [path, text] : files) paths.push_back(path);
    return paths;
}

std::string why_name_is_taken(const std::string& file) {
    return fmt::format("in a lab of several parts the stub is handed out as {0}, so give your own {0} another name",
                       file);
}

StaffFiles StaffFiles::load(const Course& course, const Assignment& assignment) {
    StaffFiles staff;
    staff.function_ = assignment.function;
    staff.launcher_ = assignment.launcher;
    staff.takes_libwb_programs_ = assignment.libwb.has_value();
    const bool in_handout = fs::exists(course.handout_file());
    const std::string& name = assignment.name;
    const fs::path folder = in_handout ? originals_folder(course, name) : course.assignment_folder(name);
    const std::vector<std::string> named = files_named_in(assignment);
    if (named.empty() && !fs::exists(folder / stub_name)) return staff;

    const fs::path stub = folder / stub_name;
    staff.stub_ = SourceTree(stub, stub_name, SourceTree::beside(stub), {}, named).submission();
    if (staff.stub_.oversized) {
        throw InputError(
            fmt::format("{} and the files that go with it are larger than a submission may be", stub.string()));
    }
    Files files = std::exchange(staff.stub_.headers, {});
    if (files.empty() && named.empty()) return staff;
    for (const std::string& path : named) {
        if (files.contains(path)) continue;
        throw InputError(fmt::format("{} names {}, but {} holds no such file, or only a link that leads out of it",
                                     course.spec_file(name).string(), path, folder.string()));
    }
    if (!staff.launcher_.empty()) refuse_launcher_with_stub(folder / staff.launcher_, files.at(staff.launcher_));

    const fs::path reference = course.reference_file(name);
    staff.sort_by_owner(files, assignment, fs::exists(reference) ? Submission::load(reference).headers : Files{});
    staff.stub_.headers = staff.editable_;
    staff.supplies_function_ = is_defined_in(staff.supplied_, staff.function_);
    staff.find_wanted();
    return staff;
}

void StaffFiles::sort_by_owner(const Files& files, const Assignment& assignment, const Files& references) {
    const auto is_students = [&](const std::string& path, const std::string& text) {
        if (is_listed(assignment.editable, path)) return true;
        if (path == launcher_ || is_listed(assignment.supplied, path)) return false;
        if (references.contains(path) && first_changed_line(references.at(path), text)) return true;
        return has_blank_to_fill(text, function_);
    };
    for (const auto& [path, text] : files) {
        Files& owners = is_students(path, text) ? editable_ : supplied_;
        owners[path] = text;
    }
}

void StaffFiles::find_wanted() {
    std::set<std::string> heads;
    const auto want = [&](const FunctionText& function) {
        if (!is_defined_in(supplied_, function.name) && heads.insert(function.head).second) wanted_.push_back(function);
    };
    std::string code;
    std::set<std::string> declared;
    for (const auto& [path, text] : supplied_) {
        code += live_code(text) + "\n";
        for (const FunctionText& function : device_functions(text)) {
            declared.insert(function.name);
            want(function);
        }
    }
    // A header that the stub includes at its end need not declare what it launches.
    for (const FunctionText& function : device_functions(stub_.text)) {
        if (function.is_kernel() && !declared.contains(function.name) && has_word(code, function.name)) want(function);
    }
}

std::string StaffFiles::digest() const {
    if (empty()) return {};
    std::string all = launcher_;
    for (const auto& [path, text] : supplied_) all = digest_of({all, "supplied", path, text}).hex();
    for (const auto& [path, text] : editable_) all = digest_of({all, "editable", path, text}).hex();
    return all;
}

bool StaffFiles::is_answered_by(std::string_view text) const {
    if (takes_libwb_programs_ && is_libwb_source(text)) return true;
    if (!supplies_function_) return definition_of(function_, text).has_value();
    return std::ranges::any_of(wanted_,
                               [&](const FunctionText& one) { return definition_of(one.name, text).has_value(); });
}

bool StaffFiles::is_supplied_text(std::string_view text) const {
    return std::ranges::any_of(supplied_, [&](const auto& file) { return !first_changed_line(text, file.second); });
}

Submission StaffFiles::completed(Submission submission) const {
    submission.launcher = launcher_;
    return with_headers(std::move(submission));
}

Submission StaffFiles::with_headers(Submission submission) const {
    if (empty()) return submission;
    forward_other_spellings(submission);
    for (const auto& [path, text] : editable_) {
        if (!submission.headers.contains(path)) put_in_place(submission, path, text);
    }
    for (const auto& [path, text] : supplied_) {
        put_in_place(submission, path, text);
        submission.supplied.insert(path);
    }
    return submission;
}

void StaffFiles::forward_other_spellings(Submission& submission) const {
    Includes includes = includes_of(submission);
    while (const std::optional<Include> include = includes.next()) {
        for (const auto& [path, text] : supplied_) {
            if (!spells(include->saved.string(), path) || supplied_.contains(include->built.string())) continue;
            const fs::path way = (fs::path("/") / path).lexically_relative("/" / include->built.parent_path());
            put_in_place(submission, include->built.string(), fmt::format("#include \"{}\"\n", way.string()));
        }
    }
}

void StaffFiles::add_changed_copies(Submission& submission, const SourceTree::Locator& locate) const {
    for (const auto& [path, original] : supplied_) {
        if (submission.oversized || submission.headers.contains(path) || submission.name == path) continue;
        const std::optional<fs::path> file = locate(path);
        if (!file || fs::file_size(*file) > source_limit) continue;
        const std::string copy = source_text(read_file(*file), path);
        if (first_changed_line(copy, original)) put_in_place(submission, path, copy);
    }
}

Submission StaffFiles::load_solution(const fs::path& file, const Encoding& encoding) const {
    Submission submission = Submission::load(file, encoding);
    add_changed_copies(submission, SourceTree::beside(file));
    return submission;
}

std::vector<Finding> StaffFiles::changed_copies(const Submission& submission) const {
    std::vector<Finding> warnings;
    for (const auto& [path, original] : supplied_) {
        for (const auto& [copy_path, copy] : submission.headers) {
            if (!spells(copy_path, path)) continue;
            const std::optional<int> line = first_changed_line(copy, original);
            if (!line) continue;
            warnings.push_back(
                {.cause = Cause::supplied_file_changed, .evidence = Quote{path}, .where = {copy_path, *line}});
            break;
        }
    }
    return warnings;
}

std::vector<Finding> StaffFiles::stand_ins(const Submission& submission) const {
    if (editable_.empty()) return {};
    std::vector<Finding> warnings;
    std::set<std::string> told;
    Includes includes = includes_of(submission);
    while (const std::optional<Include> include = includes.next()) {
        const std::string path = include->built.string();
        if (!editable_.contains(path) || submission.headers.contains(path) || !told.insert(path).second) continue;
        warnings.push_back({.cause = Cause::editable_file_missing, .evidence = Quote{path}});
    }
    return warnings;
}

}  // namespace kgrade
