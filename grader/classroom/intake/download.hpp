// A folder or archive as a flat list of files.
//
// No name from an archive reaches the file system: contents are unpacked into numbered files. So `../`, absolute paths
// and links can do no harm, and are only listed as refused.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "classroom/folder/student.hpp"
#include "system/encoding.hpp"
#include "system/files.hpp"
#include "system/units.hpp"

namespace kgrade {

class ArchiveReader;
struct ArchiveMember;

struct DownloadEntry {
    std::string path;  ///< With '/' between its parts. An inner archive is a folder, and an empty folder ends in '/'.
    fs::path stored;   ///< Empty unless it could be source.
    std::optional<Refusal> refusal;  ///< Why it was not opened, if it might have held the solution.
    std::int64_t modified = 0;       ///< Its time in the download, or that of the student's archive that holds it.
    /// Tells two versions apart, for a file that may hold the work and whose text is not read: a notebook, or what is
    /// too large or refused.
    std::string fingerprint;
    /// Of a notebook: the source files that it writes. They lie under its path.
    std::vector<DownloadEntry> cells;
    bool has_cuda_beside_cells = false;

    [[nodiscard]] bool has_content() const { return !stored.empty(); }
};

struct ArchiveLimits {
    std::uint64_t entries = 0;
    std::uint64_t megabytes = 0;  ///< Unpacked.

    [[nodiscard]] constexpr std::uint64_t bytes() const { return megabytes * mebibyte; }
};

constexpr ArchiveLimits download_limits{.entries = 200'000, .megabytes = 8192};
/// For each archive in the download, with those in it.
constexpr ArchiveLimits upload_limits{.entries = 10'000, .megabytes = 256};
constexpr int deepest_archive = 3;

class Download {
public:
    /// Passes over `skipped`, the result folder. Throws an InputError if `source` cannot be read or passes a limit. An
    /// archive within it that is damaged or passes a limit becomes one refused entry. `encoding` is for names.
    Download(const fs::path& source, fs::path skipped, Encoding encoding = {});

    /// Sorted by path.
    [[nodiscard]] const std::vector<DownloadEntry>& entries() const { return entries_; }

    /// The folders that have a .git, each with a '/' at its end.
    [[nodiscard]] const std::set<std::string>& clones() const { return clones_; }

    /// The first file name that was not UTF-8, with the escapes that it has in `entries`; else empty.
    [[nodiscard]] const std::string& garbled_name() const { return garbled_name_; }
    /// The names that were read in the zip standard's code page, for want of a stated one.
    [[nodiscard]] const std::vector<std::string>& code_page_names() const { return code_page_names_; }

private:
    class Budget;

    std::string name_as_text(const std::string& bytes);
    /// With '/' between its parts.
    std::string member_path(const std::string& bytes, const ArchiveReader& reader);
    void read_source(const fs::path& source);
    void walk(const fs::path& folder, const std::string& prefix);
    /// `depth` is 0 for the download itself, and 1 for a student's own archive.
    void unpack(const fs::path& file, const std::string& prefix, Budget& budget, int depth);
    void add_member(const std::string& path, const ArchiveMember& member, ArchiveReader& reader, Budget& budget,
                    int depth);
    void add_upload(const std::string& path, const fs::path& stored);
    void date_entries_from(std::size_t first, std::int64_t modified);
    void add_file(const std::string& path, const fs::path& stored, Budget& budget, int depth);
    void add_notebook(const std::string& path, const fs::path& stored, Budget& budget);
    void refuse(const std::string& path, const Refusal& refusal);
    [[nodiscard]] fs::path scratch_file(std::uint64_t number) const;

    fs::path skipped_;
    Encoding encoding_;
    std::string garbled_name_;
    std::vector<std::string> code_page_names_;
    std::set<std::string> clones_;
    TemporaryFolder scratch_;
    std::uint64_t files_made_ = 0;
    std::vector<DownloadEntry> entries_;
};

}  // namespace kgrade
