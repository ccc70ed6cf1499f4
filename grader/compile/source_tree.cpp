#include "compile/source_tree.hpp"

#include <strings.h>

#include <vector>

#include "compile/includes.hpp"
#include "compile/source_text.hpp"
#include "spec/course.hpp"
#include "system/files.hpp"

namespace kgrade {
namespace {

/// Counted towards `source_limit` for each included file, which bounds their number.
constexpr std::size_t bytes_charged_per_file = 1024;

/// By a file at that path, at a folder on the way to it, or under it: no two of those can be written side by side.
bool is_taken(const fs::path& path, const Submission& submission) {
    for (fs::path place = path; !place.empty(); place = place.parent_path()) {
        if (submission.headers.contains(place.string())) return true;
    }
    const std::string as_folder = path.string() + "/";
    const auto next = submission.headers.lower_bound(as_folder);
    return next != submission.headers.end() && next->first.starts_with(as_folder);
}

/// A file that cannot be examined is left for the reading to report.
bool exceeds_source_limit(const fs::path& file) {
    std::error_code error;
    const std::uintmax_t bytes = fs::file_size(file, error);
    return !error && bytes > source_limit;
}

/// The entry with that name, or else the only one whose name differs in case alone.
std::optional<fs::path> entry_named(const fs::path& folder, const fs::path& name) {
    std::error_code ignored;
    if (fs::exists(folder / name, ignored)) return folder / name;
    std::vector<fs::path> alike;
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
        if (strcasecmp(entry.path().filename().c_str(), name.c_str()) == 0) alike.push_back(entry.path());
    }
    if (alike.size() != 1) return std::nullopt;
    return alike.front();
}

/// Staff may check a student's file that they have saved in the course's own folder.
bool reaches_staff_files(const fs::path& root, const fs::path& file) {
    fs::path place = root;
    for (const fs::path& part : file.lexically_relative(root)) {
        place /= part;
        if (Course::is_for_staff_only(place)) return true;
    }
    return false;
}

std::optional<fs::path> file_under(const fs::path& root, const fs::path& path) {
    std::optional<fs::path> place = root;
    for (const fs::path& part : path) {
        place = entry_named(*place, part);
        if (!place) return std::nullopt;
    }
    std::error_code error;
    fs::path file = fs::canonical(*place, error);
    if (error || !lies_within(file, root) || !fs::is_regular_file(file)) return std::nullopt;
    // The course's folders may be links, and so may the way to them.
    if (reaches_staff_files(root, *place) || reaches_staff_files(root, file)) return std::nullopt;
    return file;
}

}  // namespace

SourceTree::SourceTree(const fs::path& main_file, const std::string& name, const Locator& locate,
                       const Encoding& encoding, const std::vector<std::string>& also) {
    if (!exceeds_source_limit(main_file)) {
        submission_ = Submission::from_text(name, read_file(main_file), encoding);
        if (add_included_files(main_file, locate, encoding, also)) return;
    }
    submission_ = {.name = name, .oversized = true};
}

SourceTree::Locator SourceTree::beside(const fs::path& main_file) {
    return [main_file](const fs::path& included) {
        return file_under(fs::canonical(fs::absolute(main_file).parent_path()), included);
    };
}

bool SourceTree::add_included_files(const fs::path& main_file, const Locator& locate, const Encoding& encoding,
                                    const std::vector<std::string>& also) {
    std::size_t bytes = submission_.text.size();
    Includes includes;
    includes.read(submission_.text, {});
    for (const std::string& path : also) includes.add(path, {});
    while (const std::optional<Include> include = includes.next()) {
        if (is_taken(include->built, submission_)) continue;
        const std::optional<fs::path> file = locate(include->saved);
        if (!file || fs::equivalent(*file, main_file)) continue;
        if (exceeds_source_limit(*file)) return false;
        std::string text = source_text(read_file(*file), include->saved.string(), encoding);
        bytes += text.size() + bytes_charged_per_file;
        if (bytes > source_limit) return false;
        includes.read(text, *include);
        submission_.headers[include->built.string()] = std::move(text);
        included_files_.insert(*file);
    }
    return true;
}

}  // namespace kgrade
