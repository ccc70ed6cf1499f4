#include "classroom/intake/download.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "classroom/folder/class_text.hpp"
#include "classroom/folder/result_folder.hpp"
#include "classroom/folder/start_of_file.hpp"
#include "classroom/intake/archive_reader.hpp"
#include "classroom/intake/file_names.hpp"
#include "classroom/intake/notebook.hpp"
#include "classroom/intake/utf8_locale.hpp"
#include "compile/submission.hpp"
#include "system/digest.hpp"
#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

constexpr std::size_t extract_block_bytes = 64 * kibibyte;

/// Of a longer file, this much stands for all.
constexpr std::size_t fingerprinted_bytes = 16 * mebibyte;

bool is_worth_opening(std::string_view path) {
    return is_source_name(path) || is_archive_name(path) || is_notebook_name(path) ||
           base_name(path) == gradescope_metadata;
}

std::string fingerprint_of(const fs::path& file) { return digest_of({start_of_file(file, fingerprinted_bytes)}).hex(); }

std::int64_t time_modified(const fs::path& file) {
    struct stat status = {};
    return lstat(file.c_str(), &status) == 0 ? status.st_mtime : 0;
}

/// Fit for one line of a terminal.
std::string readable_name(std::string_view name) {
    const std::string one_line = replace_all(plain_line_endings(name), "\n", " ");
    return printable(normalised(replace_all(one_line, "\t", " ")));
}

/// Windows puts backslashes between folders. But in a name that was not read in its own encoding, the second byte of a
/// character may look like one, and taking that for a separator would leave a file with nothing but an extension.
std::string with_slashes(std::string name) {
    for (std::size_t at = 0; at < name.size(); ++at) {
        const bool ends_a_character = at > 0 && !is_ascii(name[at - 1]) && name.compare(at + 1, 1, ".") == 0;
        if (name[at] == '\\' && !ends_a_character) name[at] = '/';
    }
    return name;
}

std::vector<std::string> path_parts(std::string_view path) {
    std::vector<std::string> parts;
    for (const std::string_view part : split(path, '/')) {
        if (!part.empty() && part != ".") parts.emplace_back(part);
    }
    return parts;
}

}  // namespace

/// What an archive has used of its limits. Passing one throws ArchiveRefused.
class Download::Budget {
public:
    explicit Budget(ArchiveLimits limits) : limits_(limits) {}

    void spend_entry() {
        throw_if_interrupted();
        ++entries_;
        if (entries_ > limits_.entries)
            throw ArchiveRefused({.reason = Refusal::Reason::too_many_entries, .limit = limits_.entries});
    }

    void spend_bytes(std::uint64_t bytes) {
        throw_if_interrupted();
        // A header may declare a size that would wrap the sum.
        bytes_ += std::min(bytes, limits_.bytes() + 1);
        if (bytes_ > limits_.bytes())
            throw ArchiveRefused({.reason = Refusal::Reason::unpacks_too_large, .limit = limits_.megabytes});
    }

    /// Copies the current member until it ends or passes `most` bytes, and spends what goes beyond `paid`.
    void extract(ArchiveReader& reader, const fs::path& file, std::uint64_t paid, std::uint64_t most) {
        std::ofstream out(file, std::ios::binary);
        std::vector<char> block(extract_block_bytes);
        std::uint64_t done = 0;
        while (done <= most) {
            const std::size_t bytes = reader.read(block);
            if (bytes == 0) break;
            done += bytes;
            if (done > paid) {
                spend_bytes(done - paid);
                paid = done;
            }
            out.write(block.data(), static_cast<std::streamsize>(bytes));
        }
        if (!out.flush()) throw_system_error("cannot write " + file.string());
    }

private:
    ArchiveLimits limits_;
    std::uint64_t entries_ = 0;
    std::uint64_t bytes_ = 0;
};

Download::Download(const fs::path& source, fs::path skipped, Encoding encoding)
    : skipped_(std::move(skipped)), encoding_(std::move(encoding)) {
    const Utf8Locale locale;
    try {
        read_source(source);
    } catch (const InputError& error) {
        throw InputError(fmt::format("cannot read {}: {}", source.string(), error.what()));
    }
    std::stable_sort(entries_.begin(), entries_.end(),
                     [](const DownloadEntry& left, const DownloadEntry& right) { return left.path < right.path; });
}

