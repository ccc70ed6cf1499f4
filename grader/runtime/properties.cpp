// What a program may ask about its one device.
#include <cstring>

#include "runtime/link.hpp"

namespace kgrade::runtime {
namespace {

constexpr int texture_alignment = 512;

/// Returns the bytes that are free.
std::uint64_t describe_device(DeviceLimits& limits) {
    const wire::DescribeDevice::Result result = result_of(wire::DescribeDevice{});
    receive_bytes(&limits, sizeof limits);
    return result.free_bytes;
}

}  // namespace

const DeviceLimits& device_limits() {
    static DeviceLimits limits;
    if (limits.architecture == 0) describe_device(limits);
    return limits;
}

}  // namespace kgrade::runtime

using namespace kgrade;
using namespace kgrade::runtime;

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
    *count = 1;
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
    *device = 0;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    if (device != 0) return record_error(cudaErrorInvalidDevice);
    return cudaSuccess;
}

// Hints, which a runtime may ignore.
cudaError_t cudaSetDeviceFlags(unsigned) { return cudaSuccess; }
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache) { return cudaSuccess; }
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) { return cudaSuccess; }
cudaError_t cudaProfilerStart() { return cudaSuccess; }
cudaError_t cudaProfilerStop() { return cudaSuccess; }

cudaError_t cudaRuntimeGetVersion(int* version) {
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
    KGRADE_API_CALL;
    DeviceLimits limits;
    *free = describe_device(limits);
    *total = limits.memory_bytes;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
    KGRADE_API_CALL;
    if (device != 0) return record_error(cudaErrorInvalidDevice);
    const DeviceLimits& limits = device_limits();
    cudaDeviceProp& card = *properties;
    card = {};
    std::memcpy(card.name, limits.name, sizeof limits.name);
    card.major = limits.architecture / 10;
    card.minor = limits.architecture % 10;
    card.totalGlobalMem = limits.memory_bytes;
    card.totalConstMem = constant_memory_bytes;
    card.multiProcessorCount = limits.multiprocessors;
    card.warpSize = warp_size;
    card.maxThreadsPerBlock = max_block_threads;
    card.maxThreadsDim[0] = max_block_threads;
    card.maxThreadsDim[1] = max_block_threads;
    card.maxThreadsDim[2] = max_block_z;
    card.maxGridSize[0] = max_grid_x;
    card.maxGridSize[1] = max_grid_yz;
    card.maxGridSize[2] = max_grid_yz;
    card.maxThreadsPerMultiProcessor = limits.threads_per_multiprocessor;
    card.maxBlocksPerMultiProcessor = limits.blocks_per_multiprocessor;
    card.regsPerBlock = registers_per_multiprocessor;
    card.regsPerMultiprocessor = registers_per_multiprocessor;
    card.sharedMemPerBlock = default_shared_per_block;
    card.sharedMemPerBlockOptin = limits.shared_per_block_opt_in;
    card.sharedMemPerMultiprocessor = limits.shared_per_multiprocessor;
    card.reservedSharedMemPerBlock = limits.shared_reserved_per_block;
    card.l2CacheSize = limits.l2_bytes;
    card.memoryBusWidth = limits.memory_bus_bits;
    card.memPitch = max_grid_x;
    card.textureAlignment = texture_alignment;
    card.unifiedAddressing = 1;
    card.memoryPoolsSupported = 1;
#if CUDART_VERSION < 13000
    card.clockRate = limits.clock_khz;
    card.memoryClockRate = limits.memory_clock_khz;
#endif
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
    KGRADE_API_CALL;
    if (device != 0) return record_error(cudaErrorInvalidDevice);
    const DeviceLimits& limits = device_limits();
    const struct {
        cudaDeviceAttr attribute;
        int value;
    } known[] = {
        {cudaDevAttrComputeCapabilityMajor, limits.architecture / 10},
        {cudaDevAttrComputeCapabilityMinor, limits.architecture % 10},
        {cudaDevAttrMultiProcessorCount, limits.multiprocessors},
        {cudaDevAttrWarpSize, warp_size},
        {cudaDevAttrMaxThreadsPerBlock, max_block_threads},
        {cudaDevAttrMaxBlockDimX, max_block_threads},
        {cudaDevAttrMaxBlockDimY, max_block_threads},
        {cudaDevAttrMaxBlockDimZ, max_block_z},
        {cudaDevAttrMaxGridDimX, max_grid_x},
        {cudaDevAttrMaxGridDimY, max_grid_yz},
        {cudaDevAttrMaxGridDimZ, max_grid_yz},
        {cudaDevAttrMaxThreadsPerMultiProcessor, limits.threads_per_multiprocessor},
        {cudaDevAttrMaxBlocksPerMultiprocessor, limits.blocks_per_multiprocessor},
        {cudaDevAttrMaxRegistersPerBlock, registers_per_multiprocessor},
        {cudaDevAttrMaxRegistersPerMultiprocessor, registers_per_multiprocessor},
        {cudaDevAttrMaxSharedMemoryPerBlock, default_shared_per_block},
        {cudaDevAttrMaxSharedMemoryPerBlockOptin, limits.shared_per_block_opt_in},
        {cudaDevAttrMaxSharedMemoryPerMultiprocessor, limits.shared_per_multiprocessor},
        {cudaDevAttrReservedSharedMemoryPerBlock, limits.shared_reserved_per_block},
        {cudaDevAttrTotalConstantMemory, constant_memory_bytes},
        {cudaDevAttrL2CacheSize, limits.l2_bytes},
        {cudaDevAttrClockRate, limits.clock_khz},
        {cudaDevAttrMemoryClockRate, limits.memory_clock_khz},
        {cudaDevAttrGlobalMemoryBusWidth, limits.memory_bus_bits},
        {cudaDevAttrMaxPitch, max_grid_x},
        {cudaDevAttrTextureAlignment, texture_alignment},
        {cudaDevAttrUnifiedAddressing, 1},
        {cudaDevAttrMemoryPoolsSupported, 1},
    };
    *value = 0;  // The other attributes are features that this runtime does not offer.
    for (const auto& entry : known) {
        if (entry.attribute == attribute) *value = entry.value;
    }
    return cudaSuccess;
}

}  // extern "C"
