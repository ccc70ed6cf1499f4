#include "system/health.hpp"

#include <fmt/core.h>

#include "system/error.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {

void require_healthy_machine() {
    constexpr std::uintmax_t least_disk = 32 << 20;
    constexpr std::int64_t least_memory_kb = 128 << 10;
    std::error_code error;
    const fs::path folder = fs::temp_directory_path(error);
    const fs::space_info space = fs::space(folder, error);
    if (!error && space.available < least_disk) {
        throw MachineError(
            fmt::format("the disk that holds {} is full; free some space or set TMPDIR", folder.string()));
    }
    if (!fs::exists("/proc/meminfo", error)) return;
    const auto available = parse_integer(between(read_file("/proc/meminfo"), "MemAvailable:", "kB"));
    if (available && *available < least_memory_kb) throw MachineError("this machine is out of memory");
}

}  // namespace kgrade
