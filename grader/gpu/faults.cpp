#include "gpu/faults.hpp"

#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

Finding bare_finding(CUresult fault, double limit_seconds) {
    switch (fault) {
        case CUDA_ERROR_NOT_READY: return {.cause = Cause::gpu_time_limit, .evidence = TimeLimit{limit_seconds}};
        case CUDA_ERROR_ILLEGAL_ADDRESS: return {Cause::gpu_illegal_address};
        case CUDA_ERROR_MISALIGNED_ADDRESS: return {Cause::gpu_misaligned_address};
        case CUDA_ERROR_ASSERT: return {Cause::gpu_failed_assert};
        case CUDA_ERROR_LAUNCH_TIMEOUT: return {Cause::gpu_watchdog};
        case CUDA_ERROR_OUT_OF_MEMORY: return {Cause::gpu_local_memory};
        case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
        case CUDA_ERROR_INVALID_CLUSTER_SIZE:
        case CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE:
        case CUDA_ERROR_NOT_FOUND:
        case CUDA_ERROR_INVALID_VALUE: return {.cause = Cause::gpu_refuses_launch, .evidence = Quote{describe(fault)}};
        case CUDA_ERROR_HARDWARE_STACK_ERROR:
        case CUDA_ERROR_ILLEGAL_INSTRUCTION:
        case CUDA_ERROR_INVALID_ADDRESS_SPACE:
        case CUDA_ERROR_INVALID_PC:
        case CUDA_ERROR_LAUNCH_FAILED: return {.cause = Cause::gpu_crash, .evidence = Quote{describe(fault)}};
        default: throw MachineError("the GPU failed: " + describe(fault));
    }
}

}  // namespace

Finding finding_for(CUresult fault, std::span<const Operation> operations, double limit_seconds) {
    Finding finding = bare_finding(fault, limit_seconds);
    if (operations.size() != 1) return finding;  // The card does not say which of several was at fault.

    const Operation& culprit = operations.front();
    finding.host_site = culprit.host_site;
    if (const auto* launch = std::get_if<Launch>(&culprit.work)) {
        finding.subject.launch = {
            .kernel = readable_symbol(launch->kernel), .grid = launch->grid, .block = launch->block};
    }
    return finding;
}

std::optional<Finding> check_margins(const Mapping& output, Instruments& instruments) {
    const bool wrote_before = instruments.count_written(output.margin_before()) > 0;
    const bool wrote_after = instruments.count_written(output.margin_after()) > 0;
    if (!wrote_before && !wrote_after) return std::nullopt;
    instruments.poison(output.margin_before());
    instruments.poison(output.margin_after());

    const Buffer& buffer = output.buffer();
    Finding finding{wrote_after ? Cause::gpu_writes_past_end : Cause::gpu_writes_before_start};
    finding.subject.storage = {.kind = StorageKind::argument, .name = buffer.name, .shape = buffer.shape};
    return finding;
}

}  // namespace kgrade
