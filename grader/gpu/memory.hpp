#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "device/device.hpp"
#include "gpu/driver.hpp"
#include "protocol/address_space.hpp"

namespace kgrade {

/// One buffer in a mapping of its own. It ends within 256 bytes of the mapping's end and nothing is mapped for a long
/// way on either side, so most overruns fault. The margins hold poison, which shows the rest.
class Mapping {
public:
    Mapping(Buffer buffer, Range mapped, CUdevice device);
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;
    ~Mapping();

    /// False when the card is short of memory.
    bool map();
    void set_writable(bool writable);
    void reassign(Buffer buffer) { buffer_ = std::move(buffer); }

    [[nodiscard]] const Buffer& buffer() const { return buffer_; }
    [[nodiscard]] Range mapped() const { return mapped_; }
    [[nodiscard]] Address start() const;
    [[nodiscard]] Range margin_before() const;
    [[nodiscard]] Range margin_after() const;

private:
    Buffer buffer_;
    Range mapped_;
    CUdevice device_;
    bool backed_ = false;
    std::optional<bool> writable_;
};

/// The buffers on a card, each at its place in the device range.
class GpuMemory {
public:
    using Mappings = std::map<Address, Mapping>;  ///< By the start of the buffer.

    explicit GpuMemory(CUdevice device);

    /// Null when the card is short of memory. The contents are not yet set.
    Mapping* allocate(const Buffer& buffer);
    /// Mapping takes longer than a small case runs, so a small argument's mapping is kept as a spare for the next
    /// case's.
    void release(Address start);
    void drop_spares() { spares_.clear(); }
    void clear();

    /// Kernels may then write all but the inputs.
    void protect_inputs();

    [[nodiscard]] DeviceRange addresses() const { return addresses_; }
    Mapping& at(Address start) { return mappings_.at(start); }
    [[nodiscard]] const Mappings& all() const { return mappings_; }
    /// What is mapped for the inputs and outputs.
    [[nodiscard]] std::vector<Range> argument_ranges() const;

private:
    [[nodiscard]] bool fits_spare(const Buffer& buffer) const;
    Mapping& reuse_spare(const Buffer& buffer);
    [[nodiscard]] std::optional<Range> first_free_place(const Buffer& buffer) const;

    CUdevice device_;
    DeviceRange addresses_;
    std::size_t granularity_ = 0;
    Mappings mappings_;
    std::vector<Mappings::node_type> spares_;
};

}  // namespace kgrade
