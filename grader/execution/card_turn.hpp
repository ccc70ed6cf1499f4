#pragma once

#include "execution/machine.hpp"

namespace kgrade {

/// One submission's hold on a card. Others may have the card while its host code runs.
class CardTurn {
public:
    /// As `take`.
    CardTurn(Machine& machine, Card card);

    /// Waits until nobody else has the card, unless it is ours already. Throws a DeviceError if it cannot be had.
    void take();
    /// A card in exclusive mode is kept, since no other worker could open it.
    void lend();
    [[nodiscard]] bool is_lent() const { return !reservation_; }

private:
    Machine& machine_;
    Card card_;
    Descriptor reservation_;
};

}  // namespace kgrade
