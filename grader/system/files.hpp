#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "system/descriptor.hpp"
#include "system/interrupts.hpp"
#include "system/units.hpp"

namespace kgrade {

namespace fs = std::filesystem;

/// Throws an InputError for what is missing, unreadable, no regular file or larger than `limit` bytes.
std::string read_file(const fs::path& path, std::uintmax_t limit = 1 * gibibyte);

/// One under /proc or /sys. Empty if this kernel has no such file, or the process that it tells of has gone.
std::string read_kernel_file(const fs::path& path);

/// For scratch files. Makes the folders on the way.
void write_file(const fs::path& path, std::string_view content);

/// Readers see the old file or the whole new one, also after a crash. `write` fills the temporary file it is given.
void replace_file(const fs::path& path, const std::function<void(const fs::path&)>& write);
void replace_file(const fs::path& path, std::string_view content);

/// Whether `path` is `folder` or lies under it, by name alone.
bool lies_within(const fs::path& path, const fs::path& folder);

/// The temporary folders in `root` that killed processes of this user and this machine have left.
void remove_abandoned_folders(const fs::path& root);

/// A private folder that goes with its owner. One left by a killed process goes when the next process makes its first.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    [[nodiscard]] const fs::path& path() const { return path_; }

private:
    void remove() const;

    fs::path path_;
    Descriptor in_use_;
    ForcedTidying tidying_{[this] { remove(); }};
};

/// Where every user and job of this machine finds the same lock of that name.
fs::path machine_wide_lock(std::string_view name);

/// Waits for an exclusive lock among this machine's processes and threads, and other machines' where the file system
/// can do that. It ends with the descriptor, or the process.
Descriptor lock_file(const fs::path& path);

}  // namespace kgrade
