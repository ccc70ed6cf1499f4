#pragma once

#include <map>
#include <optional>
#include <string>

#include "device/device.hpp"

namespace kgrade {

struct Holding {
    std::string name;
    BufferRole role = BufferRole::scratch;
    std::uint64_t bytes = 0;
    bool from_malloc = false;

    [[nodiscard]] Subject subject() const;
};

/// The device memory that one program may name in a copy or a fill: this call's arguments, its scratch and its
/// variables.
class AllocationTable {
public:
    void add(Address start, Holding holding);
    void remove(Address start);
    void remove_arguments();
    [[nodiscard]] const Holding* starting_at(Address start) const;

    [[nodiscard]] std::uint64_t scratch_bytes() const { return scratch_bytes_; }
    [[nodiscard]] std::size_t count() const { return allocations_.size(); }

    /// Why a copy or a fill may not touch these rows, if it may not.
    [[nodiscard]] std::optional<Finding> refuse(TransferKind kind, Pitched rows, Extent extent) const;

private:
    std::map<Address, Holding> allocations_;
    std::uint64_t scratch_bytes_ = 0;
};

}  // namespace kgrade
