#include "worker/program_socket.hpp"

#include <poll.h>

#include <algorithm>
#include <utility>

#include "system/error.hpp"

namespace kgrade {
namespace {

/// Of waiting, over any number of requests. Most calls end before the first look.
constexpr double seconds_between_looks = 1e-3 * milliseconds_between_looks;

bool is_ready(int socket, short event) {
    pollfd watched{.fd = socket, .events = event};
    return poll(&watched, 1, 0) > 0;
}

}  // namespace

Activity ask_kgrade(WorkerQuestion question) {
    Activity activity;
    if (send_all(look_socket, wire_bytes(question)) != Transfer::done ||
        receive_all(look_socket, std::as_writable_bytes(std::span(&activity, 1))) != Transfer::done) {
        throw MachineError("the worker has lost kgrade");
    }
    return activity;
}

std::optional<WorkerQuestion> question_of_worker(int socket) {
    WorkerQuestion question{};
    std::span<std::byte> rest = std::as_writable_bytes(std::span(&question, 1));
    if (receive_until(socket, rest, Clock::now()) != Transfer::done) return std::nullopt;
    return question;
}

void ProgramSocket::allow_seconds(double seconds) {
    seconds_left_ = seconds;
    waited_seconds_ = 0;
    processor_seconds_.reset();
}

/// `step` moves what it can by a deadline.
template <class Step>
void ProgramSocket::transfer(short event, Step step) {
    // What other threads of the program spend while the device works would make its limit depend on the device's speed.
    const bool device_took_long = seconds_since(last_transfer_end_) > AwakeClock::longest_lap_seconds;
    if (device_took_long) processor_seconds_.reset();

    Transfer state = Transfer::late;
    while (state == Transfer::late) {
        const Clock::time_point start = Clock::now();
        state = step(deadline_in(seconds_between_looks - waited_seconds_));
        if (state == Transfer::closed) throw CallEnded{CallEnd::vanished};
        waited_seconds_ += seconds_since(start);
        if (waited_seconds_ >= seconds_between_looks) charge(state, event);
    }
    last_transfer_end_ = Clock::now();
}

void ProgramSocket::charge(Transfer state, short event) {
    const Clock::time_point asked = Clock::now();
    const Activity activity = look_();
    const double lap_seconds = std::exchange(waited_seconds_, 0) + seconds_since(asked);

    // A program that has done its part meanwhile sleeps only because it waits for the worker.
    const bool still_awaited = state == Transfer::late && !is_ready(socket_, event);
    if (activity.asleep && still_awaited) seconds_left_ -= std::min(lap_seconds, AwakeClock::longest_lap_seconds);
    if (processor_seconds_) seconds_left_ -= std::max(activity.processor_seconds - *processor_seconds_, 0.0);
    processor_seconds_ = activity.processor_seconds;
    if (seconds_left_ < 0) throw CallEnded{CallEnd::stalled};
}

wire::Request ProgramSocket::receive_request() {
    wire::Request request;
    receive(std::as_writable_bytes(std::span(&request, 1)));
    return request;
}

void ProgramSocket::receive(std::span<std::byte> data) {
    transfer(POLLIN, [&](Clock::time_point deadline) { return receive_until(socket_, data, deadline); });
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
    transfer(POLLOUT, [&](Clock::time_point deadline) { return send_until(socket_, data, deadline); });
}

}  // namespace kgrade
