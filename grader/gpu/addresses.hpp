// Which addresses a card's buffers get.
#pragma once

#include <optional>
#include <vector>

#include "device/device.hpp"
#include "protocol/address_space.hpp"

namespace kgrade {

/// For as long as the process lasts. Its size is a power of two. Throws a MachineError if the driver grants none that
/// will do.
DeviceRange reserve_addresses();

/// A place of `bytes` for a buffer of that role, far from all that is `taken`, whose starts rise. Empty if there is
/// none.
std::optional<Range> free_place(DeviceRange range, BufferRole role, std::uint64_t bytes,
                                const std::vector<Range>& taken);

}  // namespace kgrade
