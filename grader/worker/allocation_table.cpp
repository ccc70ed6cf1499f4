#include "worker/allocation_table.hpp"

#include <fmt/core.h>

#include "protocol/address_space.hpp"

namespace kgrade {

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

std::optional<Finding> AllocationTable::refuse(const std::string& what, Pitched rows, Extent extent,
                                               bool writes) const {
    const char* verb = writes ? "writes" : "reads";
    auto found = allocations_.upper_bound(rows.start);
    if (found == allocations_.begin() || rows.start - std::prev(found)->first > std::prev(found)->second.bytes) {
        if (!in_device_range(rows.start)) {
            return Finding{FindingKind::host_pointer, Severity::error,
                           fmt::format("{} is given a host pointer as device memory", what)};
        }
        return Finding{FindingKind::out_of_bounds, Severity::error,
                       fmt::format("{} {} device memory that is not allocated, or is already freed", what, verb)};
    }
    const auto& [start, holding] = *--found;
    const std::uint64_t offset = rows.start - start;
    std::uint64_t span = 0;
    const bool absurd = extent.rows == 0 || extent.width == 0 || rows.pitch < extent.width ||
                        __builtin_mul_overflow(extent.rows - 1, rows.pitch, &span) ||
                        __builtin_add_overflow(span, extent.width, &span);
    if (absurd || span > holding.bytes - offset) {
        return Finding{FindingKind::out_of_bounds,
                       Severity::error,
                       fmt::format("{} {} {} bytes from byte {} of {}, which has {}", what, verb,
                                   absurd ? extent.width : span, offset, holding.name, holding.bytes),
                       {},
                       {},
                       "Sizes are in bytes: the number of elements times sizeof(float)."};
    }
    if (writes && holding.role == BufferRole::input) {
        return Finding{FindingKind::input_modified,
                       Severity::error,
                       fmt::format("{} writes to the input {}", what, holding.name),
                       {},
                       {},
                       "Inputs are read-only, and already on the device."};
    }
    return std::nullopt;
}

}  // namespace kgrade
