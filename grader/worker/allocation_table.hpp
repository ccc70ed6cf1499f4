#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "device/operation.hpp"
#include "protocol/address_space.hpp"
#include "protocol/wire.hpp"
#include "result/finding.hpp"

namespace kgrade {

struct Allocation {
    enum class Origin { input, output, cuda_malloc, variable };

    Origin origin = Origin::cuda_malloc;
    std::string name;  ///< Of the argument or the variable.
    std::uint64_t bytes = 0;
    std::uint64_t host_site = 0;  ///< Of the call that made it.
    wire::MemoryKind kind = wire::MemoryKind::device;

    [[nodiscard]] bool is_argument() const { return origin == Origin::input || origin == Origin::output; }
    [[nodiscard]] Subject subject() const;
};

/// The device memory that one program may name in a copy or a fill: this call's arguments, what it has from cudaMalloc,
/// and its variables.
class AllocationTable {
public:
    explicit AllocationTable(DeviceRange device) : device_(device) {}

    void add(Address start, Allocation allocation);
    /// Only for what came from cudaMalloc.
    void remove(Address start);
    void remove_arguments();
    void remove_variables();
    [[nodiscard]] const Allocation* starting_at(Address start) const;
    /// Of an address that `refuse` has let through.
    [[nodiscard]] const Allocation& holding(Address address) const;

    /// What has come from cudaMalloc, and is not yet freed.
    [[nodiscard]] std::uint64_t scratch_bytes() const { return scratch_bytes_; }
    /// Apart from that: what stands ready for pinned memory.
    [[nodiscard]] std::uint64_t spare_bytes() const { return spare_bytes_; }
    [[nodiscard]] std::vector<Address> from_cuda_malloc() const;
    [[nodiscard]] std::size_t count() const { return allocations_.size(); }

    /// Why a copy or a fill may not touch these rows, if it may not.
    [[nodiscard]] std::optional<Finding> refuse(TransferKind kind, Pitched rows, Extent extent) const;

private:
    /// The start of the allocation that `address` lies in, or at the very end of.
    [[nodiscard]] std::optional<Address> start_before(Address address) const;
    std::uint64_t& tally_for(const Allocation& allocation);

    DeviceRange device_;
    std::map<Address, Allocation> allocations_;
    std::uint64_t scratch_bytes_ = 0;
    std::uint64_t spare_bytes_ = 0;
};

}  // namespace kgrade
