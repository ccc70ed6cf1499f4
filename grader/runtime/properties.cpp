// What a program may ask of its one device.
#include <iterator>

#include "runtime/link.hpp"
#include "runtime/mirrors.hpp"

namespace kgrade::runtime {
namespace {

/// Returns the bytes that are free.
std::uint64_t describe_device(DeviceLimits& limits) {
    const wire::DescribeDevice::Result result = result_of(wire::DescribeDevice{});
    receive_bytes(&limits, sizeof limits);
    return result.free_bytes;
}

cudaFuncCache cache_hint = cudaFuncCachePreferNone;

/// By `cudaLimit`, and at first as on a card. Each is only remembered.
std::size_t resource_limits[] = {1024, 1 << 20, 8 << 20, 2, 2048, 64, 0};

bool is_known(cudaLimit limit) { return static_cast<std::size_t>(limit) < std::size(resource_limits); }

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

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wanted*/) { return cudaGetDevice(device); }

cudaError_t cudaDeviceReset() {
    KGRADE_API_CALL;
    cudaDeviceSynchronize();
    ask(wire::ResetDevice{});
    forget_mirrors();
    find_variables_again();
    return cudaSuccess;
}

cudaError_t cudaThreadExit() {
    KGRADE_API_CALL;
    return cudaDeviceReset();
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
    if (device != 0 || peer != 0) return record_error(cudaErrorInvalidDevice);
    *can = 0;
    return cudaSuccess;
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, std::size_t value) {
    if (!is_known(limit)) return record_error(cudaErrorInvalidValue);
    resource_limits[limit] = value;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetLimit(std::size_t* value, cudaLimit limit) {
    if (!is_known(limit)) return record_error(cudaErrorInvalidValue);
    *value = resource_limits[limit];
    return cudaSuccess;
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache hint) {
    cache_hint = hint;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* hint) {
    *hint = cache_hint;
    return cudaSuccess;
}

/// No card since Kepler has had other banks.
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
    *banks = cudaSharedMemBankSizeFourByte;
    return cudaSuccess;
}

/// Under unified addressing, host memory can always be mapped.
cudaError_t cudaGetDeviceFlags(unsigned* flags) {
    *flags = cudaDeviceMapHost;
    return cudaSuccess;
}

// Hints, which a runtime may ignore.
cudaError_t cudaSetDeviceFlags(unsigned) { return cudaSuccess; }
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) { return cudaSuccess; }
cudaError_t cudaProfilerStart() { return cudaSuccess; }
cudaError_t cudaProfilerStop() { return cudaSuccess; }

cudaError_t cudaRuntimeGetVersion(int* version) {
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int* version) {
    KGRADE_API_CALL;
    if (device_limits().driver_version == 0) return cudaRuntimeGetVersion(version);
    *version = device_limits().driver_version;
    return cudaSuccess;
}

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
    *properties = device_properties();
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
    KGRADE_API_CALL;
    if (device != 0) return record_error(cudaErrorInvalidDevice);
    if (attribute < 1 || attribute >= cudaDevAttrMax) return record_error(cudaErrorInvalidValue);
    const int number = attribute;
    *value = number < attribute_count ? device_limits().attributes[number] : 0;
    return cudaSuccess;
}

}  // extern "C"
