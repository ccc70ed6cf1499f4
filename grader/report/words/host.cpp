#include <fmt/core.h>

#include "report/words/groups.hpp"
#include "sandbox/child.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

FindingWords early_end(const ProgramEnd& end, const std::string& function) {
    return {
        fmt::format("the program ends with {} before {} returns", Ending{end.status, end.signal}.describe(), function)};
}

FindingWords host_computation(const HostTraffic& traffic, const std::string& function) {
    return {fmt::format("the output is computed on the host: {} reads {} bytes back here, and the result depends on "
                        "the {} that it then sends to the device",
                        function, traffic.bytes_read_back, traffic.bytes_sent_after),
            "Kernels must do the work. Reading values back to print them is fine."};
}

}  // namespace

std::optional<FindingWords> host_words(const Finding& finding) {
    const double seconds = evidence_of<TimeLimit>(finding).seconds;
    const std::uint64_t allowed = evidence_of<Limit>(finding).allowed;
    switch (finding.cause) {
        case Cause::host_uses_device_pointer:
            return FindingWords{"host code reads or writes through a device pointer",
                                "Only kernels, and calls such as cudaMemcpy, can reach an array in device memory."};
        case Cause::host_outside_managed_memory:
            return FindingWords{"host code uses managed or pinned memory outside its bounds, or after it is freed",
                                "Sizes are in bytes. cudaDeviceReset frees all such memory too."};
        case Cause::host_null_pointer: return FindingWords{"host code uses a null pointer"};
        case Cause::host_invalid_address:
            return FindingWords{"host code uses an invalid address, or overflows its stack"};
        case Cause::host_division_by_zero: return FindingWords{"host code divides an integer by zero"};
        case Cause::host_abort:
            return FindingWords{"host code aborts: a failed assert, an uncaught exception or a damaged heap"};
        case Cause::host_invalid_instruction:
            return FindingWords{"host code reaches an invalid instruction",
                                "Look for a function that ends without its return."};
        case Cause::host_writes_input:
            return FindingWords{"host code writes to an input in host memory", "Inputs are read-only. Change a copy."};
        case Cause::program_ends: return early_end(evidence_of<ProgramEnd>(finding), finding.function);
        case Cause::connection_closed: return FindingWords{"the program closes its connection to the runtime"};
        case Cause::malformed_message: return FindingWords{"the program sends the runtime a malformed message"};
        case Cause::host_time_limit:
            return FindingWords{
                fmt::format("{}'s host code does not return within the limit of {:g} s", finding.function, seconds)};
        case Cause::queued_work_limit:
            return FindingWords{fmt::format("the work that {} queues takes more than the limit of {:g} s to run",
                                            finding.function, seconds)};
        case Cause::host_memory_limit:
            return FindingWords{fmt::format("host code passes the limit of {} GB of memory", allowed / gibibyte)};
        case Cause::managed_memory_too_large:
            return FindingWords{
                fmt::format("kgrade has no room for so much managed or mapped memory: it keeps up to two copies among "
                            "host code's {} GB",
                            allowed / gibibyte),
                "That is no fault in the program. Memory from cudaMalloc takes none of that room."};
        case Cause::print_limit:
            return FindingWords{fmt::format("the program prints more than the limit of {} MB", allowed / mebibyte)};
        case Cause::thread_limit:
            return FindingWords{fmt::format("the program passes the limit of {} threads", allowed)};
        case Cause::process_limit:
            return FindingWords{"the program tries to start a process; the limit is its own one"};
        case Cause::host_request_refused: return FindingWords{"host code may have been refused memory or a thread"};
        case Cause::computed_on_host: return host_computation(evidence_of<HostTraffic>(finding), finding.function);
        default: return std::nullopt;
    }
}

}  // namespace kgrade
