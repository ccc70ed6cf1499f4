// Allocation, copies and fills. Each is made at once. Which of them CUDA would have the host wait for is the worker's
// to know.
#include <cstdlib>
#include <cstring>
#include <map>

#include "runtime/link.hpp"

namespace kgrade::runtime {
namespace {

constexpr std::size_t page_bytes = 4096;
constexpr std::size_t pitch_alignment = 512;

/// Their sizes, by their addresses.
std::map<std::uint64_t, std::uint64_t>& pinned_blocks() {
    static std::map<std::uint64_t, std::uint64_t> blocks;
    return blocks;
}

/// One side of a copy, on the host or on the device.
struct Rows {
    char* start;
    std::size_t pitch;

    [[nodiscard]] char* row(std::size_t index) const { return start + index * pitch; }
    [[nodiscard]] bool on_device() const { return is_device_address(address_of(start)); }
    [[nodiscard]] wire::Pitched on_wire() const { return {address_of(start), pitch}; }
};

/// When a copy is made. The calls that are not `Async` block, on the default stream.
struct Turn {
    cudaStream_t stream;
    bool blocking;
};

constexpr Turn plain_call{nullptr, true};

Turn async_on(cudaStream_t stream) { return {stream, false}; }

wire::HostSide host_side(Rows rows, Turn turn) {
    wire::HostSide side{{0, 0}, turn.blocking};
    if (is_pinned_address(address_of(rows.start))) side.pinned = rows.on_wire();
    return side;
}

enum class Access { read, write };

void touch_byte(volatile char* byte, Access access) {
    const char value = *byte;
    if (access == Access::write) *byte = value;
}

/// A bad host pointer must fault here, as it would in the real runtime, and not fail halfway through a message.
void touch_pages(Rows rows, wire::Extent extent, Access access) {
    for (std::size_t index = 0; index < extent.rows; ++index) {
        char* row = rows.row(index);
        for (std::size_t at = 0; at < extent.width; at += page_bytes) touch_byte(row + at, access);
        touch_byte(row + extent.width - 1, access);
    }
}

cudaError_t upload(Rows to, Rows from, wire::Extent extent, Turn turn) {
    if (is_withheld(from.start))
        return record_error(ask(wire::Upload{to.on_wire(), extent, host_side(from, turn)}).error);
    touch_pages(from, extent, Access::read);
    send_request(wire::Upload{to.on_wire(), extent, host_side(from, turn)}, extent.width * extent.rows);
    for (std::size_t row = 0; row < extent.rows; ++row) send_bytes(from.row(row), extent.width);
    return record_error(receive_reply().error);
}

cudaError_t download(Rows to, Rows from, wire::Extent extent, Turn turn) {
    ask(wire::Download{from.on_wire(), extent, host_side(to, turn)});
    touch_pages(to, extent, Access::write);
    for (std::size_t row = 0; row < extent.rows; ++row) receive_bytes(to.row(row), extent.width);
    return cudaSuccess;
}

cudaError_t copy_on_device(Rows to, Rows from, wire::Extent extent) {
    return record_error(ask(wire::Copy{to.on_wire(), from.on_wire(), extent}).error);
}

cudaError_t copy_on_host(Rows to, Rows from, wire::Extent extent) {
    ask(wire::Synchronize{wire::Awaited::stream, 0});  // CUDA makes even the `Async` one block.
    for (std::size_t row = 0; row < extent.rows; ++row) std::memmove(to.row(row), from.row(row), extent.width);
    return cudaSuccess;
}

/// Reports a direction that the pointers contradict, and returns whether the copy can still be made.
bool check_direction(Rows to, Rows from, cudaMemcpyKind kind) {
    if (kind == cudaMemcpyDefault) return true;
    const bool says_to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
    const bool says_from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
    if ((says_to_device && !to.on_device()) || (says_from_device && !from.on_device())) {
        report(wire::HostFault::host_pointer_as_device);
        return false;
    }
    if (says_to_device != to.on_device() || says_from_device != from.on_device()) {
        report(wire::HostFault::device_pointer_as_host);
    }
    return true;
}

cudaError_t copy_rows(Rows to, Rows from, wire::Extent extent, cudaMemcpyKind kind, Turn turn) {
    if (extent.width == 0 || extent.rows == 0) return cudaSuccess;
    if (extent.width > to.pitch || extent.width > from.pitch) return record_error(cudaErrorInvalidPitchValue);
    if (static_cast<unsigned>(kind) > cudaMemcpyDefault) return record_error(cudaErrorInvalidMemcpyDirection);
    if (!check_direction(to, from, kind)) return record_error(cudaErrorInvalidValue);

    select_stream(turn.stream);
    if (to.on_device() && from.on_device()) return copy_on_device(to, from, extent);
    if (to.on_device()) return upload(to, from, extent, turn);
    if (from.on_device()) return download(to, from, extent, turn);
    return copy_on_host(to, from, extent);
}

Rows rows_at(const void* start, std::size_t pitch) { return {static_cast<char*>(const_cast<void*>(start)), pitch}; }

cudaError_t copy_bytes(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, Turn turn) {
    return copy_rows(rows_at(to, bytes), rows_at(from, bytes), {bytes, 1}, kind, turn);
}

cudaError_t allocate(void** pointer, wire::Allocate request) {
    if (pointer == nullptr) return record_error(cudaErrorInvalidValue);
    *pointer = nullptr;
    if (request.bytes > 0) *pointer = reinterpret_cast<void*>(result_of(request).address);
    return cudaSuccess;
}

cudaError_t release(wire::Release request) {
    if (request.address == 0) return cudaSuccess;
    return record_error(ask(request).error);
}

void* symbol_start(const void* symbol, std::size_t offset) {
    return reinterpret_cast<void*>(find_symbol(symbol).address + offset);
}

}  // namespace

void touch_to_read(const void* host, std::uint64_t bytes) {
    if (bytes > 0) touch_pages(rows_at(host, bytes), {bytes, 1}, Access::read);
}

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
    return allocate(pointer, {bytes, false});
}

