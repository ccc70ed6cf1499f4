#include "worker/host_fault.hpp"

#include <csignal>

#include "system/units.hpp"

namespace kgrade {
namespace {

Cause cause_of_signal(std::uint64_t signal, std::uint64_t address, DeviceRange device) {
    constexpr std::uint64_t null_page_bytes = 4096;
    if (signal == SIGSEGV && device.holds(address)) return Cause::host_uses_device_pointer;
    if (signal == SIGSEGV || signal == SIGBUS) {
        return address < null_page_bytes ? Cause::host_null_pointer : Cause::host_invalid_address;
    }
    if (signal == SIGFPE) return Cause::host_division_by_zero;
    if (signal == SIGABRT) return Cause::host_abort;
    return Cause::host_invalid_instruction;
}

}  // namespace

Finding finding_for(const wire::ReportFault& report, DeviceRange device) {
    using wire::HostFault;
    switch (report.fault) {
        case HostFault::signal: return {cause_of_signal(report.signal, report.address, device)};
        case HostFault::host_input_written: return {Cause::host_writes_input};
        case HostFault::host_memory:
            return {.cause = Cause::host_memory_limit, .evidence = Limit{.allowed = host_memory_gb * gibibyte}};
        case HostFault::no_room_for_mirror:
            return {.cause = Cause::managed_memory_too_large, .evidence = Limit{.allowed = host_memory_gb * gibibyte}};
        case HostFault::host_pointer_as_device: return {Cause::copy_direction_wants_device};
        case HostFault::device_pointer_as_host: return {Cause::copy_direction_says_host};
        case HostFault::unknown_symbol: return {Cause::unknown_symbol};
        case HostFault::kernel_called_plainly: return {Cause::kernel_called_plainly};
        case HostFault::outside_managed_memory: return {Cause::host_outside_managed_memory};
        case HostFault::unsupported_call: return {Cause::unsupported_call_reached};
        case HostFault::event_time_read: return {Cause::event_time_is_hosts};
        case HostFault::request_refused: return {Cause::host_request_refused};
    }
    return {Cause::malformed_message};
}

}  // namespace kgrade
