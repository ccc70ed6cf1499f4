// What follows from a card's attributes. Both devices take their limits from here, so the two cannot differ.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "device/card.hpp"
#include "protocol/limits.hpp"

namespace kgrade {

/// With all that the attributes tell. Its index, id and driver are left to whoever has the card.
Card card_from_attributes(std::string name, std::uint64_t memory_bytes, std::vector<int> attributes);

DeviceLimits limits_of(const Card& card);

Card with_multiprocessors(Card card, int multiprocessors);

/// Who may have a context on a card, as `nvidia-smi --compute-mode` sets it.
enum class CardSharing { anybody, one_process, nobody };

CardSharing sharing_of(const Card& card);

/// Whether a block of the largest size could run, as it can on every real card.
bool can_run_kernels(const DeviceLimits& limits);

}  // namespace kgrade
