#include "runtime/link.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>

namespace kgrade::runtime {
namespace {

std::recursive_mutex one_call_at_a_time;

}  // namespace

thread_local cudaError_t last_error = cudaSuccess;
thread_local std::uint64_t current_site = 0;

ApiCall::ApiCall(const void* return_address) : outermost_(current_site == 0) {
    one_call_at_a_time.lock();
    if (outermost_) current_site = address_of(return_address) - 1;
}

ApiCall::~ApiCall() {
    if (outermost_) current_site = 0;
    one_call_at_a_time.unlock();
}

void send_bytes(const void* data, std::uint64_t bytes) {
    for (const char* rest = static_cast<const char*>(data); bytes > 0;) {
        const ssize_t sent = write(wire::socket_number, rest, bytes);
        if (sent < 0 && errno == EINTR) continue;
        if (sent <= 0) _exit(1);
        rest += sent;
        bytes -= sent;
    }
}

void receive_bytes(void* data, std::uint64_t bytes) {
    for (char* rest = static_cast<char*>(data); bytes > 0;) {
        const ssize_t got = read(wire::socket_number, rest, bytes);
        if (got < 0 && errno == EINTR) continue;
        if (got <= 0) _exit(1);
        rest += got;
        bytes -= got;
    }
}

void send_request(wire::Call call, Values values, std::uint64_t payload_bytes) {
    wire::Request request{call, current_site, {}, payload_bytes};
    std::copy(values.begin(), values.end(), request.values);
    send_bytes(&request, sizeof request);
}

wire::Reply receive_reply() {
    wire::Reply reply{};
    receive_bytes(&reply, sizeof reply);
    return reply;
}

wire::Reply ask(wire::Call call, Values values, const void* payload, std::uint64_t payload_bytes) {
    send_request(call, values, payload_bytes);
    send_bytes(payload, payload_bytes);
    return receive_reply();
}

void report(wire::HostFault trouble, std::uint64_t detail, std::uint64_t address) {
    ask(wire::Call::trouble, {static_cast<std::uint64_t>(trouble), detail, address});
}

cudaError_t outcome(std::uint64_t error) {
    if (error != cudaSuccess) last_error = static_cast<cudaError_t>(error);
    return static_cast<cudaError_t>(error);
}

const DeviceLimits& device_limits() {
    static DeviceLimits limits;
    if (limits.architecture == 0) {
        ask(wire::Call::limits);
        receive_bytes(&limits, sizeof limits);
    }
    return limits;
}

}  // namespace kgrade::runtime
