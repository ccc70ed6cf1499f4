#include "worker/allocation_table.hpp"

#include <fmt/core.h>

#include "protocol/address_space.hpp"

namespace kgrade {

Subject Holding::subject() const {
    if (from_malloc) return {.storage = Storage{StorageKind::allocation}};
    return {.storage =
                Storage{role == BufferRole::scratch ? StorageKind::device_variable : StorageKind::argument, name}};
}

void AllocationTable::add(Address start, Holding holding) {
    if (holding.from_malloc) scratch_bytes_ += holding.bytes;
    allocations_[start] = std::move(holding);
}

void AllocationTable::remove(Address start) {
    scratch_bytes_ -= allocations_.at(start).bytes;
    allocations_.erase(start);
}

void AllocationTable::remove_arguments() {
    std::erase_if(allocations_, [](const auto& entry) { return entry.second.role != BufferRole::scratch; });
}

const Holding* AllocationTable::starting_at(Address start) const {
    const auto found = allocations_.find(start);
    return found == allocations_.end() ? nullptr : &found->second;
}

std::optional<Finding> AllocationTable::refuse(TransferKind kind, Pitched rows, Extent extent) const {
    auto found = allocations_.upper_bound(rows.start);
    if (found == allocations_.begin() || rows.start - std::prev(found)->first > std::prev(found)->second.bytes) {
        const Cause cause =
            in_device_range(rows.start) ? Cause::transfer_unallocated : Cause::transfer_given_host_pointer;
        return Finding{.cause = cause, .evidence = MemoryTransfer{kind}};
    }
    const auto& [start, holding] = *--found;
    const std::uint64_t offset = rows.start - start;
    std::uint64_t span = 0;
    const bool absurd = extent.rows == 0 || extent.width == 0 || rows.pitch < extent.width ||
                        __builtin_mul_overflow(extent.rows - 1, rows.pitch, &span) ||
                        __builtin_add_overflow(span, extent.width, &span);
    const MemoryTransfer transfer{kind, offset, absurd ? extent.width : span, holding.bytes};
    if (absurd || span > holding.bytes - offset) return Finding{Cause::transfer_overrun, holding.subject(), transfer};
    if (kind != TransferKind::copy_from && holding.role == BufferRole::input) {
        return Finding{Cause::transfer_writes_input, holding.subject(), transfer};
    }
    return std::nullopt;
}

}  // namespace kgrade
