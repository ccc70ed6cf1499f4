#include "runtime/link.hpp"

#include <unistd.h>

#include <cerrno>
#include <mutex>

namespace kgrade::runtime {
namespace {

std::recursive_mutex one_call_at_a_time;

}  // namespace

thread_local std::uint64_t current_site = 0;

ApiCall::ApiCall(const void* return_address) : outermost_(current_site == 0) {
    one_call_at_a_time.lock();
    // One byte back lies in the calling instruction, and so on its line.
    if (outermost_) current_site = address_of(return_address) - 1;
}

ApiCall::~ApiCall() {
    if (outermost_) current_site = 0;
    one_call_at_a_time.unlock();
}

void send_bytes(const void* data, std::uint64_t bytes) {
    const char* rest = static_cast<const char*>(data);
    while (bytes > 0) {
        const ssize_t sent = write(wire::socket_number, rest, bytes);
        if (sent < 0 && errno == EINTR) continue;
        if (sent <= 0) _exit(1);
        rest += sent;
        bytes -= sent;
    }
}

void receive_bytes(void* data, std::uint64_t bytes) {
    char* rest = static_cast<char*>(data);
    while (bytes > 0) {
        const ssize_t got = read(wire::socket_number, rest, bytes);
        if (got < 0 && errno == EINTR) continue;
        if (got <= 0) _exit(1);
        rest += got;
        bytes -= got;
    }
}

wire::Reply receive_reply() {
    wire::Reply reply;
    receive_bytes(&reply, sizeof reply);
    return reply;
}

void report(wire::HostFault fault) { ask(wire::ReportFault{fault, 0, 0}); }

}  // namespace kgrade::runtime
