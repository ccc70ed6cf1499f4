// The submission's end of the socket. This folder is compiled on the grading machine against its own toolkit's
// headers, as C++17 with no other library, and linked into every submission in place of the CUDA runtime.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <initializer_list>

#include "protocol/limits.hpp"
#include "protocol/wire.hpp"

namespace kgrade::runtime {

/// Held for the length of an API call: keeps threads apart and notes the student's calling instruction.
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

using Values = std::initializer_list<std::uint64_t>;

void send_request(wire::Call call, Values values, std::uint64_t payload_bytes);
void send_bytes(const void* data, std::uint64_t bytes);
void receive_bytes(void* data, std::uint64_t bytes);
wire::Reply receive_reply();

/// A request and its reply. The caller receives the reply's payload.
wire::Reply ask(wire::Call call, Values values = {}, const void* payload = nullptr, std::uint64_t payload_bytes = 0);

/// Returns only where the worker lets the call go on.
void report(wire::HostFault trouble, std::uint64_t detail = 0, std::uint64_t address = 0);

/// Notes an error for cudaGetLastError, and returns it.
cudaError_t outcome(std::uint64_t error);

extern thread_local cudaError_t last_error;
extern thread_local std::uint64_t current_site;

const DeviceLimits& device_limits();

inline std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

/// In the device range, or in a `__device__` variable whose address has been asked for.
bool is_device_address(std::uint64_t address);
bool is_pinned_address(std::uint64_t address);

struct Symbol {
    std::uint64_t address = 0;
    std::uint64_t bytes = 0;
};
/// Reports a pointer that is no registered variable.
Symbol find_symbol(const void* host_shadow);

}  // namespace kgrade::runtime
