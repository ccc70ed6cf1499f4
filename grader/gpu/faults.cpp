#include "gpu/faults.hpp"

#include "system/error.hpp"

namespace kgrade {

Finding finding_for(CUresult fault) {
    switch (fault) {
        case CUDA_ERROR_ILLEGAL_ADDRESS: return {Cause::gpu_illegal_address};
        case CUDA_ERROR_MISALIGNED_ADDRESS: return {Cause::gpu_misaligned_address};
        case CUDA_ERROR_ASSERT: return {Cause::gpu_failed_assert};
        case CUDA_ERROR_LAUNCH_TIMEOUT: return {Cause::gpu_watchdog};
        case CUDA_ERROR_OUT_OF_MEMORY: return {Cause::gpu_local_memory};
        case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
        case CUDA_ERROR_INVALID_CLUSTER_SIZE:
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

}  // namespace kgrade
