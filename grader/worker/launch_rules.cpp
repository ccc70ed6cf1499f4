#include "worker/launch_rules.hpp"

#include <fmt/core.h>

#include "system/text.hpp"

namespace kgrade {

std::optional<Finding> refuse_launch(const KernelInfo& kernel, Dim3 grid, Dim3 block, std::uint64_t dynamic_shared) {
    const auto refuse = [&](Cause cause, Evidence evidence = {}) {
        return Finding{cause, {.launch = KernelLaunch{readable_symbol(kernel.name), grid, block}}, std::move(evidence)};
    };
    const std::uint64_t threads = std::max(block.x, block.y) > max_block_threads ? UINT64_MAX : block.volume();
    if (threads == 0 || threads > max_block_threads || block.z > max_block_z) {
        return refuse(Cause::bad_block);
    }
    if (grid.x > max_grid_x || grid.y > max_grid_yz || grid.z > max_grid_yz) return refuse(Cause::grid_too_large);
    if (grid.volume() == 0) return refuse(Cause::empty_grid);
    if (threads > kernel.declared_threads) {
        return refuse(Cause::past_launch_bounds, LaunchNeeds{kernel.declared_threads, kernel.registers});
    }
    if (threads > kernel.threads_by_registers()) {
        return refuse(Cause::too_many_registers, LaunchNeeds{kernel.threads_by_registers(), kernel.registers});
    }
    if (dynamic_shared > kernel.dynamic_shared_limit()) {
        return refuse(Cause::too_much_dynamic_shared, Limit{kernel.dynamic_shared_limit(), dynamic_shared});
    }
    return std::nullopt;
}

}  // namespace kgrade