/// A name that is not in the stated encoding either keeps its bytes, so that it cannot stop a class.
std::string Download::name_as_text(const std::string& bytes) {
    std::string text;
    try {
        text = class_text(bytes, "a name", encoding_).text();
    } catch (const InputError&) {
        text = bytes;
    }
    if (!is_utf8(text) && garbled_name_.empty()) garbled_name_ = readable_name(text);
    return text;
}

// libarchive has already made UTF-8 of a name that is flagged as such or has a Unicode field, and macOS writes UTF-8
// without the flag.
std::string Download::member_path(const std::string& bytes, const ArchiveReader& reader) {
    if (is_utf8(bytes)) return readable_name(replace_all(bytes, "\\", "/"));
    if (encoding_.stated()) return readable_name(replace_all(name_as_text(bytes), "\\", "/"));
    if (!reader.is_zip()) return readable_name(name_as_text(with_slashes(bytes)));
    code_page_names_.push_back(readable_name(decode_text(with_slashes(bytes), "a name", Encoding(zip_code_page))));
    return code_page_names_.back();
}

void Download::read_source(const fs::path& source) {
    if (!fs::exists(source)) throw InputError("there is no such file or folder");
    if (fs::is_directory(source)) {
        walk(fs::canonical(source), "");
    } else if (!fs::is_regular_file(source)) {
        throw InputError("it is not a regular file");
    } else if (is_source_name(source.string()) || is_notebook_name(source.string())) {
        add_upload(readable_name(name_as_text(source.filename().string())), source);
        date_entries_from(0, time_modified(source));
    } else {
        Budget budget(download_limits);
        unpack(source, "", budget, 0);
    }
}

void Download::walk(const fs::path& folder, const std::string& prefix) {
    throw_if_interrupted();
    const std::size_t entries_before = entries_.size();
    std::error_code error;
    for (const auto& item : fs::directory_iterator(folder, error)) {
        const std::string path = prefix + readable_name(name_as_text(item.path().filename().string()));
        if (base_name(path) == ".git") clones_.insert(prefix);
        if (is_litter(base_name(path)) || item.path() == skipped_) continue;
        const std::size_t first = entries_.size();
        if (item.is_symlink()) {
            refuse(path, {Refusal::Reason::link});
        } else if (item.is_directory()) {
            if (!ResultFolder::is_at(item.path())) walk(item.path(), path + "/");
            continue;
        } else if (!item.is_regular_file() || access(item.path().c_str(), R_OK) != 0) {
            refuse(path, {Refusal::Reason::unreadable});
        } else if (is_worth_opening(path)) {
            add_upload(path, item.path());
        } else {
            entries_.push_back({path});
        }
        date_entries_from(first, time_modified(item.path()));
    }
    if (entries_.size() > entries_before) return;

    // A folder with nothing in it is listed, because it may be a student's.
    if (prefix.empty()) {
        if (error) throw InputError(error.message());
    } else if (error) {
        refuse(prefix, {Refusal::Reason::unreadable});
    } else {
        entries_.push_back({prefix});
    }
}

void Download::unpack(const fs::path& file, const std::string& prefix, Budget& budget, int depth) {
    const bool is_download = depth == 0;
    ArchiveReader reader(file);
    while (const std::optional<ArchiveMember> member = reader.next()) {
        // In the download's own zip, a member that is too large is one student's affair.
        const bool too_large = is_download && reader.is_zip() && member->declared_bytes > upload_limits.bytes();
        budget.spend_entry();
        if (!too_large) budget.spend_bytes(member->declared_bytes);

        const std::string name = member_path(member->name, reader);
        const std::vector<std::string> parts = path_parts(name);
        const auto litter = std::find_if(parts.begin(), parts.end(), is_litter);
        if (litter != parts.end() && *litter == ".git") {
            clones_.insert(litter == parts.begin() ? prefix : prefix + join({parts.begin(), litter}, "/") + "/");
        }
        if (parts.empty() || litter != parts.end()) continue;
        const std::string path = prefix + join(parts, "/");
        const std::size_t first = entries_.size();
        if (name.starts_with('/') || std::count(parts.begin(), parts.end(), "..") > 0) {
            // With backslashes it stays one name, and makes no folders.
            refuse(prefix + replace_all(name, "/", "\\"), {Refusal::Reason::leads_out_of_archive});
        } else if (member->kind == ArchiveMember::Kind::folder) {
            if (is_download) entries_.push_back({path + "/"});
        } else if (member->kind == ArchiveMember::Kind::link) {
            refuse(path, {Refusal::Reason::link});
        } else if (!is_worth_opening(path)) {
            entries_.push_back({path});
        } else if (too_large) {
            refuse(path, {.reason = Refusal::Reason::too_large, .limit = upload_limits.megabytes});
            entries_.back().fingerprint = std::to_string(member->declared_bytes);
        } else {
            add_member(path, *member, reader, budget, depth);
        }
        date_entries_from(first, member->modified);
    }
}

