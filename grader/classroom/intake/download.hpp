// A folder or archive as a flat list of files.
//
// No name from an archive reaches the file system: contents are unpacked into numbered files. So `../`, absolute paths
// and links can do no harm, and are only listed as refused.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "system/files.hpp"

namespace kgrade {

struct DownloadEntry {
    std::string path;  ///< With '/' between its parts. An inner archive is a folder, and an empty folder ends in '/'.
    fs::path stored;   ///< Empty unless it could be source.
    std::string refusal;  ///< Why it was not opened, if it might have held the solution.
};

struct ArchiveLimits {
    std::uint64_t entries = 0;
    std::uint64_t megabytes = 0;  ///< Unpacked.
};

constexpr ArchiveLimits download_limits{200'000, 8192};
/// For each archive in the download, with those in it.
constexpr ArchiveLimits upload_limits{10'000, 256};
constexpr int deepest_archive = 3;

constexpr const char* gradescope_metadata = "submission_metadata.yml";

class Download {
public:
    /// Passes over `skipped`, the result folder. Throws an InputError if `source` cannot be read or passes a limit. An
    /// archive within it that is damaged or passes a limit becomes one refused entry.
    Download(const fs::path& source, const fs::path& skipped);

    /// Sorted by path.
    [[nodiscard]] const std::vector<DownloadEntry>& entries() const { return entries_; }

private:
    struct Budget;
    void walk(const fs::path& folder, const std::string& prefix, const fs::path& skipped);
    void add_file(const std::string& path, const fs::path& stored, Budget* budget, int depth);
    void unpack(const fs::path& file, const std::string& prefix, Budget& budget, int depth);

    TemporaryFolder scratch_;
    std::uint64_t files_made_ = 0;
    std::vector<DownloadEntry> entries_;
};

/// In lower case, with its dot.
std::string extension_of(std::string_view path);
std::string_view base_name(std::string_view path);
/// Without folders, and without the extensions of source files and archives: "ana.tar.gz" and "ana.cu.txt" are "ana".
std::string stem_of(std::string_view path);
bool is_header_name(std::string_view path);

}  // namespace kgrade
