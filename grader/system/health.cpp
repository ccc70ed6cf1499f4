#include "system/health.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "system/error.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

void require_free_memory() {
    constexpr std::uint64_t least_bytes = 128 * mebibyte;
    const auto available_kb = parse_integer(between(read_kernel_file("/proc/meminfo"), "MemAvailable:", "kB"));
    if (available_kb && *available_kb * kibibyte < least_bytes) throw MachineError("this machine is out of memory");
}

/// The errno of making such a file, or 0. A quota, or a disk with no inode left, shows in no other way.
int error_of_allocating(const fs::path& folder, std::uint64_t bytes) {
    std::string name = folder / "kgrade-room-XXXXXX";
    const Descriptor file(mkostemp(name.data(), O_CLOEXEC));
    if (!file) return errno;
    unlink(name.c_str());
    // Beyond this, the kernel would end kgrade with SIGXFSZ.
    rlimit file_size{};
    getrlimit(RLIMIT_FSIZE, &file_size);
    return posix_fallocate(file.get(), 0, static_cast<off_t>(std::min<std::uint64_t>(bytes, file_size.rlim_cur)));
}

}  // namespace

void require_healthy_machine() {
    std::error_code missing;
    const fs::path temporary = fs::temp_directory_path(missing);
    if (!missing) require_room(temporary, "TMPDIR");
    require_free_memory();
}

void require_room(const fs::path& folder, std::string_view variable, std::uint64_t bytes) {
    const int error = error_of_allocating(folder, bytes);
    if (error != ENOSPC && error != EDQUOT) return;
    throw MachineError(fmt::format("the {} that holds {} is full, with less than {} MB left; free some space or set {}",
                                   error == EDQUOT ? "disk quota" : "disk", folder.string(), bytes / mebibyte,
                                   variable));
}

}  // namespace kgrade
