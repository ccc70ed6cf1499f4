// The CUDA driver API, loaded at run time so that kgrade starts on a machine without it.
#pragma once

#include <cuda.h>

#include <string>

#include "system/error.hpp"

namespace kgrade {

// clang-format off
#define KGRADE_DRIVER_CALLS(X) \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString) \
    X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetUuid) X(cuDeviceGetAttribute) X(cuDeviceTotalMem) \
    X(cuDevicePrimaryCtxRetain) X(cuCtxSetCurrent) X(cuCtxResetPersistingL2Cache) \
    X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuModuleGetGlobal) X(cuFuncSetAttribute) X(cuLaunchKernel) \
    X(cuLaunchCooperativeKernel) \
    X(cuMemGetInfo) X(cuMemAlloc) X(cuMemHostAlloc) X(cuMemFreeHost) X(cuMemGetAllocationGranularity) \
    X(cuMemAddressReserve) X(cuMemCreate) X(cuMemRelease) X(cuMemMap) X(cuMemUnmap) X(cuMemSetAccess) \
    X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpyDtoDAsync) X(cuMemcpy2DAsync) \
    X(cuMemsetD8Async) X(cuMemsetD2D8Async) X(cuMemsetD32Async) \
    X(cuStreamCreate) X(cuStreamSynchronize) \
    X(cuEventCreate) X(cuEventRecord) X(cuEventQuery) X(cuEventElapsedTime)
// clang-format on

struct Driver {
#define KGRADE_MEMBER(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses): a declaration
    KGRADE_DRIVER_CALLS(KGRADE_MEMBER)
#undef KGRADE_MEMBER
};

/// There is no driver, or it sees no card. Unlike a driver that fails, that is an ordinary machine.
struct NoCard : MachineError {
    NoCard() : MachineError("the NVIDIA driver is missing, or sees no card") {}
};

/// Loaded and initialised on first use. Throws a MachineError that says why there is no usable driver.
const Driver& driver();

std::string describe(CUresult result);

/// For calls whose failure is never the student's fault: throws a MachineError.
void require(CUresult result, const char* action);

}  // namespace kgrade
