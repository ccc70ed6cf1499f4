#include <fmt/core.h>

#include <algorithm>

#include "system/text.hpp"
#include "worker/launch_rules.hpp"
#include "worker/runtime_server.hpp"

namespace kgrade {
namespace {

Dim3 dim3_at(const std::uint64_t* values) {
    const auto narrow = [](std::uint64_t value) {
        return static_cast<std::uint32_t>(std::min<std::uint64_t>(value, UINT32_MAX));
    };
    return {narrow(values[0]), narrow(values[1]), narrow(values[2])};
}

std::size_t index_of(const std::vector<KernelInfo>& kernels, const std::string& name) {
    return std::find_if(kernels.begin(), kernels.end(), [&](const KernelInfo& one) { return one.name == name; }) -
           kernels.begin();
}

}  // namespace

KernelInfo& RuntimeServer::kernel_at(std::uint64_t id) {
    if (id >= kernels_.size()) stop_malformed();
    return kernels_[id];
}

void RuntimeServer::describe_kernel(const std::string& name) {
    const std::size_t id = index_of(kernels_, name);
    if (id == kernels_.size()) {
        stop({Cause::kernel_not_compiled, {.launch = KernelLaunch{readable_symbol(name)}}});
    }
    const KernelInfo& kernel = kernels_[id];
    const wire::Kernel described{id,
                                 static_cast<std::uint64_t>(kernel.registers),
                                 kernel.static_shared,
                                 kernel.dynamic_shared_limit(),
                                 kernel.local_bytes,
                                 std::min(kernel.declared_threads, kernel.threads_by_registers())};
    const auto head = std::as_bytes(std::span(&described, 1));
    const auto parameters = std::as_bytes(std::span(kernel.parameters));
    Bytes payload(head.size() + parameters.size());
    std::copy(parameters.begin(), parameters.end(), std::copy(head.begin(), head.end(), payload.begin()));
    reply({}, payload);
}

void RuntimeServer::set_shared_limit(KernelInfo& kernel, std::uint64_t bytes) {
    const std::uint64_t most = limits_.shared_per_block_opt_in;
    if (bytes > most || bytes + kernel.static_shared > most) {
        note({.cause = Cause::shared_opt_in_too_large, .evidence = SharedOptIn{bytes, most, limits_.architecture}});
        return reply({invalid_value});
    }
    kernel.requested_shared_limit = bytes;
    reply();
}

void RuntimeServer::launch(const wire::Request& request) {
    const KernelInfo& kernel = kernel_at(request.values[0]);
    if (request.payload_bytes != kernel.parameter_bytes || request.payload_bytes > 1 << 15) stop_malformed();
    Launch launch{module_,
                  kernel.name,
                  dim3_at(request.values + 1),
                  dim3_at(request.values + 4),
                  0,
                  Bytes(request.payload_bytes)};
    receive(launch.parameters);
    ++report_.launches;
    // Thrust is built on CUB, so allowing it allows both.
    if (!rules_.allow_thrust && (kernel.uses_thrust || kernel.uses_cub) && !(rules_.allow_cub && kernel.uses_cub)) {
        stop({rules_.allow_cub ? Cause::forbidden_thrust : Cause::forbidden_thrust_or_cub});
    }
    if (auto refusal = refuse_launch(kernel, launch.grid, launch.block, request.values[7])) {
        note(std::move(*refusal));
        return reply({invalid_configuration});
    }
    launch.dynamic_shared = static_cast<std::uint32_t>(request.values[7]);
    std::uint32_t& largest = largest_shared_[request.values[0]];
    largest = std::max(largest, launch.dynamic_shared);
    enqueue({std::move(launch)}, request.payload_bytes);
    reply();
}

void RuntimeServer::add_resources(KernelProfile& profile) const {
    const std::size_t id = index_of(kernels_, profile.kernel);
    if (id == kernels_.size()) return;
    const auto threads = static_cast<int>(profile.block.volume());
    profile.registers = kernels_[id].registers;
    profile.shared_bytes = kernels_[id].static_shared + largest_shared_[id];
    profile.spill_bytes = kernels_[id].spill_bytes;
    const int warps = resident_blocks(limits_, threads, profile.registers, profile.shared_bytes) *
                      ((threads + warp_size - 1) / warp_size);
    profile.occupancy = static_cast<double>(warps * warp_size) / limits_.threads_per_multiprocessor;
}

}  // namespace kgrade
