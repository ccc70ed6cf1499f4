#pragma once

#include <map>
#include <memory>
#include <span>
#include <unordered_map>
#include <variant>
#include <vector>

#include "device/device.hpp"
#include "emulator/machine/origin.hpp"
#include "protocol/address_space.hpp"

namespace kgrade::emulator {

struct Page {
    std::uint64_t serial = 0;  ///< Never reused, so that observers can keep records beside the page.
    std::uint64_t offset = 0;  ///< Within the region.
    std::uint32_t size = 0;
    std::vector<std::byte> bytes;
    std::vector<Origin> marks;  ///< One for each word. Empty where kernels cannot write.
};

/// The host memory that all regions' pages take together.
struct Footprint {
    std::uint64_t bytes = 0;
    std::uint64_t pages_made = 0;
    std::uint64_t bytes_made = 0;
};

/// One buffer or variable, in any memory. Pages come into being when touched, so size alone costs nothing.
/// Offsets must be in range.
class Region {
public:
    enum class Kind : std::uint8_t { buffer, variable, constant, parameters, shared, stack };

    Region(Kind of_kind, Buffer described, Address at, Footprint& footprint);
    Region(const Region&) = delete;
    Region& operator=(const Region&) = delete;
    ~Region() { drop_pages(); }

    Page& page_at(std::uint64_t offset) {
        return recent_ != nullptr && offset - recent_->offset < recent_->size ? *recent_ : find_page(offset);
    }
    [[nodiscard]] const std::unordered_map<std::uint64_t, Page>& pages() const { return pages_; }
    [[nodiscard]] bool holds(Address address, std::uint64_t bytes) const {
        return !freed && bytes <= buffer.bytes && address - start <= buffer.bytes - bytes;
    }
    [[nodiscard]] bool is_input() const { return kind == Kind::buffer && buffer.role == BufferRole::input; }
    [[nodiscard]] bool is_output() const { return kind == Kind::buffer && buffer.role == BufferRole::output; }
    [[nodiscard]] bool read_only() const { return is_input() || kind == Kind::constant || kind == Kind::parameters; }

    void poison();
    void generate(const Recipe& recipe);
    void fill(std::uint64_t offset, std::uint64_t bytes, std::uint8_t value);
    void write(std::uint64_t offset, std::span<const std::byte> data);
    void read(std::uint64_t offset, std::span<std::byte> data);
    /// Unset words stay unset.
    void copy(std::uint64_t offset, Region& from, std::uint64_t from_offset, std::uint64_t bytes);
    void drop_pages();

    const Kind kind;
    const Buffer buffer;
    const Address start;
    bool freed = false;

private:
    struct Poison {};

    Page& find_page(std::uint64_t offset);
    void paint(Page& page) const;
    template <class Visit>
    void for_each_run(std::uint64_t offset, std::uint64_t bytes, Visit visit);

    Footprint& footprint_;
    std::uint64_t page_bytes_;
    std::variant<Poison, std::uint8_t, Recipe> background_;  ///< What untouched pages hold.
    std::unordered_map<std::uint64_t, Page> pages_;
    Page* recent_ = nullptr;
};

/// Global and constant memory. Regions lie far apart, and a freed one is remembered until its addresses are needed.
class Memory {
public:
    /// Null when the emulated card is full.
    Region* allocate(Region::Kind kind, Buffer buffer);
    void release(Address start);
    /// The region that an address is in or was most likely meant for. Null if there is none near.
    Region* nearest(Address address);
    [[nodiscard]] const std::map<Address, std::unique_ptr<Region>>& regions() const { return regions_; }

    Footprint footprint;

private:
    std::map<Address, std::unique_ptr<Region>> regions_;
    Address cursor_ = device_range_start;
    std::uint64_t live_regions_ = 0;
    std::uint64_t live_bytes_ = 0;
};

}  // namespace kgrade::emulator
