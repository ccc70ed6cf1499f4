// Allocation, copies and fills. Each is made at once. Which of them CUDA would have the host wait for is the worker's
// to know.
#include <cstring>

#include "runtime/link.hpp"
#include "runtime/mirrors.hpp"

namespace kgrade::runtime {
namespace {

constexpr std::size_t page_bytes = 4096;
constexpr std::size_t pitch_alignment = 512;

/// One side of a copy, on the host or on the device.
struct Rows {
    char* start;
    std::size_t pitch;
    Mirror* mirror;  ///< Where it is managed or pinned memory.

    [[nodiscard]] char* row(std::size_t index) const { return start + index * pitch; }
    /// Then it serves as either side, and the device's bytes are the ones that are copied.
    [[nodiscard]] bool is_shared() const { return mirror != nullptr && mirror->is_shared(); }

    [[nodiscard]] bool on_device() const {
        return mirror != nullptr ? mirror->is_shared() : is_device_address(address_of(start));
    }

    [[nodiscard]] wire::Pitched on_wire() const {
        if (!is_shared()) return {address_of(start), pitch};
        return {mirror->device() + (start - mirror->host()), pitch};
    }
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
    if (rows.mirror != nullptr) side.pinned = rows.on_wire();
    return side;
}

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
    share_what_is_named_in(from.start, extent.width);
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
    wait_for({wire::Awaited::stream, 0});  // CUDA makes even the `Async` one block.
    for (std::size_t row = 0; row < extent.rows; ++row) std::memmove(to.row(row), from.row(row), extent.width);
    return cudaSuccess;
}

/// Whether a copy takes this side for the device's. It may do so with pinned memory.
bool counts_as_device(Rows rows, bool direction_says_so) {
    if (rows.mirror != nullptr && direction_says_so) rows.mirror->share();
    return direction_says_so || rows.is_shared();
}

/// Reports a direction that the pointers contradict, and returns whether the copy can still be made.
bool check_direction(Rows to, Rows from, cudaMemcpyKind kind) {
    if (kind == cudaMemcpyDefault) return true;
    const bool says_both = kind == cudaMemcpyDeviceToDevice;
    const bool says_to_device = counts_as_device(to, says_both) || kind == cudaMemcpyHostToDevice;
    const bool says_from_device = counts_as_device(from, says_both) || kind == cudaMemcpyDeviceToHost;
    if ((says_to_device && !to.on_device()) || (says_from_device && !from.on_device())) {
        report(wire::HostFault::host_pointer_as_device);
        return false;
    }
    if (says_to_device != to.on_device() || says_from_device != from.on_device()) {
        report(wire::HostFault::device_pointer_as_host);
    }
    return true;
}

cudaError_t copy_between_sides(Rows to, Rows from, wire::Extent extent, Turn turn) {
    if (to.on_device() && from.on_device()) return copy_on_device(to, from, extent);
    if (to.on_device()) return upload(to, from, extent, turn);
    if (from.on_device()) return download(to, from, extent, turn);
    return copy_on_host(to, from, extent);
}

/// Before the device writes there.
void lend(Mirror& mirror) {
    mirror.share();
    mirror.write_back();
    mirror.expire();
}

cudaError_t copy_rows(Rows to, Rows from, wire::Extent extent, cudaMemcpyKind kind, Turn turn) {
    if (extent.width == 0 || extent.rows == 0) return cudaSuccess;
    if (extent.width > to.pitch || extent.width > from.pitch) return record_error(cudaErrorInvalidPitchValue);
    if (static_cast<unsigned>(kind) > cudaMemcpyDefault) return record_error(cudaErrorInvalidMemcpyDirection);
    if (!check_direction(to, from, kind)) return record_error(cudaErrorInvalidValue);

    if (from.is_shared()) from.mirror->write_back();
    if (to.is_shared()) lend(*to.mirror);
    select_stream(turn.stream);
    const cudaError_t error = copy_between_sides(to, from, extent, turn);
    if (turn.blocking && (to.is_shared() || from.is_shared())) return wait_for({wire::Awaited::stream, 0});
    if (turn.blocking && !(to.on_device() && from.on_device())) refresh_registrations();
    return error;
}

Rows rows_at(const void* start, std::size_t pitch) {
    return {static_cast<char*>(const_cast<void*>(start)), pitch, mirror_at(start)};
}

/// A fill of device memory never blocks the host, but a plain one of managed or pinned memory does.
cudaError_t fill_rows(Rows to, wire::Extent extent, int value, Turn turn) {
    if (extent.width == 0 || extent.rows == 0) return cudaSuccess;
    if (extent.width > to.pitch) return record_error(cudaErrorInvalidValue);
    if (to.mirror != nullptr) lend(*to.mirror);
    select_stream(turn.stream);
    const cudaError_t error =
        record_error(ask(wire::Fill{to.on_wire(), extent, static_cast<std::uint8_t>(value)}).error);
    if (turn.blocking && to.is_shared()) return wait_for({wire::Awaited::stream, 0});
    return error;
}

cudaError_t copy_bytes(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, Turn turn) {
    return copy_rows(rows_at(to, bytes), rows_at(from, bytes), {bytes, 1}, kind, turn);
}

cudaError_t allocate(void** pointer, wire::Allocate request) {
    if (pointer == nullptr) return record_error(cudaErrorInvalidValue);
    *pointer = nullptr;
    if (request.bytes == 0) return cudaSuccess;
    const wire::Reply reply = ask(request);
    if (reply.error != cudaSuccess) return record_error(reply.error);
    const std::uint64_t start = reply.fields.as<wire::Allocate::Result>().address;
    forget_freed_mirrors({start, request.bytes});
    *pointer = pointer_to(start);
    return cudaSuccess;
}

cudaError_t release(void* pointer, bool in_stream) {
    if (pointer == nullptr) return cudaSuccess;
    const Mirror* mirror = mirror_at(pointer);
    cudaError_t error = cudaSuccess;
    if (mirror != nullptr && mirror->kind == Mirror::Kind::managed && mirror->host() == pointer) {
        remove_mirror(*mirror);
    } else {
        // What stands for pinned memory on the device is not the program's to free.
        constexpr wire::Word no_allocation = 1;
        error =
            record_error(ask(wire::Release{mirror != nullptr ? no_allocation : address_of(pointer), in_stream}).error);
    }
    if (!in_stream) refresh_registrations();
    return error;
}

void* symbol_start(const void* symbol, std::size_t offset) { return pointer_to(find_symbol(symbol).address + offset); }

}  // namespace

