#include "classroom/intake/uploaded_source.hpp"

#include <algorithm>

#include "classroom/folder/lower_case.hpp"
#include "classroom/folder/only_match.hpp"
#include "classroom/intake/file_names.hpp"
#include "compile/source_tree.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

/// The length of the "-1" or "-UUID" that `stem` ends in; 0 if it has neither.
std::size_t canvas_suffix_length(std::string_view stem) {
    constexpr std::size_t dash_and_uuid = 37;
    if (stem.size() > dash_and_uuid) {
        const std::string_view end = stem.substr(stem.size() - dash_and_uuid);
        const bool hexadecimal = end.find_first_not_of("0123456789abcdef-") == std::string_view::npos;
        if (end.starts_with('-') && hexadecimal) return dash_and_uuid;
    }
    const std::size_t dash = stem.find_last_not_of("0123456789");
    if (dash == std::string_view::npos || stem[dash] != '-' || stem.ends_with('-')) return 0;
    return stem.size() - dash;
}

/// Canvas makes a name that was uploaded before into "name-1.h" or "name-UUID.h".
std::string without_canvas_suffix(std::string name) {
    const std::size_t dot = std::min(name.find('.'), name.size());
    const std::size_t suffix = canvas_suffix_length(name.substr(0, dot));
    name.erase(dot - suffix, suffix);
    return name;
}

/// The file at `path`, or else the only one that Windows would take for it, or that lost its folder or gained a suffix
/// in the upload.
const UploadedFile* included_file(const std::vector<UploadedFile>& files, const std::string& path) {
    const std::string base = lower_case(base_name(path));
    const MatchRules<UploadedFile> rules{
        [&](const UploadedFile& file) { return file.name == path; },
        [&](const UploadedFile& file) { return lower_case(file.name) == lower_case(path); },
        [&](const UploadedFile& file) { return lower_case(base_name(file.name)) == base; },
        [&](const UploadedFile& file) { return without_canvas_suffix(lower_case(base_name(file.name))) == base; },
    };
    return only_match(files, rules);
}

UploadedSource source_in_encoding(const UploadedFile& main_file, const StudentUpload& upload,
                                  const Encoding& encoding) {
    const fs::path main_path = main_file.name;
    std::vector<UploadedFile> readable = upload.files;
    std::erase_if(readable, [](const UploadedFile& file) { return !file.entry->has_content(); });
    const auto locate = [&](const fs::path& included) -> std::optional<fs::path> {
        const UploadedFile* file = included_file(readable, (main_path.parent_path() / included).string());
        if (file == nullptr) return std::nullopt;
        return file->entry->stored;
    };
    const SourceTree tree(main_file.entry->stored, main_path.filename().string(), locate, encoding);

    UploadedSource source{.submission = tree.submission()};
    for (const UploadedFile& file : upload.files) {
        if (tree.included_files().contains(file.entry->stored)) source.includes.insert(&file);
    }
    return source;
}

}  // namespace

UploadedSource source_with_includes(const UploadedFile& main_file, const StudentUpload& upload,
                                    const Encoding& stated) {
    UploadedSource as_it_stands = source_in_encoding(main_file, upload, {});
    if (!stated.stated() || !has_stray_bytes(as_it_stands.submission)) return as_it_stands;
    try {
        return source_in_encoding(main_file, upload, stated);
    } catch (const InputError&) {
        return as_it_stands;
    }
}

Submission source_alone(const DownloadEntry& entry) {
    if (fs::file_size(entry.stored) > source_limit) return {.oversized = true};
    return Submission::from_text({}, read_file(entry.stored));
}

bool has_stray_bytes(const Submission& submission) {
    for (const auto& [path, text] : submission.headers) {
        if (!is_utf8(text)) return true;
    }
    return !is_utf8(submission.text);
}

}  // namespace kgrade
