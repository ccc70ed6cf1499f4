// The requests about kernels.
#include <algorithm>
#include <utility>

#include "system/arithmetic.hpp"
#include "system/text.hpp"
#include "system/units.hpp"
#include "worker/launch_rules.hpp"
#include "worker/runtime_server.hpp"

namespace kgrade {
namespace {

constexpr std::uint64_t most_parameter_bytes = 32 * kibibyte;

/// What does not fit stays too large for any launch.
std::uint32_t saturated(wire::Word extent) {
    return static_cast<std::uint32_t>(std::min<wire::Word>(extent, UINT32_MAX));
}

Dim3 from_wire(wire::Dim3 size) { return {saturated(size.x), saturated(size.y), saturated(size.z)}; }

}  // namespace

KernelInfo& RuntimeServer::kernel_at(std::uint64_t id) {
    if (id >= kernels_.size()) stop_malformed();
    KernelInfo& kernel = kernels_[id];
    // The assembler accepted it, so this is a gap in kgrade, and the fault of neither the student nor the machine.
    if (!kernel.header_understood) {
        const KernelLaunch unreadable{.kernel = readable_symbol(kernel.name)};
        stop({.cause = Cause::unsupported_parameters, .subject = {.launch = unreadable}});
    }
    return kernel;
}

void RuntimeServer::describe_kernel(const std::string& name) {
    const std::optional<std::size_t> id = find_kernel(kernels_, name);
    if (!id) {
        const KernelLaunch missing{.kernel = readable_symbol(name)};
        stop({.cause = Cause::kernel_not_compiled, .subject = {.launch = missing}});
    }
    const KernelInfo& kernel = kernel_at(*id);
    const wire::Kernel description{
        .id = *id,
        .registers = static_cast<wire::Word>(kernel.registers),
        .static_shared = kernel.static_shared,
        .dynamic_shared_limit = kernel.dynamic_shared_limit(),
        .local_bytes = kernel.local_bytes,
        .max_threads = std::min(kernel.declared_threads, kernel.threads_by_registers()),
    };
    const std::span<const std::byte> parameters = std::as_bytes(std::span(kernel.parameters));
    socket_.begin_reply(sizeof description + parameters.size());
    socket_.send(wire_bytes(description));
    socket_.send(parameters);
}

void RuntimeServer::set_shared_limit(const wire::SetSharedLimit& request) {
    KernelInfo& kernel = kernel_at(request.kernel);
    const std::uint64_t most = limits_.shared_per_block_opt_in;
    // The first test keeps the sum from overflowing.
    if (request.bytes > most || request.bytes + kernel.static_shared > most) {
        const SharedOptIn opt_in{.requested = request.bytes, .allowed = most, .architecture = limits_.architecture};
        note({.cause = Cause::shared_opt_in_too_large, .evidence = opt_in});
        socket_.reply_error(wire::invalid_value);
        return;
    }
    kernel.requested_shared_limit = request.bytes;
    socket_.reply();
}

void RuntimeServer::count_resident_blocks(const wire::CountResidentBlocks& request) {
    const KernelInfo& kernel = kernel_at(request.kernel);
    wire::CountResidentBlocks::Result result{.blocks = 0};
    // As in CUDA's own runtime, __launch_bounds__ has no say here.
    if (request.threads <= max_block_threads && request.dynamic_shared <= kernel.dynamic_shared_limit()) {
        const std::uint64_t shared_bytes = kernel.static_shared + request.dynamic_shared;
        result.blocks = resident_blocks(limits_, static_cast<int>(request.threads), kernel.registers, shared_bytes);
    }
    socket_.reply_result(result);
}

void RuntimeServer::launch(const wire::Launch& request, std::uint64_t payload_bytes) {
    const KernelInfo& kernel = kernel_at(request.kernel);
    if (payload_bytes != kernel.parameter_bytes || payload_bytes > most_parameter_bytes) stop_malformed();
    Launch work{
        .module = module_,
        .kernel = kernel.name,
        .grid = from_wire(request.grid),
        .block = from_wire(request.block),
        .dynamic_shared = saturated(request.dynamic_shared),
        .parameters = Bytes(payload_bytes),
        .cooperative = request.cooperative != 0,
    };
    for (const wire::Parameter& parameter : kernel.parameters) work.parameter_offsets.push_back(parameter.offset);
    socket_.receive(work.parameters);
    ++call_.report.launches;
    call_.steering_bytes = 0;

    if (std::optional<Finding> refusal = refuse_library(kernel, rules_)) stop(std::move(*refusal));
    if (std::optional<Finding> refusal = refuse_launch(kernel, work.grid, work.block, request.dynamic_shared)) {
        note(std::move(*refusal));
        socket_.reply_error(wire::invalid_configuration);
        return;
    }
    const int threads = static_cast<int>(work.block.volume());
    const std::uint64_t shared_bytes = kernel.static_shared + work.dynamic_shared;
    work.resident_blocks = std::max(resident_blocks(limits_, threads, kernel.registers, shared_bytes), 1);
    if (std::optional<Finding> refusal = refuse_cooperation(work, limits_)) {
        note(std::move(*refusal));
        socket_.reply_error(wire::cooperative_launch_too_large);
        return;
    }
    work.resources = {kernel.registers, kernel.static_shared, kernel.local_bytes, kernel.spill_bytes};
    std::uint32_t& largest_shared = call_.largest_shared[request.kernel];
    largest_shared = std::max(largest_shared, work.dynamic_shared);
    enqueue({std::move(work)}, payload_bytes);
    socket_.reply();
}

void RuntimeServer::add_resources(KernelProfile& profile) const {
    const std::optional<std::size_t> id = find_kernel(kernels_, profile.kernel);
    if (!id) return;
    const KernelInfo& kernel = kernels_[*id];
    profile.registers = kernel.registers;
    profile.shared_bytes = kernel.static_shared + call_.largest_shared[*id];
    profile.spill_bytes = kernel.spill_bytes;

    const std::uint64_t threads = profile.block.volume();
    const int blocks = resident_blocks(limits_, static_cast<int>(threads), profile.registers, profile.shared_bytes);
    const std::uint64_t resident_lanes = blocks * round_up(threads, warp_size);
    profile.occupancy = static_cast<double>(resident_lanes) / limits_.threads_per_multiprocessor;
}

}  // namespace kgrade
