// The arrays that a program holds in host memory. Each has a buffer on the device, as any argument does, so that inputs
// are made and outputs compared in one way. The program never learns its address: it imports the values, and hands an
// output in. Neither is on the clock.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "device/device.hpp"
#include "protocol/wire.hpp"
#include "worker/orders.hpp"

namespace kgrade {

struct PlacedBuffer {
    Buffer buffer;
    Address start = 0;
};

/// One array, in the form that its program has it. For a libwb program that may be another type than the buffer's, with
/// the extents before the values, or padding after them.
class HostArray {
public:
    HostArray(const CallArgument& argument, PlacedBuffer placed);

    [[nodiscard]] const Buffer& buffer() const { return placed_.buffer; }
    [[nodiscard]] bool is_handed_in() const { return is_handed_in_; }
    [[nodiscard]] bool can_be_imported() const { return !libwb_ || !is_handed_in_; }

    /// What `solve` has, or wbSolution takes.
    [[nodiscard]] ElementType usual_type() const;
    /// Of all that the program has, in elements.
    [[nodiscard]] std::uint64_t length() const;
    /// The elements that come before the values.
    [[nodiscard]] std::uint64_t lead() const;
    /// For a program that asks for `rank` of them.
    [[nodiscard]] wire::ArrayExtents extents(std::uint64_t rank) const;
    [[nodiscard]] bool has_extents(const wire::ArrayExtents& given) const;

    /// `count` of the program's elements, from `first`.
    [[nodiscard]] Bytes read(Device& device, ElementType type, std::uint64_t first, std::uint64_t count) const;
    /// `data` is all of the program's elements, of the usual type.
    [[nodiscard]] bool starts_with_extents(std::span<const std::byte> data) const;
    void write(Device& device, std::span<const std::byte> data) const;

private:
    [[nodiscard]] std::uint64_t values() const { return element_count(buffer().shape); }
    [[nodiscard]] bool has_form(LibwbForm form) const { return libwb_ && libwb_->form == form; }
    [[nodiscard]] Bytes lead_as(ElementType type) const;
    [[nodiscard]] Bytes values_as(Device& device, ElementType type, std::uint64_t first, std::uint64_t count) const;

    PlacedBuffer placed_;
    bool is_handed_in_;
    std::optional<LibwbView> libwb_;
};

}  // namespace kgrade
