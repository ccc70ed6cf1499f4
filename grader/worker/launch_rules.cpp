#include "worker/launch_rules.hpp"

#include <utility>

#include "system/text.hpp"

namespace kgrade {
namespace {

bool is_valid_block(Dim3 block) {
    // Each extent first, since the product of three can overflow.
    if (block.x > max_block_threads || block.y > max_block_threads || block.z > max_block_z) return false;
    return block.volume() > 0 && block.volume() <= max_block_threads;
}

}  // namespace

std::optional<Finding> refuse_library(const KernelInfo& kernel, const ProgramRules& rules) {
    if (!kernel.uses_thrust && !kernel.uses_cub) return std::nullopt;
    // Thrust is built on CUB, so allowing it allows both.
    if (rules.allow_thrust) return std::nullopt;
    if (!rules.allow_cub) return Finding{Cause::forbidden_thrust_or_cub};
    // A kernel of CUB's may have code from Thrust's headers too. Where a Thrust algorithm launches such a kernel, it
    // passes as well: device code does not show who launches it.
    if (kernel.uses_cub) return std::nullopt;
    return Finding{Cause::forbidden_thrust};
}

std::optional<Finding> refuse_launch(const KernelInfo& kernel, Dim3 grid, Dim3 block, std::uint64_t dynamic_shared) {
    const auto refusal = [&](Cause cause, Evidence evidence = {}) {
        const KernelLaunch launch{.kernel = readable_symbol(kernel.name), .grid = grid, .block = block};
        return Finding{.cause = cause, .subject = {.launch = launch}, .evidence = std::move(evidence)};
    };
    if (!is_valid_block(block)) return refusal(Cause::bad_block);
    if (grid.x > max_grid_x || grid.y > max_grid_yz || grid.z > max_grid_yz) return refusal(Cause::grid_too_large);
    if (grid.volume() == 0) return refusal(Cause::empty_grid);
    if (block.volume() > kernel.declared_threads) {
        const LaunchNeeds needs{.allowed_threads = kernel.declared_threads, .registers = kernel.registers};
        return refusal(Cause::past_launch_bounds, needs);
    }
    if (block.volume() > kernel.threads_by_registers()) {
        const LaunchNeeds needs{.allowed_threads = kernel.threads_by_registers(), .registers = kernel.registers};
        return refusal(Cause::too_many_registers, needs);
    }
    if (dynamic_shared > kernel.dynamic_shared_limit()) {
        const Limit limit{.allowed = kernel.dynamic_shared_limit(), .requested = dynamic_shared};
        return refusal(Cause::too_much_dynamic_shared, limit);
    }
    return std::nullopt;
}

std::optional<Finding> refuse_cooperation(const Launch& launch, const DeviceLimits& limits) {
    const Limit blocks{.allowed = std::uint64_t{launch.resident_blocks} * limits.multiprocessors,
                       .requested = launch.grid.volume()};
    if (!launch.cooperative || blocks.requested <= blocks.allowed) return std::nullopt;
    const KernelLaunch refused{.kernel = readable_symbol(launch.kernel), .grid = launch.grid, .block = launch.block};
    return Finding{.cause = Cause::cooperative_grid_too_large, .subject = {.launch = refused}, .evidence = blocks};
}

}  // namespace kgrade
