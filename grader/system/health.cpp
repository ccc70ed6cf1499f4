#include "system/health.hpp"

#include <fmt/core.h>

#include "system/error.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

void require_free_disk() {
    constexpr std::uintmax_t least_bytes = 32 * mebibyte;
    std::error_code error;
    const fs::path folder = fs::temp_directory_path(error);
    const fs::space_info space = fs::space(folder, error);
    if (error || space.available >= least_bytes) return;
    throw MachineError(fmt::format("the disk that holds {} is full; free some space or set TMPDIR", folder.string()));
}

void require_free_memory() {
    constexpr std::uint64_t least_bytes = 128 * mebibyte;
    std::error_code ignored;
    if (!fs::exists("/proc/meminfo", ignored)) return;
    const auto available_kb = parse_integer(between(read_file("/proc/meminfo"), "MemAvailable:", "kB"));
    if (available_kb && *available_kb * kibibyte < least_bytes) throw MachineError("this machine is out of memory");
}

}  // namespace

void require_healthy_machine() {
    require_free_disk();
    require_free_memory();
}

}  // namespace kgrade
