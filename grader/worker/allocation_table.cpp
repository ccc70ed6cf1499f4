#include "worker/allocation_table.hpp"

#include <iterator>
#include <utility>

namespace kgrade {
namespace {

/// From the first byte of the first row to the last byte of the last. Nothing where the rows are empty, overlap, or do
/// not fit in an address.
std::optional<std::uint64_t> bytes_spanned(Pitched rows, Extent extent) {
    if (extent.rows == 0 || extent.width == 0 || rows.pitch < extent.width) return std::nullopt;
    std::uint64_t last_row = 0;
    if (__builtin_mul_overflow(extent.rows - 1, rows.pitch, &last_row)) return std::nullopt;
    std::uint64_t end = 0;
    if (__builtin_add_overflow(last_row, extent.width, &end)) return std::nullopt;
    return end;
}

}  // namespace

Subject Allocation::subject() const {
    Storage storage{.kind = StorageKind::argument, .name = name, .host_site = host_site};
    if (origin == Origin::cuda_malloc) storage.kind = StorageKind::allocation;
    if (origin == Origin::variable) storage.kind = StorageKind::device_variable;
    return {.storage = std::move(storage)};
}

std::uint64_t& AllocationTable::tally_for(const Allocation& allocation) {
    return allocation.kind == wire::MemoryKind::pinned_unused ? spare_bytes_ : scratch_bytes_;
}

void AllocationTable::add(Address start, Allocation allocation) {
    if (allocation.origin == Allocation::Origin::cuda_malloc) tally_for(allocation) += allocation.bytes;
    allocations_[start] = std::move(allocation);
}

void AllocationTable::remove(Address start) {
    const Allocation& allocation = allocations_.at(start);
    tally_for(allocation) -= allocation.bytes;
    allocations_.erase(start);
}

void AllocationTable::remove_arguments() {
    std::erase_if(allocations_, [](const auto& entry) { return entry.second.is_argument(); });
}

void AllocationTable::remove_variables() {
    std::erase_if(allocations_, [](const auto& entry) { return entry.second.origin == Allocation::Origin::variable; });
}

std::vector<Address> AllocationTable::from_cuda_malloc() const {
    std::vector<Address> starts;
    for (const auto& [start, allocation] : allocations_) {
        if (allocation.origin == Allocation::Origin::cuda_malloc) starts.push_back(start);
    }
    return starts;
}

const Allocation* AllocationTable::starting_at(Address start) const {
    const auto found = allocations_.find(start);
    if (found == allocations_.end()) return nullptr;
    return &found->second;
}

const Allocation& AllocationTable::holding(Address address) const {
    return allocations_.at(start_before(address).value());
}

std::optional<Address> AllocationTable::start_before(Address address) const {
    const auto after = allocations_.upper_bound(address);
    if (after == allocations_.begin()) return std::nullopt;
    const auto& [start, allocation] = *std::prev(after);
    if (address - start > allocation.bytes) return std::nullopt;
    return start;
}

std::optional<Finding> AllocationTable::refuse(TransferKind kind, Pitched rows, Extent extent) const {
    MemoryTransfer transfer{.kind = kind};
    const std::optional<Address> start = start_before(rows.start);
    if (!start) {
        if (device_.holds(rows.start)) return Finding{.cause = Cause::transfer_unallocated, .evidence = transfer};
        return Finding{.cause = Cause::transfer_given_host_pointer, .evidence = transfer};
    }

    const Allocation& allocation = allocations_.at(*start);
    const std::optional<std::uint64_t> span = bytes_spanned(rows, extent);
    transfer.offset = rows.start - *start;
    transfer.bytes = span.value_or(extent.width);
    transfer.storage_bytes = allocation.bytes;
    if (!span || *span > allocation.bytes - transfer.offset) {
        return Finding{.cause = Cause::transfer_overrun, .subject = allocation.subject(), .evidence = transfer};
    }
    const bool writes = kind != TransferKind::copy_from;
    if (writes && allocation.origin == Allocation::Origin::input) {
        return Finding{.cause = Cause::transfer_writes_input, .subject = allocation.subject(), .evidence = transfer};
    }
    return std::nullopt;
}

}  // namespace kgrade
