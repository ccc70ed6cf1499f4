// The calls about managed and pinned memory. See mirror.hpp.
#include <memory>

#include "runtime/link.hpp"
#include "runtime/mirrors.hpp"

namespace kgrade::runtime {
namespace {

bool is_managed(const Mirror* mirror) {
    return mirror != nullptr && (mirror->kind == Mirror::Kind::managed || mirror->kind == Mirror::Kind::variable);
}

bool is_pinned(const Mirror* mirror) { return mirror != nullptr && !is_managed(mirror); }

cudaError_t allocate_mirrored(void** pointer, Mirror::Kind kind, std::size_t bytes, unsigned flags) {
    if (pointer == nullptr) return record_error(cudaErrorInvalidValue);
    *pointer = nullptr;
    if (bytes == 0) return cudaSuccess;
    const bool is_for_kernels = kind == Mirror::Kind::managed;
    const wire::Reply reply =
        ask(wire::Allocate{bytes, false, is_for_kernels ? wire::MemoryKind::managed : wire::MemoryKind::pinned_unused});
    if (reply.error != cudaSuccess) return record_error(reply.error);
    Mirror& mirror = add_mirror(std::make_unique<Mirror>(kind, bytes, reply.fields.as<wire::Allocate::Result>()));
    mirror.flags = flags;
    *pointer = mirror.host();
    return cudaSuccess;
}

/// It waits for the device, since no copy or kernel may still be using the pages.
cudaError_t unpin(void* pointer, Mirror::Kind kind) {
    const Mirror* mirror = mirror_at(pointer);
    if (mirror == nullptr || mirror->kind != kind || mirror->host() != pointer)
        return record_error(cudaErrorInvalidValue);
    const cudaError_t error = cudaDeviceSynchronize();
    remove_mirror(*mirror);
    return error;
}

void* device_pointer_for(Mirror& mirror, const void* host) {
    mirror.share();
    return pointer_to(mirror.device() + (address_of(host) - address_of(mirror.host())));
}

/// Where pages lie changes no result, so advice on that is only checked.
cudaError_t take_advice(const void* start, std::size_t bytes) {
    const Mirror* mirror = mirror_at(start);
    const bool fits = mirror != nullptr && bytes <= mirror->bytes - (address_of(start) - address_of(mirror->host()));
    // A card that reaches all of the host's memory takes advice on any of it.
    const bool takes_any = device_limits().attributes[cudaDevAttrPageableMemoryAccess] != 0;
    if (bytes == 0 || !((is_managed(mirror) && fits) || takes_any)) return record_error(cudaErrorInvalidValue);
    return cudaSuccess;
}

cudaError_t take_advice_in_turn(const void* start, std::size_t bytes, cudaStream_t stream) {
    constexpr wire::Word no_event = 0;
    select_stream(stream);
    ask(wire::AwaitEvent{no_event});
    return take_advice(start, bytes);
}

}  // namespace
}  // namespace kgrade::runtime

using namespace kgrade;
using namespace kgrade::runtime;
using std::size_t;

extern "C" {

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
    KGRADE_API_CALL;
    if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost) return record_error(cudaErrorInvalidValue);
    return allocate_mirrored(pointer, Mirror::Kind::managed, bytes, flags);
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
    KGRADE_API_CALL;
    return allocate_mirrored(pointer, Mirror::Kind::pinned, bytes, flags);
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
    KGRADE_API_CALL;
    return cudaHostAlloc(pointer, bytes, cudaHostAllocDefault);
}

cudaError_t cudaFreeHost(void* pointer) {
    KGRADE_API_CALL;
    if (pointer == nullptr) return cudaSuccess;
    return unpin(pointer, Mirror::Kind::pinned);
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
    KGRADE_API_CALL;
    const Mirror* known = mirror_among(pointer, bytes);
    const bool is_allocated_here = known != nullptr && known->kind != Mirror::Kind::registered;
    if (pointer == nullptr || bytes == 0 || is_allocated_here) return record_error(cudaErrorInvalidValue);
    if (known != nullptr) return record_error(cudaErrorHostMemoryAlreadyRegistered);
    if (is_in_host_input(address_of(pointer))) flags |= cudaHostRegisterReadOnly;
    add_mirror(std::make_unique<Mirror>(pointer, bytes)).flags = flags;
    return cudaSuccess;
}

cudaError_t cudaHostUnregister(void* pointer) {
    KGRADE_API_CALL;
    if (mirror_at(pointer) == nullptr) return record_error(cudaErrorHostMemoryNotRegistered);
    return unpin(pointer, Mirror::Kind::registered);
}

cudaError_t cudaHostGetDevicePointer(void** device_pointer, void* host, unsigned flags) {
    KGRADE_API_CALL;
    Mirror* mirror = mirror_at(host);
    if (mirror == nullptr || device_pointer == nullptr || flags != 0) return record_error(cudaErrorInvalidValue);
    *device_pointer = device_pointer_for(*mirror, host);
    return cudaSuccess;
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* host) {
    KGRADE_API_CALL;
    const Mirror* mirror = mirror_at(host);
    if (!is_pinned(mirror)) return record_error(cudaErrorInvalidValue);
    *flags = mirror->flags | cudaHostAllocMapped;
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    KGRADE_API_CALL;
    *attributes = {};
    if (Mirror* mirror = mirror_at(pointer)) {
        attributes->type = is_managed(mirror) ? cudaMemoryTypeManaged : cudaMemoryTypeHost;
        attributes->hostPointer = const_cast<void*>(pointer);
        attributes->devicePointer = const_cast<void*>(pointer);
        if (mirror->device() != address_of(mirror->host())) {
            attributes->devicePointer = device_pointer_for(*mirror, pointer);
        }
    } else if (is_device_address(address_of(pointer))) {
        attributes->type = cudaMemoryTypeDevice;
        attributes->devicePointer = const_cast<void*>(pointer);
    } else {
        attributes->type = cudaMemoryTypeUnregistered;
        attributes->hostPointer = const_cast<void*>(pointer);
        attributes->device = cudaInvalidDeviceId;
    }
    return cudaSuccess;
}

/// A length of zero stands for all of it.
cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* start, size_t bytes, unsigned /*flags*/) {
    KGRADE_API_CALL;
    return take_advice_in_turn(start, bytes == 0 ? 1 : bytes, stream);
}

#if CUDART_VERSION < 13000
cudaError_t cudaMemPrefetchAsync(const void* start, size_t bytes, int /*device*/, cudaStream_t stream) {
    KGRADE_API_CALL;
    return take_advice_in_turn(start, bytes, stream);
}

cudaError_t cudaMemAdvise(const void* start, size_t bytes, cudaMemoryAdvise /*advice*/, int /*device*/) {
    KGRADE_API_CALL;
    return take_advice(start, bytes);
}

// From CUDA 13, the later forms have the plain names.
#define KGRADE_WITH_LOCATION(name) name##_v2
#else
#define KGRADE_WITH_LOCATION(name) name
#endif

cudaError_t KGRADE_WITH_LOCATION(cudaMemPrefetchAsync)(const void* start, size_t bytes, cudaMemLocation /*to*/,
                                                       unsigned /*flags*/, cudaStream_t stream) {
    KGRADE_API_CALL;
    return take_advice_in_turn(start, bytes, stream);
}

cudaError_t KGRADE_WITH_LOCATION(cudaMemAdvise)(const void* start, size_t bytes, cudaMemoryAdvise /*advice*/,
                                                cudaMemLocation /*place*/) {
    KGRADE_API_CALL;
    return take_advice(start, bytes);
}

}  // extern "C"
