#pragma once

#include <span>

#include "protocol/wire.hpp"
#include "system/descriptor.hpp"
#include "worker/answers.hpp"

namespace kgrade {

/// Thrown to leave the request at hand and end the call of `solve`. It never gets past RuntimeServer::call.
struct CallEnded {
    CallEnd end;
};

template <class Value>
std::span<const std::byte> wire_bytes(const Value& value) {
    return std::as_bytes(std::span(&value, 1));
}

/// The worker's end of a program's socket. Time spent waiting on it is the host code's, and the only time that is
/// charged to it. Throws CallEnded when that time is up, or the program has gone.
class ProgramSocket {
public:
    explicit ProgramSocket(int socket) : socket_(socket) {}

    void allow_seconds(double seconds) { seconds_left_ = seconds; }

    wire::Request receive_request();
    void receive(std::span<std::byte> data);

    void reply(std::span<const std::byte> payload = {});
    void reply_error(wire::Word error);
    template <class Result>
    void reply_result(const Result& result, std::span<const std::byte> payload = {}) {
        wire::Reply header{.payload_bytes = payload.size()};
        header.fields.store(result);
        send(wire_bytes(header));
        send(payload);
    }

    /// For a payload that follows in pieces, through `send`.
    void begin_reply(std::uint64_t payload_bytes);
    void send(std::span<const std::byte> data);

private:
    void charge(Transfer transfer, Clock::time_point start);

    int socket_;
    double seconds_left_ = 0;
};

}  // namespace kgrade