void touch_to_read(const void* host, std::uint64_t bytes) {
    if (bytes > 0) touch_pages(rows_at(host, bytes), {bytes, 1}, Access::read);
}

}  // namespace kgrade::runtime

using namespace kgrade;
using namespace kgrade::runtime;
using std::size_t;

extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
    KGRADE_API_CALL;
    return allocate(pointer, {bytes, false, wire::MemoryKind::device});
}

cudaError_t cudaFree(void* pointer) {
    KGRADE_API_CALL;
    return release(pointer, false);
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
    KGRADE_API_CALL;
    select_stream(stream);
    return allocate(pointer, {bytes, true, wire::MemoryKind::device});
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
    KGRADE_API_CALL;
    select_stream(stream);
    return release(pointer, true);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
    KGRADE_API_CALL;
    *pitch = (width + pitch_alignment - 1) / pitch_alignment * pitch_alignment;
    return cudaMalloc(pointer, *pitch * height);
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

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
    KGRADE_API_CALL;
    return fill_rows(rows_at(to, pitch), {width, height}, value, async_on(stream));
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
    KGRADE_API_CALL;
    return cudaMemset2DAsync(to, bytes, value, bytes, 1, stream);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
    KGRADE_API_CALL;
    return fill_rows(rows_at(to, pitch), {width, height}, value, plain_call);
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
    KGRADE_API_CALL;
    return cudaMemset2D(to, bytes, value, bytes, 1);
}

}  // extern "C"
