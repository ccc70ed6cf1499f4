#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "protocol/wire.hpp"
#include "system/activity.hpp"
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

/// What the worker asks of kgrade during a call.
enum class WorkerQuestion : std::uint8_t {
    look,
    lend_card,
    take_back_card,  ///< It is answered once the card is the worker's again.
};

/// The worker's descriptor for `ask_kgrade`.
constexpr int look_socket = 4;
/// Its descriptor for each LaunchProgress, in a run of the user's own.
constexpr int progress_pipe = 5;

/// Each answer is what the program that is being called is doing. The worker's confinement hides other processes from
/// it.
Activity ask_kgrade(WorkerQuestion question);
/// For kgrade, at the other end of that socket. It does not wait for one.
std::optional<WorkerQuestion> question_of_worker(int socket);

/// The worker's end of a program's socket. It keeps the host code's limit, on its own time: what its threads spend on a
/// processor, and what they sleep while the worker waits for them. Throws CallEnded when that time is up, or the
/// program has gone.
class ProgramSocket {
public:
    using Look = std::function<Activity()>;

    /// With no way to look at it, the program counts as asleep whenever it is waited for.
    ProgramSocket(
        int socket, Look look = [] { return Activity{}; })
        : socket_(socket), look_(std::move(look)) {}

    void allow_seconds(double seconds);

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
    template <class Step>
    void transfer(short event, Step step);
    void charge(Transfer state, short event);

    int socket_;
    Look look_;
    double seconds_left_ = 0;
    double waited_seconds_ = 0;                ///< Since the last look.
    std::optional<double> processor_seconds_;  ///< The program's, at the last look, if what follows it is charged.
    Clock::time_point last_transfer_end_;
};

}  // namespace kgrade
