// The submission's end of the socket. This folder is compiled on the grading machine against its own toolkit's
// headers, as C++17 with no other library, and linked into every submission in place of the CUDA runtime.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <vector>

#include "protocol/limits.hpp"
#include "protocol/wire.hpp"

namespace kgrade::runtime {

/// The instruction in the student's code that made the running API call; zero outside one.
extern thread_local std::uint64_t current_site;

/// Held for the length of an API call: keeps threads apart and sets `current_site`.
class ApiCall {
public:
    explicit ApiCall(const void* return_address);
    ApiCall(const ApiCall&) = delete;
    ApiCall& operator=(const ApiCall&) = delete;
    ~ApiCall();

private:
    bool outermost_;
};

#define KGRADE_API_CALL const kgrade::runtime::ApiCall api_call(__builtin_return_address(0))

// The program ends in any of these if the worker has gone.
void send_bytes(const void* data, std::uint64_t bytes);
void receive_bytes(void* data, std::uint64_t bytes);
wire::Reply receive_reply();

/// `Fields` is one of the wire's requests. The caller sends the payload.
template <class Fields>
void send_request(const Fields& fields, std::uint64_t payload_bytes) {
    wire::Request request;
    request.call = Fields::call;
    request.site = current_site;
    request.fields.store(fields);
    request.payload_bytes = payload_bytes;
    send_bytes(&request, sizeof request);
}

/// A request and its reply. The caller receives the reply's payload.
template <class Fields>
wire::Reply ask(const Fields& fields, const void* payload = nullptr, std::uint64_t payload_bytes = 0) {
    send_request(fields, payload_bytes);
    send_bytes(payload, payload_bytes);
    return receive_reply();
}

/// As `ask`, for a request that has a result and cannot fail.
template <class Fields>
typename Fields::Result result_of(const Fields& fields, const void* payload = nullptr,
                                  std::uint64_t payload_bytes = 0) {
    const wire::Reply reply = ask(fields, payload, payload_bytes);
    return reply.fields.as<typename Fields::Result>();
}

/// Returns only where the worker lets the call go on.
void report(wire::HostFault fault);

inline std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }
inline void* pointer_to(std::uint64_t address) { return reinterpret_cast<void*>(address); }

// start.cpp

/// For a signal's handler to call. The innermost frame in this program, which passes over the C library's when memcpy
/// faults or abort is called.
std::uint64_t faulting_site();
/// Of the running call of `solve`. Those pages are read-only.
bool is_in_host_input(std::uint64_t address);

// host_arrays.cpp

/// It has its pages to itself, and `free` takes it.
struct HostArray {
    void* start;
    std::uint64_t bytes;
    std::uint64_t page_bytes;
    wire::ArrayExtents extents;
};

HostArray import_array(const wire::ImportArray& request);
/// Whether this lies in an array whose values the worker has kept back.
bool is_withheld(const void* host);
void hand_in(std::uint64_t argument, const void* data, std::uint64_t bytes);

// errors.cpp

extern thread_local cudaError_t last_error;

/// Keeps an error for cudaGetLastError, and returns it.
cudaError_t record_error(std::uint64_t error);

// streams.cpp

/// For the requests that follow within this API call.
void select_stream(cudaStream_t stream);
/// The host waits.
cudaError_t wait_for(wire::Synchronize awaited);

// memory.cpp

/// A bad pointer faults here, and not halfway through a message.
void touch_to_read(const void* host, std::uint64_t bytes);

// properties.cpp

const DeviceLimits& device_limits();

// property_fields.cpp

cudaDeviceProp device_properties();

// kernels.cpp

using Symbol = wire::FindSymbol::Result;

/// Reports a pointer that is no registered variable.
Symbol find_symbol(const void* host_shadow);

/// After the device has been reset, which may have moved the variables.
void find_variables_again();

/// In the device range, or in a `__device__` variable whose address has been asked for.
bool is_device_address(std::uint64_t address);

}  // namespace kgrade::runtime
