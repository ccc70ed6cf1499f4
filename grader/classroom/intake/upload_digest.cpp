#include "classroom/intake/upload_digest.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include "classroom/intake/file_names.hpp"
#include "classroom/intake/uploaded_source.hpp"
#include "system/digest.hpp"
#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

std::string digest_of_contents(const std::set<std::string>& contents) {
    std::string digest;
    for (const std::string& content : contents) digest = digest_of({digest, content}).hex();
    return digest;
}

bool is_plain_name(const std::string& name) {
    return std::all_of(name.begin(), name.end(), is_ascii) && !has_unread_bytes(name);
}

/// What stands for a file that was not opened. A name beyond ASCII changes with `--encoding`, so its extension serves.
std::string steady_name(const std::string& name) {
    if (is_plain_name(name)) return name;
    return extension_of(name);
}

// Format 1's digests are of text that was converted line by line, from the first encoding that fitted. The functions
// below repeat that to compare with those digests. Their text is never shown or graded.

std::string format1_line(std::string_view line) {
    if (is_utf8(line)) return std::string(line);
    const auto is_ascii_or_no_break_space = [](char byte) { return is_ascii(byte) || byte == '\xA0'; };
    if (!std::all_of(line.begin(), line.end(), is_ascii_or_no_break_space)) {
        for (const char* name : {"GB18030", "CP932", "CP1252"}) {
            try {
                return decode_text(line, "a line", Encoding(name));
            } catch (const InputError&) {
                continue;
            }
        }
    }
    // The space keeps the line's first bytes from passing for a byte-order mark.
    return decode_text(" " + std::string(line), "a line", Encoding("ISO-8859-1")).substr(1);
}

std::string format1_source_digest(const DownloadEntry& entry) {
    Submission source = source_alone(entry);
    std::vector<std::string> lines;
    for (const std::string_view line : split(source.text, '\n')) lines.push_back(format1_line(line));
    source.text = plain_spaces(join(lines, "\n"));
    return source.digest();
}

std::string format1_name(std::string_view name) { return printable(format1_line(unescaped(name))); }

/// The names in `stored` that may be this file's. Beyond ASCII, format 1 read a zip's names in another way.
std::vector<std::string> names_as_stored(const UploadedFile& file, const Student& stored) {
    if (is_plain_name(file.name)) return {file.name};
    const std::string& path = file.entry->path;
    const std::string_view folder(path.data(), path.size() - file.name.size());
    std::vector<std::string> names;
    for (const FileFate& fate : stored.files) {
        if (!fate.path.starts_with(folder)) continue;
        const std::string name = fate.path.substr(folder.size());
        if (!is_plain_name(name) && extension_of(name) == extension_of(file.name)) names.push_back(name);
    }
    if (names.empty()) return {file.name};
    return names;
}

std::string format1_upload_digest(const StudentUpload& upload, const Student& stored) {
    std::set<std::string> contents;
    for (const UploadedFile& file : upload.files) {
        if (file.shared) continue;
        if (file.entry->has_content()) {
            contents.insert(format1_source_digest(*file.entry));
            continue;
        }
        for (const std::string& name : names_as_stored(file, stored)) contents.insert(format1_name(name));
    }
    return digest_of_contents(contents);
}

std::string content_by_text(const UploadedFile& file) {
    return file.entry->has_content() ? source_alone(*file.entry).digest() : steady_name(file.name);
}

std::string content_of(const UploadedFile& file) {
    return file.entry->fingerprint.empty() ? content_by_text(file) : file.entry->fingerprint;
}

/// As stored before files had fingerprints.
std::string digest_by_text(const StudentUpload& upload) {
    std::set<std::string> contents;
    for (const UploadedFile& file : upload.files) {
        if (!file.shared) contents.insert(content_by_text(file));
    }
    return digest_of_contents(contents);
}

}  // namespace

std::string upload_digest(const StudentUpload& upload) {
    std::set<std::string> contents;
    for (const UploadedFile& file : upload.files) {
        if (!file.shared) contents.insert(content_of(file));
    }
    return digest_of_contents(contents);
}

std::string upload_digest_with_names(const StudentUpload& upload) {
    std::set<std::string> contents;
    for (const UploadedFile& file : upload.files) {
        if (file.shared) continue;
        const std::string folder = steady_name(name_before_upload(fs::path(file.name).parent_path().string()));
        contents.insert(digest_of({folder, steady_name(name_before_upload(file.name)), content_of(file)}).hex());
    }
    return digest_of_contents(contents);
}

bool has_older_digest(const StudentUpload& upload, const Student& stored) {
    return digest_by_text(upload) == stored.upload || format1_upload_digest(upload, stored) == stored.upload;
}

}  // namespace kgrade
