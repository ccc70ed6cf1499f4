#include "gpu/faults.hpp"

#include "system/error.hpp"

namespace kgrade {

Finding finding_for(CUresult fault, const std::string& kernel) {
    const auto finding = [&](FindingKind kind, const std::string& what, std::string advice = {}) {
        return Finding{kind, Severity::error, kernel + " " + what, {}, {}, std::move(advice)};
    };
    switch (fault) {
        case CUDA_ERROR_ILLEGAL_ADDRESS:
            return finding(FindingKind::out_of_bounds, "reaches outside its arrays, or writes to an input, on the GPU",
                           "If only large shapes fail, look for an index that overflows, or an array of fixed size.");
        case CUDA_ERROR_MISALIGNED_ADDRESS:
            return finding(FindingKind::misaligned, "uses a misaligned address on the GPU",
                           "A float4 must lie at a multiple of 16 bytes, and a float2 at a multiple of 8.");
        case CUDA_ERROR_ASSERT: return finding(FindingKind::crash, "fails an assert on the GPU");
        case CUDA_ERROR_LAUNCH_TIMEOUT: return finding(FindingKind::timeout, "is stopped by the display's watchdog");
        case CUDA_ERROR_OUT_OF_MEMORY: return finding(FindingKind::limit, "needs more local memory than the card has");
        case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
        case CUDA_ERROR_INVALID_CLUSTER_SIZE:
        case CUDA_ERROR_NOT_FOUND:
        case CUDA_ERROR_INVALID_VALUE:
            return finding(FindingKind::bad_launch, "is refused by the GPU: " + describe(fault));
        case CUDA_ERROR_HARDWARE_STACK_ERROR:
        case CUDA_ERROR_ILLEGAL_INSTRUCTION:
        case CUDA_ERROR_INVALID_ADDRESS_SPACE:
        case CUDA_ERROR_INVALID_PC:
        case CUDA_ERROR_LAUNCH_FAILED: return finding(FindingKind::crash, "crashes on the GPU: " + describe(fault));
        default: throw MachineError("the GPU failed: " + describe(fault));
    }
}

}  // namespace kgrade