void Download::add_member(const std::string& path, const ArchiveMember& member, ArchiveReader& reader, Budget& budget,
                          int depth) {
    ++files_made_;
    const fs::path stored = scratch_file(files_made_);
    const bool needs_all = !is_source_name(path) && !is_notebook_name(path);
    budget.extract(reader, stored, member.declared_bytes, needs_all ? UINT64_MAX : fingerprinted_bytes);
    if (depth == 0) {
        add_upload(path, stored);
    } else {
        add_file(path, stored, budget, depth);
    }
}

void Download::date_entries_from(std::size_t first, std::int64_t modified) {
    for (std::size_t at = first; at < entries_.size(); ++at) entries_[at].modified = modified;
}

/// A file that is in none of a student's archives, and so has a budget of its own.
void Download::add_upload(const std::string& path, const fs::path& stored) {
    Budget budget(upload_limits);
    add_file(path, stored, budget, 0);
}

void Download::add_file(const std::string& path, const fs::path& stored, Budget& budget, int depth) {
    if (is_notebook_name(path)) {
        add_notebook(path, stored, budget);
        if (lies_within(stored, scratch_.path())) fs::remove(stored);
        return;
    }
    if (!is_archive_name(path)) {
        entries_.push_back({.path = path, .stored = stored});
        if (fs::file_size(stored) > source_limit) entries_.back().fingerprint = fingerprint_of(stored);
        return;
    }
    const std::size_t entries_before = entries_.size();
    const std::uint64_t files_before = files_made_;
    try {
        if (depth == deepest_archive)
            throw ArchiveRefused({.reason = Refusal::Reason::nested_too_deep, .limit = deepest_archive});
        unpack(stored, path + "/", budget, depth + 1);
        if (entries_.size() == entries_before) throw ArchiveRefused({Refusal::Reason::empty_archive});
    } catch (const ArchiveRefused& error) {
        entries_.resize(entries_before);
        refuse(path, error.refusal);
        entries_.back().fingerprint = fingerprint_of(stored);
        for (; files_made_ > files_before; --files_made_) fs::remove(scratch_file(files_made_));
    }
    if (lies_within(stored, scratch_.path())) fs::remove(stored);
}

void Download::add_notebook(const std::string& path, const fs::path& stored, Budget& budget) {
    DownloadEntry& entry = entries_.emplace_back(DownloadEntry{.path = path, .fingerprint = fingerprint_of(stored)});
    Notebook notebook;
    try {
        notebook = Notebook::read(stored);
    } catch (const InputError&) {
        return;  // It stays unread, which makes it a question for staff unless there is a solution beside it.
    }
    entry.has_cuda_beside_cells = notebook.has_other_cuda;
    for (const NotebookFile& file : notebook.files) {
        budget.spend_entry();
        ++files_made_;
        write_file(scratch_file(files_made_), file.text);
        entry.cells.push_back({.path = path + "/" + readable_name(file.path), .stored = scratch_file(files_made_)});
    }
}

void Download::refuse(const std::string& path, const Refusal& refusal) {
    entries_.push_back({.path = path, .refusal = refusal});
}

fs::path Download::scratch_file(std::uint64_t number) const { return scratch_.path() / std::to_string(number); }

}  // namespace kgrade
