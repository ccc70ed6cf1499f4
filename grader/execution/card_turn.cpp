#include "execution/card_turn.hpp"

#include <utility>

#include "device/card_limits.hpp"
#include "execution/device_error.hpp"

namespace kgrade {

CardTurn::CardTurn(Machine& machine, Card card) : machine_(machine), card_(std::move(card)) { take(); }

void CardTurn::take() {
    try {
        if (!reservation_) reservation_ = machine_.reserve(card_);
    } catch (const MachineError& error) {
        throw DeviceError(error.what());
    }
}

void CardTurn::lend() {
    if (sharing_of(card_) == CardSharing::anybody) reservation_ = Descriptor();
}

}  // namespace kgrade
