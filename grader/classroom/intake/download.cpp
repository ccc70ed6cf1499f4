#include "classroom/intake/download.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <memory>

#include "classroom/folder/records.hpp"
#include "classroom/intake/utf8_locale.hpp"
#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

bool among(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::find(words.begin(), words.end(), word) != words.end();
}

bool is_archive_name(std::string_view path) {
    return among(extension_of(path), {".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".zst", ".7z", ".rar"});
}

bool is_source_name(std::string_view path) {
    return is_header_name(path) || among(extension_of(path), {".cu", ".cuda", ".cpp", ".cc", ".cxx", ".c", ".txt"});
}

bool is_wanted(std::string_view path) {
    return is_source_name(path) || is_archive_name(path) || base_name(path) == gradescope_metadata;
}

/// What systems and editors leave behind.
bool is_litter(std::string_view part) {
    return part.starts_with("._") ||
           among(part, {"__MACOSX", ".git", ".DS_Store", "Thumbs.db", "desktop.ini", ".vscode", ".vs", ".idea",
                        ".cache", ".ipynb_checkpoints", ".history", "CMakeFiles", "meson-private", "__pycache__"});
}

std::string readable_name(std::string_view bytes) {
    return replace_all(replace_all(printable(decode_text(bytes)), "\n", " "), "\t", " ");
}

[[noreturn]] void fail(archive* reader) {
    const char* why = archive_error_string(reader);
    throw InputError(fmt::format("it is damaged, locked or no archive ({})", trim(why == nullptr ? "cut short" : why)));
}

std::unique_ptr<archive, int (*)(archive*)> open_archive(const fs::path& file) {
    std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
    // Named one by one, because some of the rest start other programs or open the files that an archive names. A zip
    // is read from its directory alone, so that one cut short is an error and not half a class.
    for (const auto support :
         {archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
          archive_read_support_filter_zstd, archive_read_support_format_zip_seekable, archive_read_support_format_tar,
          archive_read_support_format_7zip, archive_read_support_format_rar, archive_read_support_format_rar5}) {
        support(reader.get());
    }
    if (archive_read_open_filename(reader.get(), file.c_str(), 1 << 16) != ARCHIVE_OK) fail(reader.get());
    return reader;
}

}  // namespace

struct Download::Budget {
    ArchiveLimits limits;
    std::uint64_t entries = 0;
    std::uint64_t bytes = 0;

    void spend(std::uint64_t more_entries, std::uint64_t more_bytes) {
        throw_if_interrupted();
        entries += more_entries;
        bytes += std::min(more_bytes, (limits.megabytes << 20) + 1);
        if (entries > limits.entries)
            throw InputError(fmt::format("it passes the limit of {} entries", limits.entries));
        if (bytes > limits.megabytes << 20)
            throw InputError(fmt::format("it unpacks to more than the limit of {} MB", limits.megabytes));
    }

    /// Copies up to `most` bytes of the current entry. Its header may understate its size.
    void extract(archive* reader, const fs::path& file, std::uint64_t declared, std::uint64_t most) {
        std::ofstream out(file, std::ios::binary);
        std::vector<char> block(1 << 16);
        for (std::uint64_t done = 0; done <= most;) {
            const la_ssize_t got = archive_read_data(reader, block.data(), block.size());
            if (got < 0) fail(reader);
            if (got == 0) break;
            done += got;
            if (done > declared) spend(0, done - std::exchange(declared, done));
            out.write(block.data(), got);
        }
        if (!out.flush()) throw_system_error("cannot write " + file.string());
    }
};

Download::Download(const fs::path& source, const fs::path& skipped) {
    const Utf8Locale locale;
    try {
        if (!fs::exists(source)) throw InputError("there is no such file or folder");
        if (fs::is_directory(source)) {
            walk(fs::canonical(source), "", skipped);
        } else if (!fs::is_regular_file(source)) {
            throw InputError("it is not a regular file");
        } else if (is_source_name(source.string())) {
            entries_.push_back({readable_name(source.filename().string()), source});
        } else {
            Budget budget{download_limits};
            unpack(source, "", budget, 0);
        }
    } catch (const InputError& error) {
        throw InputError(fmt::format("cannot read {}: {}", source.string(), error.what()));
    }
    std::stable_sort(entries_.begin(), entries_.end(),
                     [](const DownloadEntry& left, const DownloadEntry& right) { return left.path < right.path; });
}

void Download::walk(const fs::path& folder, const std::string& prefix, const fs::path& skipped) {
    throw_if_interrupted();
    const std::size_t before = entries_.size();
    std::error_code error;
    for (const auto& item : fs::directory_iterator(folder, error)) {
        const std::string path = prefix + readable_name(item.path().filename().string());
        if (is_litter(base_name(path)) || item.path() == skipped) continue;
        if (item.is_symlink()) {
            entries_.push_back({path, {}, "it is a link"});
        } else if (item.is_directory()) {
            if (!fs::exists(item.path() / "store/folder.json", error)) walk(item.path(), path + "/", skipped);
        } else if (!item.is_regular_file() || access(item.path().c_str(), R_OK) != 0) {
            entries_.push_back({path, {}, "it cannot be read"});
        } else {
            add_file(path, is_wanted(path) ? item.path() : fs::path(), nullptr, 0);
        }
    }
    if (entries_.size() > before) return;
    if (prefix.empty() && error) throw InputError(error.message());
    if (!prefix.empty()) entries_.push_back({prefix, {}, error ? "it cannot be read" : ""});
}

void Download::add_file(const std::string& path, const fs::path& stored, Budget* budget, int depth) {
    if (stored.empty() || !is_archive_name(path)) return entries_.push_back({path, stored});
    const std::size_t before = entries_.size();
    const std::uint64_t made_before = files_made_;
    Budget own{upload_limits};
    try {
        if (depth == deepest_archive)
            throw InputError(fmt::format("it passes the limit of {} archives within each other", deepest_archive));
        unpack(stored, path + "/", budget == nullptr ? own : *budget, depth + 1);
        if (entries_.size() == before) throw InputError("it is empty");
    } catch (const InputError& error) {
        entries_.resize(before);
        entries_.push_back({path, {}, error.what()});
        while (files_made_ > made_before) fs::remove(scratch_.path() / std::to_string(files_made_--));
    }
    if (lies_within(stored, scratch_.path())) fs::remove(stored);
}

void Download::unpack(const fs::path& file, const std::string& prefix, Budget& budget, int depth) {
    const auto reader = open_archive(file);
    archive_entry* header = nullptr;
    for (int status = 0; (status = archive_read_next_header(reader.get(), &header)) != ARCHIVE_EOF;) {
        if (status < ARCHIVE_WARN) fail(reader.get());
        const auto declared = static_cast<std::uint64_t>(std::max<la_int64_t>(archive_entry_size(header), 0));
        const char* raw = archive_entry_pathname(header);
        const std::string name = readable_name(replace_all(raw == nullptr ? "unreadable name" : raw, "\\", "/"));
        std::vector<std::string> parts;
        for (const std::string_view part : split(name, '/')) {
            if (!part.empty() && part != ".") parts.emplace_back(part);
        }
        // In the download's own zip, an entry that is too large is one student's affair, and costs nothing to pass.
        const bool oversized = depth == 0 && declared > upload_limits.megabytes << 20 &&
                               (archive_format(reader.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
        budget.spend(1, oversized ? 0 : declared);
        if (parts.empty() || std::any_of(parts.begin(), parts.end(), is_litter)) continue;
        const std::string path = prefix + join(parts, "/");
        if (name.starts_with('/') || std::count(parts.begin(), parts.end(), "..") > 0) {
            entries_.push_back({prefix + replace_all(name, "/", "\\"), {}, "its path leads out of the archive"});
        } else if (archive_entry_filetype(header) == AE_IFDIR) {
            if (depth == 0) entries_.push_back({path + "/"});
        } else if (archive_entry_filetype(header) != AE_IFREG || archive_entry_hardlink(header) != nullptr) {
            entries_.push_back({path, {}, "it is a link"});
        } else if (!is_wanted(path)) {
            entries_.push_back({path});
        } else if (oversized) {
            entries_.push_back({path, {}, fmt::format("it passes the limit of {} MB", upload_limits.megabytes)});
        } else {
            const fs::path stored = scratch_.path() / std::to_string(++files_made_);
            budget.extract(reader.get(), stored, declared, is_source_name(path) ? source_limit : UINT64_MAX);
            add_file(path, stored, depth == 0 ? nullptr : &budget, depth);
        }
    }
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string extension_of(std::string_view path) {
    const std::string_view name = base_name(path);
    const std::size_t dot = name.rfind('.');
    return dot == std::string_view::npos || dot == 0 ? std::string() : id_key(name.substr(dot));
}

std::string stem_of(std::string_view path) {
    std::string_view name = base_name(path);
    while (is_source_name(name) || is_archive_name(name)) name = name.substr(0, name.rfind('.'));
    return std::string(name);
}

bool is_header_name(std::string_view path) {
    return among(extension_of(path), {".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl"});
}

}  // namespace kgrade
