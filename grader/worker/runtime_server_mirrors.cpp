// The requests about managed and mapped memory, of which the program keeps a copy. What crosses the socket for it is
// timed, counted, kept and scrambled as any other copy is.
#include <algorithm>
#include <cstring>
#include <iterator>
#include <utility>
#include <vector>

#include "worker/runtime_server.hpp"
#include "worker/scramble.hpp"

namespace kgrade {
namespace {

constexpr std::uint64_t compared_bytes = 4;

Range range_of(wire::Span span) { return {span.start, span.bytes}; }

/// Offsets into a refresh, each of a word or of what is left at the end.
using WordPlaces = std::vector<std::uint64_t>;

std::uint64_t size_at(std::uint64_t place, const Bytes& data) { return std::min(compared_bytes, data.size() - place); }

WordPlaces changed_words(const Bytes& held, const Bytes& data) {
    WordPlaces places;
    for (std::uint64_t at = 0; at < data.size(); at += compared_bytes) {
        if (std::memcmp(&held[at], &data[at], size_at(at, data)) != 0) places.push_back(at);
    }
    return places;
}

/// `alter` gets those words alone, one after another.
template <class Alter>
void alter_words(const WordPlaces& places, Bytes& data, Alter alter) {
    Bytes words(places.size() * compared_bytes);
    for (std::size_t i = 0; i < places.size(); ++i) {
        std::memcpy(&words[i * compared_bytes], &data[places[i]], size_at(places[i], data));
    }
    alter(words);
    for (std::size_t i = 0; i < places.size(); ++i) {
        std::memcpy(&data[places[i]], &words[i * compared_bytes], size_at(places[i], data));
    }
}

}  // namespace

void RuntimeServer::require_mirrored(wire::Span bytes) {
    require_access(TransferKind::copy_from, {bytes.start, bytes.bytes}, {bytes.bytes});
    const Allocation& allocation = allocations_.holding(bytes.start);
    if (allocation.kind == wire::MemoryKind::device && allocation.origin != Allocation::Origin::variable) {
        stop_malformed();
    }
}

void RuntimeServer::touch(const wire::Touch& request) {
    require_mirrored(request.bytes);
    require_mirrored(request.nearby);
    bool contested = false;
    if (call_.mode != CallMode::timed && !call_.is_dry) {
        run_queue();
        contested = device().note_host_touch({.bytes = range_of(request.bytes),
                                              .writes = request.writes != 0,
                                              .nearby = range_of(request.nearby),
                                              .awaited = call_.order.waited_for(),
                                              .host_site = site_});
    }
    socket_.reply_result(wire::Touch::Result{.contested = contested});
}

void RuntimeServer::refresh(const wire::Refresh& request, std::uint64_t payload_bytes) {
    require_mirrored(request.bytes);
    if (payload_bytes != request.bytes.bytes || payload_bytes > wire::longest_refresh) stop_malformed();
    Bytes held(payload_bytes);
    socket_.receive(held);
    run_queue();
    // Until the call has queued work, such memory holds nothing of its inputs.
    const bool may_tell_of_inputs = call_.report.operations > 0;
    if (may_tell_of_inputs && call_.mode == CallMode::sampled) throw CallEnded{CallEnd::cut_short};

    const Pitched from{request.bytes.start, payload_bytes};
    Bytes data(payload_bytes);
    if (may_tell_of_inputs && call_.has_host_output) {
        count_read_back(payload_bytes);
        read_back(from, {payload_bytes}, data);
    } else {
        device().download(from, {payload_bytes}, data);
        if (may_tell_of_inputs) pass_on_changes(request, held, data);
    }
    socket_.reply(data);
}

/// The program did not choose to fetch whole pages, so only the words that are news to it count as read back. Where
/// those are too many to steer a loop, the one that it wants still may.
void RuntimeServer::pass_on_changes(const wire::Refresh& request, const Bytes& held, Bytes& data) {
    WordPlaces changed = changed_words(held, data);
    WordPlaces steering;
    if (take_steering_bytes(changed.size() * compared_bytes)) {
        steering = std::exchange(changed, {});
    } else {
        constexpr std::uint64_t wide_value_bytes = 8;
        const std::uint64_t wanted = (request.wanted - request.bytes.start) / wide_value_bytes;
        const auto is_wanted = [&](std::uint64_t place) { return place / wide_value_bytes == wanted; };
        std::ranges::copy_if(changed, std::back_inserter(steering), is_wanted);
        if (take_steering_bytes(steering.size() * compared_bytes)) {
            std::erase_if(changed, is_wanted);
        } else {
            steering.clear();
        }
    }
    alter_words(steering, data, [&](Bytes& words) { pass_on_steering(words); });
    count_read_back(changed.size() * compared_bytes);
    if (call_.read_back != ReadBack::faithful) alter_words(changed, data, scramble);
}

void RuntimeServer::write_back(const wire::WriteBack& request, std::uint64_t payload_bytes) {
    require_mirrored({request.start, payload_bytes});
    Upload work{.to = {request.start, payload_bytes}, .extent = {payload_bytes}, .by_host_code = true};
    receive_values(work, payload_bytes);
    enqueue({std::move(work)}, payload_bytes);
    socket_.reply();
}

}  // namespace kgrade
