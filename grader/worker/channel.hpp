// Orders and answers on the socket between kgrade and its worker.
#pragma once

#include <optional>

#include "worker/answers.hpp"
#include "worker/orders.hpp"

namespace kgrade {

// Each returns false, or nothing, when the other end has gone. A garbled message is a MachineError.
bool send_order(int socket, const Order& order);
std::optional<Order> receive_order(int socket);
bool send_answer(int socket, const Answer& answer);
std::optional<Answer> receive_answer(int socket);

}  // namespace kgrade
