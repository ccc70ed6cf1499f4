// The last error of each thread, and the names and texts of the errors that this runtime gives.
#include "runtime/link.hpp"

static_assert(kgrade::wire::invalid_value == cudaErrorInvalidValue);
static_assert(kgrade::wire::out_of_memory == cudaErrorMemoryAllocation);
static_assert(kgrade::wire::cooperative_launch_too_large == cudaErrorCooperativeLaunchTooLarge);
static_assert(kgrade::wire::invalid_configuration == cudaErrorInvalidConfiguration);

namespace kgrade::runtime {

thread_local cudaError_t last_error = cudaSuccess;

cudaError_t record_error(std::uint64_t error) {
    if (error != cudaSuccess) last_error = static_cast<cudaError_t>(error);
    return static_cast<cudaError_t>(error);
}

}  // namespace kgrade::runtime

namespace {

struct Wording {
    cudaError_t error;
    const char* name;
    const char* text;
};

#define KGRADE_WORDING(error, text) \
    { error, #error, text }

constexpr Wording wordings[] = {
    KGRADE_WORDING(cudaSuccess, "no error"),
    KGRADE_WORDING(cudaErrorInvalidValue, "invalid argument"),
    KGRADE_WORDING(cudaErrorMemoryAllocation, "out of memory"),
    KGRADE_WORDING(cudaErrorInvalidConfiguration, "invalid configuration argument"),
    KGRADE_WORDING(cudaErrorInvalidPitchValue, "invalid pitch argument"),
    KGRADE_WORDING(cudaErrorInvalidMemcpyDirection, "invalid copy direction"),
    KGRADE_WORDING(cudaErrorMissingConfiguration, "kernel called without a launch configuration"),
    KGRADE_WORDING(cudaErrorInvalidDeviceFunction, "invalid device function"),
    KGRADE_WORDING(cudaErrorInvalidDevice, "invalid device ordinal"),
    KGRADE_WORDING(cudaErrorInvalidResourceHandle, "invalid resource handle"),
    KGRADE_WORDING(cudaErrorLaunchOutOfResources, "too many resources requested for launch"),
    KGRADE_WORDING(cudaErrorHostMemoryAlreadyRegistered, "part or all of the requested memory range is already mapped"),
    KGRADE_WORDING(cudaErrorHostMemoryNotRegistered, "pointer does not correspond to a registered memory region"),
    KGRADE_WORDING(cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"),
};

Wording wording_of(cudaError_t error) {
    for (const Wording& wording : wordings) {
        if (wording.error == error) return wording;
    }
    return KGRADE_WORDING(cudaErrorUnknown, "unknown error");
}

}  // namespace

extern "C" {

cudaError_t cudaPeekAtLastError() { return kgrade::runtime::last_error; }

cudaError_t cudaGetLastError() {
    const cudaError_t error = kgrade::runtime::last_error;
    kgrade::runtime::last_error = cudaSuccess;
    return error;
}

const char* cudaGetErrorName(cudaError_t error) { return wording_of(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return wording_of(error).text; }

}  // extern "C"
