#include "worker/host_fault.hpp"

#include <fmt/core.h>

#include <csignal>

#include "protocol/address_space.hpp"

namespace kgrade {
namespace {

Finding finding(FindingKind kind, std::string message, std::string advice = {}, Severity severity = Severity::error) {
    return {kind, severity, std::move(message), {}, {}, std::move(advice)};
}

Finding finding_for_signal(std::uint64_t signal, std::uint64_t address) {
    if (signal == SIGSEGV && in_device_range(address)) {
        return finding(FindingKind::host_pointer, "host code reads or writes through a device pointer",
                       "The arrays are in device memory. Only kernels, and calls such as cudaMemcpy, can reach them.");
    }
    if (signal == SIGSEGV || signal == SIGBUS) {
        return finding(FindingKind::crash, address < 4096
                                               ? "host code uses a null pointer"
                                               : "host code uses an invalid address, or overflows its stack");
    }
    if (signal == SIGFPE) return finding(FindingKind::crash, "host code divides an integer by zero");
    if (signal == SIGABRT)
        return finding(FindingKind::crash,
                       "host code aborts: a failed assert, an uncaught exception or a damaged heap");
    return finding(FindingKind::crash, "host code reaches an invalid instruction",
                   "Look for a function that ends without its return.");
}

}  // namespace

Finding finding_for(wire::HostFault trouble, std::uint64_t detail, std::uint64_t address) {
    using wire::HostFault;
    switch (trouble) {
        case HostFault::signal: return finding_for_signal(detail, address);
        case HostFault::host_input_written:
            return finding(FindingKind::input_modified, "host code writes to an input in host memory",
                           "Inputs are read-only. Change a copy.");
        case HostFault::host_memory:
            return finding(FindingKind::limit,
                           fmt::format("host code passes the limit of {} GB of memory", host_memory_gb));
        case HostFault::host_pointer_as_device:
            return finding(FindingKind::host_pointer,
                           "a copy is given a host pointer where its direction calls for a device pointer",
                           "Check the order, cudaMemcpy(to, from, ...), and which of the two is on the device.");
        case HostFault::device_pointer_as_host:
            return finding(FindingKind::bad_call, "a copy's direction says 'host' for a pointer that is on the device",
                           "It works here, but CUDA leaves it undefined. solve's arrays are on the device already.",
                           Severity::warning);
        case HostFault::unknown_symbol:
            return finding(FindingKind::bad_call,
                           "a call is given something other than a __constant__ or __device__ variable as its symbol",
                           "Pass the variable itself, without '&' or quotes.");
        case HostFault::kernel_called_plainly:
            return finding(FindingKind::bad_launch, "a kernel is called without <<<grid, block>>>",
                           "solve must be a host function, not __global__, that launches your kernels.");
        case HostFault::pinned_memory_in_kernel:
            return finding(FindingKind::unsupported,
                           "a kernel is given pinned host memory, which kgrade does not map to the device",
                           "Copy the data to device memory first.", Severity::note);
        case HostFault::unsupported_call:
            return finding(FindingKind::unsupported, "solve reaches a call that kgrade's runtime does not have", {},
                           Severity::note);
    }
    return finding(FindingKind::forbidden_call, "the program sends the runtime a malformed message");
}

}  // namespace kgrade
