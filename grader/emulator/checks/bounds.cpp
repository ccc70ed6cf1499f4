#include "emulator/checks/bounds.hpp"

#include "emulator/machine/grid.hpp"
#include "emulator/machine/subjects.hpp"

namespace kgrade::emulator {
namespace {

constexpr Address null_page_end = 1 << 24;
/// An index that reaches this far past the end has most likely wrapped round.
constexpr std::uint64_t wrapped_index_bytes = std::uint64_t{1} << 32;

/// For an address that is near no buffer.
Finding stray_access(Subject subject, Address address, unsigned bytes) {
    if (address >> 32 == shared_window >> 32 || address >> 32 == local_window >> 32) {
        return {Cause::absent_block_memory, std::move(subject)};
    }
    if (in_device_range(address)) {
        return {Cause::stray_address, std::move(subject), BadAccess{.bytes = bytes, .address = address}};
    }
    // A host address changes from run to run, so it is left out.
    return {address < null_page_end ? Cause::kernel_null_pointer : Cause::kernel_host_pointer, std::move(subject)};
}

Cause cause_of_refusal(const Region& region, Address address, unsigned bytes) {
    if (region.freed) return Cause::use_after_free;
    if (address % bytes != 0) return Cause::misaligned_access;
    if (region.holds(address, bytes)) return region.is_input() ? Cause::kernel_writes_input : Cause::writes_read_only;
    if (region.kind == Region::Kind::stack) return Cause::outside_local_arrays;
    if (address < region.start) return Cause::before_the_start;
    if (address - region.start > region.buffer.bytes + wrapped_index_bytes) return Cause::far_past_the_end;
    return Cause::past_the_end;
}

Finding refused_access(Cause cause, Subject subject, const Region& region, Address address, unsigned bytes) {
    const auto offset = static_cast<std::int64_t>(address - region.start);
    const auto size = static_cast<std::int64_t>(region.buffer.bytes);
    // Of a vector that straddles the end, name the first element outside.
    const bool straddles_end = cause == Cause::past_the_end && offset < size;
    add_element(subject, region, straddles_end ? size : offset, bytes);
    return {cause, std::move(subject), BadAccess{bytes, straddles_end}};
}

}  // namespace

void report_refusal(const Request& request, const Region* region, LaneMask lanes) {
    const unsigned lane = first_lane(lanes);
    const Address address = request.address(lane);
    Grid& grid = request.warp.grid;
    const SourceLine& where = request.warp.where(request.instruction, lane);
    const Action action = request.kind == AccessKind::load ? Action::read : Action::write;
    if (region == nullptr) {
        Finding finding = stray_access(subject_of(request.warp, lane, action), address, request.bytes);
        finding.where = where;
        grid.halt(std::move(finding));
    }

    const Cause cause = cause_of_refusal(*region, address, request.bytes);
    const bool goes_on = cause != Cause::use_after_free && cause != Cause::misaligned_access;
    const std::string key = (action == Action::read ? "r" : "w") + region->buffer.name;
    if (goes_on && grid.machine.log.repeat(kind_of(cause), Severity::error, where, {}, key, 1)) return;

    Finding finding = refused_access(cause, subject_of(request.warp, lane, action), *region, address, request.bytes);
    finding.where = where;
    grid.machine.log.add(std::move(finding), key);
    // With its store dropped, a kernel that works in its input would compute nonsense that is not its own.
    if (!goes_on || region->holds(address, request.bytes)) throw Halt{};
}

}  // namespace kgrade::emulator
