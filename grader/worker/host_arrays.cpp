#include "worker/host_arrays.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "values/array.hpp"
#include "values/image.hpp"

namespace kgrade {
namespace {

void append_bytes(Bytes& bytes, std::span<const std::byte> more) {
    bytes.insert(bytes.end(), more.begin(), more.end());
}

/// A sample that nothing has written leaves its byte as it is, which is poison too.
void round_samples_into(Bytes& bytes, std::span<const std::byte> samples) {
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        const auto sample = load_element<float>(samples.data(), at);
        if (is_poison(sample)) continue;
        const float level = sample > 0 ? std::min(sample, 1.0F) * brightest : 0;
        bytes[at] = static_cast<std::byte>(std::lrint(level));
    }
}

void narrow_integers_into(Bytes& bytes, std::span<const std::byte> integers) {
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        const auto integer = load_element<int>(integers.data(), at);
        if (!is_poison(integer)) bytes[at] = static_cast<std::byte>(std::clamp(integer, 0, UINT8_MAX));
    }
}

}  // namespace

HostArray::HostArray(const CallArgument& argument, PlacedBuffer placed)
    : placed_(std::move(placed)), is_handed_in_(argument.is_handed_in), libwb_(argument.libwb) {}

ElementType HostArray::usual_type() const {
    if (has_form(LibwbForm::image)) return ElementType::float32;
    return libwb_ && size_of(buffer().type) == 1 ? ElementType::int32 : buffer().type;
}

std::uint64_t HostArray::lead() const { return has_form(LibwbForm::volume) ? buffer().shape.size() : 0; }

std::uint64_t HostArray::length() const { return std::max(lead() + values(), libwb_ ? libwb_->padded_length : 0); }

wire::ArrayExtents HostArray::extents(std::uint64_t rank) const {
    const Shape& shape = buffer().shape;
    const bool is_plain_table = shape.size() == 2 && length() == values();
    if (!has_form(LibwbForm::matrix) && !has_form(LibwbForm::image) && (rank < 2 || !is_plain_table)) {
        return {.rows = length(), .columns = 1, .channels = 1};
    }
    const auto extent = [&](std::size_t axis) {
        return axis < shape.size() ? static_cast<wire::Word>(shape[axis]) : 1;
    };
    return {.rows = extent(0), .columns = extent(1), .channels = extent(2)};
}

bool HostArray::has_extents(const wire::ArrayExtents& given) const {
    const auto is_given = [&](const wire::ArrayExtents& one) {
        return one.rows == given.rows && one.columns == given.columns && one.channels == given.channels;
    };
    const bool is_vector = has_form(LibwbForm::vector) || has_form(LibwbForm::volume);
    if (is_vector && is_given({.rows = 1, .columns = length(), .channels = 1})) return true;
    return is_given(extents(1)) || is_given(extents(2));
}

Bytes HostArray::lead_as(ElementType type) const {
    const std::vector<double> numbers(buffer().shape.begin(), buffer().shape.end());
    return Array::from_values(type, {static_cast<std::int64_t>(lead())}, std::span(numbers).first(lead())).bytes;
}

Bytes HostArray::values_as(Device& device, ElementType type, std::uint64_t first, std::uint64_t count) const {
    const ElementType own = buffer().type;
    Array piece{.type = own, .shape = {static_cast<std::int64_t>(count)}, .bytes = Bytes(count * size_of(own))};
    if (count > 0) device.fetch(placed_.start + first * size_of(own), piece.bytes);
    const bool are_alike = traits_of(own).is_integer && traits_of(type).is_integer && size_of(own) == size_of(type);
    if (type == own || are_alike) return std::move(piece.bytes);
    if (has_form(LibwbForm::image) && size_of(own) == 1 && type == ElementType::float32) return as_samples(piece).bytes;
    return Array::from_values(type, piece.shape, piece.values()).bytes;
}

Bytes HostArray::read(Device& device, ElementType type, std::uint64_t first, std::uint64_t count) const {
    const std::uint64_t size = size_of(type);
    const std::uint64_t from = std::clamp(first, lead(), lead() + values());
    const std::uint64_t to = std::clamp(first + count, lead(), lead() + values());
    Bytes bytes = values_as(device, type, from - lead(), to - from);
    if (first < lead()) {
        const Bytes extents = lead_as(type);
        const auto part = std::span(extents).subspan(first * size);
        bytes.insert(bytes.begin(), part.begin(), part.end());
    }
    if (bytes.size() < count * size && values() > 0) {
        const Bytes last = values_as(device, type, values() - 1, 1);
        while (bytes.size() < count * size) append_bytes(bytes, last);
    }
    bytes.resize(count * size);
    return bytes;
}

bool HostArray::starts_with_extents(std::span<const std::byte> data) const {
    const Bytes extents = lead_as(usual_type());
    return std::ranges::equal(extents, data.first(extents.size()));
}

void HostArray::write(Device& device, std::span<const std::byte> data) const {
    if (values() == 0) return;
    const std::size_t size = size_of(usual_type());
    data = data.subspan(lead() * size, values() * size);
    if (usual_type() == buffer().type) return device.store(placed_.start, data);

    Bytes bytes(buffer().bytes);
    device.fetch(placed_.start, bytes);
    if (has_form(LibwbForm::image)) {
        round_samples_into(bytes, data);
    } else {
        narrow_integers_into(bytes, data);
    }
    device.store(placed_.start, bytes);
}

}  // namespace kgrade
