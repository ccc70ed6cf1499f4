#include "worker/launch_rules.hpp"

#include <fmt/core.h>

#include "system/text.hpp"

namespace kgrade {

std::optional<Finding> refuse_launch(const KernelInfo& kernel, Dim3 grid, Dim3 block, std::uint64_t dynamic_shared) {
    const auto refuse = [&](const std::string& why, std::string advice, Severity severity = Severity::error) {
        return Finding{FindingKind::bad_launch,
                       severity,
                       fmt::format("{} is launched with {}, so it does not run", readable_symbol(kernel.name), why),
                       {},
                       {},
                       std::move(advice)};
    };
    const auto shape = [](Dim3 size) { return fmt::format("{} x {} x {}", size.x, size.y, size.z); };
    const std::uint64_t threads = std::max(block.x, block.y) > max_block_threads ? UINT64_MAX : block.volume();
    if (threads == 0 || threads > max_block_threads || block.z > max_block_z) {
        return refuse(fmt::format("blocks of {} threads", shape(block)),
                      "A block holds 1 to 1024 threads in all, and is at most 64 deep. The grid comes first in "
                      "<<<grid, block>>>.");
    }
    if (grid.x > max_grid_x || grid.y > max_grid_yz || grid.z > max_grid_yz) {
        return refuse(fmt::format("a grid of {} blocks", shape(grid)),
                      "A grid's y and z go up to 65535, and its x up to 2147483647. Put the long side on x, or give "
                      "each block more work.");
    }
    if (grid.volume() == 0) {
        return refuse(fmt::format("a grid of {} blocks", shape(grid)),
                      "If it should run, round the grid up: (size + block - 1) / block.", Severity::warning);
    }
    if (threads > kernel.declared_threads) {
        return refuse(
            fmt::format("{} threads a block, past its __launch_bounds__ of {}", threads, kernel.declared_threads),
            "Make the block smaller, or raise the bound.");
    }
    if (threads > kernel.threads_by_registers()) {
        return refuse(
            fmt::format("{} threads of {} registers each, more than a block can have", threads, kernel.registers),
            fmt::format("Use at most {} threads, or add __launch_bounds__({}).", kernel.threads_by_registers(),
                        threads));
    }
    if (dynamic_shared > kernel.dynamic_shared_limit()) {
        return refuse(
            fmt::format("{} bytes of dynamic shared memory where {} are allowed", dynamic_shared,
                        kernel.dynamic_shared_limit()),
            "A block gets 48 KB, or more after cudaFuncSetAttribute with cudaFuncAttributeMaxDynamicSharedMemorySize.");
    }
    return std::nullopt;
}

}  // namespace kgrade
