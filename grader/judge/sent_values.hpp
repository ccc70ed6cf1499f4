#pragma once

#include <cstddef>
#include <span>

#include "dataset/dataset.hpp"

namespace kgrade {

/// Whether most of an output's different values stand, bit for bit, in what the host sent to the device. Those that
/// are in an input or in `sent_before` say nothing of who computed them, and are left out.
bool outputs_were_sent(const Arrays& outputs, std::span<const std::byte> sent, const Arrays& inputs,
                       std::span<const std::byte> sent_before = {});

/// Whether most of the outputs' different values stand in what the host read back, as they are or as doubles. Zero, the
/// poison and the inputs' values are left out.
bool outputs_were_read_back(const Arrays& outputs, std::span<const std::byte> read_back, const Arrays& inputs);

}  // namespace kgrade
