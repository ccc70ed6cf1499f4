#pragma once

#include <map>
#include <optional>

#include "device/device.hpp"
#include "gpu/driver.hpp"

namespace kgrade {

/// One buffer in a mapping of its own. It ends within 256 bytes of the mapping's end and nothing is mapped for a long
/// way on either side, so most overruns fault. The margins hold poison, which shows the rest.
class Mapping {
public:
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;
    Mapping(Buffer buffer, Range mapped, CUdevice device);
    ~Mapping();

    /// False when the card is short of memory.
    bool map();
    void set_writable(bool writable);
    void reassign(Buffer buffer) { buffer_ = std::move(buffer); }

    [[nodiscard]] const Buffer& buffer() const { return buffer_; }
    [[nodiscard]] Range mapped() const { return mapped_; }
    [[nodiscard]] Address start() const;

private:
    Buffer buffer_;
    Range mapped_;
    CUdevice device_;
    bool backed_ = false;
    std::optional<bool> writable_;
};

class GpuMemory {
public:
    explicit GpuMemory(CUdevice device);

    /// Null when the card is short of memory. The contents are not yet set.
    Mapping* allocate(const Buffer& buffer);
    /// Mapping takes longer than a small case runs, so a small argument's mapping waits for the next case's.
    void release(Address start);
    void drop_spares() { spares_.clear(); }
    Mapping& at(Address start) { return mappings_.at(start); }
    std::map<Address, Mapping>& all() { return mappings_; }

private:
    CUdevice device_;
    std::size_t granularity_ = 0;
    std::map<Address, Mapping> mappings_;
    std::vector<std::map<Address, Mapping>::node_type> spares_;
};

}  // namespace kgrade
