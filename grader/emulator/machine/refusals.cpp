#include "emulator/machine/refusals.hpp"

#include "emulator/machine/access.hpp"
#include "emulator/machine/subjects.hpp"
#include "system/units.hpp"

namespace kgrade::emulator {
namespace {

/// An address below this is a null pointer with an index added. The host program's own variables come next.
constexpr Address null_page_end = 4 * mebibyte;
/// An index that reaches this far past the end has most likely wrapped round.
constexpr std::uint64_t wrapped_index_bytes = 4 * gibibyte;

Action refused_action(const Request& request) {
    return request.kind == AccessKind::load ? Action::read : Action::write;
}

Finding access_finding(Cause cause, const Request& request, unsigned lane) {
    Finding finding = finding_at(cause, request.warp, request.instruction, lane);
    finding.subject.actor->action = refused_action(request);
    return finding;
}

/// For an address that is near no region.
Cause cause_of_stray(Address address) {
    if (in_window(address, shared_window) || in_window(address, local_window)) return Cause::absent_block_memory;
    if (in_device_range(address)) return Cause::stray_address;
    if (address < null_page_end) return Cause::kernel_null_pointer;
    return Cause::kernel_host_pointer;
}

Finding stray_access(const Request& request, unsigned lane) {
    const Address address = request.address(lane);
    Finding finding = access_finding(cause_of_stray(address), request, lane);
    // A host address changes from run to run, so it is left out.
    if (finding.cause == Cause::stray_address) finding.evidence = BadAccess{.bytes = request.bytes, .address = address};
    return finding;
}

Cause cause_of_refusal(const Region& region, Address address, unsigned bytes) {
    if (region.freed) return Cause::use_after_free;
    if (address % bytes != 0) return Cause::misaligned_access;
    if (region.kind == Region::Kind::stack) return Cause::outside_local_arrays;
    if (region.holds(address, bytes)) return region.is_input() ? Cause::kernel_writes_input : Cause::writes_read_only;
    if (address < region.start) return Cause::before_the_start;
    if (address - region.start > region.buffer.bytes + wrapped_index_bytes) return Cause::far_past_the_end;
    return Cause::past_the_end;
}

/// A kernel whose store into an input was dropped would compute nonsense that is not its own, so that ends it too.
bool ends_the_call(Cause cause) {
    return cause == Cause::use_after_free || cause == Cause::misaligned_access || cause == Cause::kernel_writes_input ||
           cause == Cause::writes_read_only;
}

/// Counts from the lane's address, and passes over what the compiler added to a load.
unsigned first_byte_outside(const Request& request, const Region& region, unsigned lane) {
    for (const unsigned byte : EachLane{bytes_in_source(request)}) {
        if (!region.holds(request.address(lane) + byte, 1)) return byte;
    }
    return 0;
}

Finding refused_access(Cause cause, const Request& request, const Region& region, unsigned lane) {
    // Of a vector that straddles the end, name the first element outside.
    const unsigned skipped = ends_the_call(cause) ? 0 : first_byte_outside(request, region, lane);
    const auto offset = static_cast<std::int64_t>(request.address(lane) + skipped - region.start);
    const bool straddles_end = skipped != 0 && request.instruction.added_bytes == 0;

    Finding finding = access_finding(cause, request, lane);
    add_element(finding.subject, region, offset, request.bytes, widest_element(request));
    finding.evidence = BadAccess{.bytes = request.bytes, .straddles_end = straddles_end};
    return finding;
}

}  // namespace

void report_refusal(const Request& request, const Region* region, unsigned lane) {
    Machine& machine = request.warp.grid.machine;
    if (region == nullptr) machine.halt(stray_access(request, lane));

    const Cause cause = cause_of_refusal(*region, request.address(lane), request.bytes);
    const Topic topic{.action = refused_action(request), .name = region->buffer.name};
    if (ends_the_call(cause)) machine.halt(refused_access(cause, request, *region, lane), topic);

    if (machine.log.count_repeat(cause, request.warp.where(request.instruction, lane), topic)) return;
    machine.log.add(refused_access(cause, request, *region, lane), topic);
}

}  // namespace kgrade::emulator
