// Allocation, copies and fills. An asynchronous call is its plain twin: streams run in the order of issue.
#include <cstdlib>
#include <cstring>
#include <map>

#include "runtime/link.hpp"

namespace kgrade::runtime {
namespace {

std::map<std::uint64_t, std::uint64_t>& pinned_blocks() {
    static std::map<std::uint64_t, std::uint64_t> blocks;
    return blocks;
}

struct Rows {
    char* start;
    std::size_t pitch;
};

/// A bad host pointer must fault here, as it would in the real runtime, and not fail halfway through a message.
void touch(Rows rows, std::size_t width, std::size_t height, bool writes) {
    for (std::size_t row = 0; row < height; ++row) {
        volatile char* bytes = rows.start + row * rows.pitch;
        for (std::size_t at = 0; at < width + 4095; at += 4096) {
            const std::size_t inside = at < width ? at : width - 1;
            const char value = bytes[inside];
            if (writes) bytes[inside] = value;
        }
    }
}

cudaError_t copy_rows(Rows to, Rows from, std::size_t width, std::size_t height, cudaMemcpyKind kind) {
    if (width == 0 || height == 0) return cudaSuccess;
    if (width > to.pitch || width > from.pitch) return outcome(cudaErrorInvalidPitchValue);
    if (static_cast<unsigned>(kind) > cudaMemcpyDefault) return outcome(cudaErrorInvalidMemcpyDirection);
    const bool to_device = is_device_address(address_of(to.start));
    const bool from_device = is_device_address(address_of(from.start));
    if (kind != cudaMemcpyDefault) {
        const bool said_to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
        const bool said_from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
        if ((said_to_device && !to_device) || (said_from_device && !from_device)) {
            report(wire::HostFault::host_pointer_as_device);
            return outcome(cudaErrorInvalidValue);
        }
        if (said_to_device != to_device || said_from_device != from_device)
            report(wire::HostFault::device_pointer_as_host);
    }
    if (to_device && from_device) {
        const Values values{address_of(to.start), to.pitch, address_of(from.start), from.pitch, width, height};
        return outcome(ask(wire::Call::copy, values).error);
    }
    if (to_device) {
        touch(from, width, height, false);
        send_request(wire::Call::upload, {address_of(to.start), to.pitch, width, height}, width * height);
        for (std::size_t row = 0; row < height; ++row) send_bytes(from.start + row * from.pitch, width);
        return outcome(receive_reply().error);
    }
    if (from_device) {
        ask(wire::Call::download, {address_of(from.start), from.pitch, width, height});
        touch(to, width, height, true);
        for (std::size_t row = 0; row < height; ++row) receive_bytes(to.start + row * to.pitch, width);
        return cudaSuccess;
    }
    for (std::size_t row = 0; row < height; ++row)
        std::memmove(to.start + row * to.pitch, from.start + row * from.pitch, width);
    return cudaSuccess;
}

void* symbol_start(const void* symbol, std::size_t offset) {
    return reinterpret_cast<void*>(find_symbol(symbol).address + offset);
}

}  // namespace

bool is_pinned_address(std::uint64_t address) {
    auto block = pinned_blocks().upper_bound(address);
    if (block == pinned_blocks().begin()) return false;
    --block;
    return address - block->first < block->second;
}

}  // namespace kgrade::runtime

using namespace kgrade;
using namespace kgrade::runtime;
using std::size_t;

extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
    KGRADE_API_CALL;
    if (pointer == nullptr) return outcome(cudaErrorInvalidValue);
    *pointer = bytes == 0 ? nullptr : reinterpret_cast<void*>(ask(wire::Call::allocate, {bytes}).values[0]);
    return cudaSuccess;
}

cudaError_t cudaFree(void* pointer) {
    KGRADE_API_CALL;
    return pointer == nullptr ? cudaSuccess : outcome(ask(wire::Call::release, {address_of(pointer)}).error);
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t /*stream*/) {
    KGRADE_API_CALL;
    return cudaMalloc(pointer, bytes);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t /*stream*/) {
    KGRADE_API_CALL;
    return cudaFree(pointer);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
    KGRADE_API_CALL;
    *pitch = (width + 511) / 512 * 512;
    return cudaMalloc(pointer, *pitch * height);
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned /*flags*/) {
    KGRADE_API_CALL;
    pinned_blocks()[address_of(pointer)] = bytes;
    return cudaSuccess;
}

cudaError_t cudaHostUnregister(void* pointer) {
    KGRADE_API_CALL;
    return outcome(pinned_blocks().erase(address_of(pointer)) != 0 ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
    KGRADE_API_CALL;
    if (posix_memalign(pointer, 4096, bytes) != 0) report(wire::HostFault::host_memory);
    return cudaHostRegister(*pointer, bytes, flags);
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
    KGRADE_API_CALL;
    return cudaHostAlloc(pointer, bytes, 0);
}

cudaError_t cudaFreeHost(void* pointer) {
    if (pointer == nullptr) return cudaSuccess;
    const cudaError_t error = cudaHostUnregister(pointer);
    if (error == cudaSuccess) std::free(pointer);
    return error;
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
    KGRADE_API_CALL;
    return copy_rows({static_cast<char*>(to), to_pitch}, {static_cast<char*>(const_cast<void*>(from)), from_pitch},
                     width, height, kind);
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
    KGRADE_API_CALL;
    return cudaMemcpy2D(to, bytes, from, bytes, bytes, 1, kind);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
    KGRADE_API_CALL;
    return cudaMemcpy(symbol_start(symbol, offset), from, bytes, kind);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
    KGRADE_API_CALL;
    return cudaMemcpy(to, symbol_start(symbol, offset), bytes, kind);
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
    KGRADE_API_CALL;
    *pointer = symbol_start(symbol, 0);
    return cudaSuccess;
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
    KGRADE_API_CALL;
    *bytes = find_symbol(symbol).bytes;
    return cudaSuccess;
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
    KGRADE_API_CALL;
    if (width == 0 || height == 0) return cudaSuccess;
    if (width > pitch) return outcome(cudaErrorInvalidValue);
    return outcome(
        ask(wire::Call::fill, {address_of(to), pitch, width, height, static_cast<std::uint8_t>(value)}).error);
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
    KGRADE_API_CALL;
    return cudaMemset2D(to, bytes, value, bytes, 1);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t /*stream*/) {
    KGRADE_API_CALL;
    return cudaMemcpy(to, from, bytes, kind);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t /*stream*/) {
    KGRADE_API_CALL;
    return cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t /*stream*/) {
    KGRADE_API_CALL;
    return cudaMemcpyToSymbol(symbol, from, bytes, offset, kind);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t /*stream*/) {
    KGRADE_API_CALL;
    return cudaMemcpyFromSymbol(to, symbol, bytes, offset, kind);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t /*stream*/) {
    KGRADE_API_CALL;
    return cudaMemset(to, value, bytes);
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t /*stream*/) {
    KGRADE_API_CALL;
    return cudaMemset2D(to, pitch, value, width, height);
}

}  // extern "C"
