// What the compiler says about each kernel. Both devices validate launches against this one table.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/limits.hpp"
#include "protocol/wire.hpp"

namespace kgrade {

struct KernelInfo {
    std::string name;               ///< Mangled.
    bool header_understood = true;  ///< If not, its parameters are unknown, and it cannot be launched.
    std::vector<wire::Parameter> parameters;
    std::uint64_t parameter_bytes = 0;
    std::uint64_t declared_threads = max_block_threads;  ///< From __launch_bounds__.
    int registers = 0;
    std::uint64_t static_shared = 0;
    std::uint64_t local_bytes = 0;
    std::uint64_t spill_bytes = 0;
    bool uses_thrust = false;  ///< Some of its code comes from that library's headers.
    bool uses_cub = false;
    std::optional<std::uint64_t> requested_shared_limit;  ///< Set by cudaFuncSetAttribute.

    [[nodiscard]] std::uint64_t dynamic_shared_limit() const;
    /// The largest block that its registers leave room for.
    [[nodiscard]] std::uint64_t threads_by_registers() const;
};

/// From the PTX's entries and `ptxas -v`'s report.
std::vector<KernelInfo> read_kernel_table(std::string_view ptx_text, std::string_view resources);

std::optional<std::size_t> find_kernel(const std::vector<KernelInfo>& kernels, std::string_view name);

}  // namespace kgrade
