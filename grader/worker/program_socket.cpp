#include "worker/program_socket.hpp"

namespace kgrade {

wire::Request ProgramSocket::receive_request() {
    wire::Request request;
    receive(std::as_writable_bytes(std::span(&request, 1)));
    return request;
}

void ProgramSocket::receive(std::span<std::byte> data) {
    const Clock::time_point start = Clock::now();
    const Transfer transfer = receive_all(socket_, data, deadline_in(seconds_left_));
    charge(transfer, start);
}

void ProgramSocket::reply(std::span<const std::byte> payload) {
    begin_reply(payload.size());
    send(payload);
}

void ProgramSocket::reply_error(wire::Word error) { send(wire_bytes(wire::Reply{.error = error})); }

void ProgramSocket::begin_reply(std::uint64_t payload_bytes) {
    send(wire_bytes(wire::Reply{.payload_bytes = payload_bytes}));
}

void ProgramSocket::send(std::span<const std::byte> data) {
    const Clock::time_point start = Clock::now();
    const Transfer transfer = send_all(socket_, data, deadline_in(seconds_left_));
    charge(transfer, start);
}

void ProgramSocket::charge(Transfer transfer, Clock::time_point start) {
    seconds_left_ -= seconds_since(start);
    if (transfer == Transfer::closed) throw CallEnded{CallEnd::vanished};
    if (transfer == Transfer::late || seconds_left_ < 0) throw CallEnded{CallEnd::stalled};
}

}  // namespace kgrade