cudaError_t cudaFree(void* pointer) {
    KGRADE_API_CALL;
    return release({address_of(pointer), false});
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
    KGRADE_API_CALL;
    select_stream(stream);
    return allocate(pointer, {bytes, true});
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
    KGRADE_API_CALL;
    select_stream(stream);
    return release({address_of(pointer), true});
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
    KGRADE_API_CALL;
    *pitch = (width + pitch_alignment - 1) / pitch_alignment * pitch_alignment;
    return cudaMalloc(pointer, *pitch * height);
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned /*flags*/) {
    KGRADE_API_CALL;
    pinned_blocks()[address_of(pointer)] = bytes;
    return cudaSuccess;
}

cudaError_t cudaHostUnregister(void* pointer) {
    KGRADE_API_CALL;
    const bool was_pinned = pinned_blocks().erase(address_of(pointer)) != 0;
    if (!was_pinned) return record_error(cudaErrorInvalidValue);
    return cudaDeviceSynchronize();  // No copy may still be using the pages.
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
    KGRADE_API_CALL;
    if (posix_memalign(pointer, page_bytes, bytes) != 0) report(wire::HostFault::host_memory);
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
    return copy_rows(rows_at(to, to_pitch), rows_at(from, from_pitch), {width, height}, kind, plain_call);
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
    KGRADE_API_CALL;
    return copy_bytes(to, from, bytes, kind, plain_call);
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

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
    KGRADE_API_CALL;
    return copy_bytes(to, from, bytes, kind, async_on(stream));
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    KGRADE_API_CALL;
    return copy_rows(rows_at(to, to_pitch), rows_at(from, from_pitch), {width, height}, kind, async_on(stream));
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
    KGRADE_API_CALL;
    return cudaMemcpyAsync(symbol_start(symbol, offset), from, bytes, kind, stream);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
    KGRADE_API_CALL;
    return cudaMemcpyAsync(to, symbol_start(symbol, offset), bytes, kind, stream);
}

// No fill of device memory blocks the host, so the plain calls are the `Async` ones on the default stream.

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
    KGRADE_API_CALL;
    if (width == 0 || height == 0) return cudaSuccess;
    if (width > pitch) return record_error(cudaErrorInvalidValue);
    wire::Fill fill{};
    fill.to = {address_of(to), pitch};
    fill.extent = {width, height};
    fill.byte = static_cast<std::uint8_t>(value);
    select_stream(stream);
    return record_error(ask(fill).error);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
    KGRADE_API_CALL;
    return cudaMemset2DAsync(to, bytes, value, bytes, 1, stream);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
    KGRADE_API_CALL;
    return cudaMemset2DAsync(to, pitch, value, width, height, nullptr);
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
    KGRADE_API_CALL;
    return cudaMemsetAsync(to, value, bytes, nullptr);
}

}  // extern "C"
