#include <fmt/core.h>

#include <algorithm>

#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/text.hpp"
#include "worker/runtime_server.hpp"

namespace kgrade {
namespace {

/// Changes the low 23 bits of each word, so that floats stay floats of about the same size.
void scramble(Bytes& data) {
    std::uint64_t state = random_digest().low;
    for (std::size_t at = 0; at < data.size(); ++at) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        if (at % 4 < 3) data[at] ^= static_cast<std::byte>(state >> (at % 4 == 2 ? 57 : 56));
    }
}

}  // namespace

void RuntimeServer::allocate(std::uint64_t bytes) {
    if (bytes == 0) stop_malformed();
    if (bytes > rules_.scratch_bytes - allocations_.scratch_bytes()) {
        stop_at_limit(Cause::device_memory_limit, {rules_.scratch_bytes, bytes, allocations_.scratch_bytes()});
    }
    if (allocations_.count() >= allocation_limit) stop_at_limit(Cause::allocation_limit, {allocation_limit});
    if (++operations_ > operation_limit) stop_at_limit(Cause::runtime_call_limit, {operation_limit});
    const Buffer buffer{"", BufferRole::scratch, bytes};
    auto start = device_.allocate(buffer);
    if (!start) {
        flush();
        start = device_.allocate(buffer);
    }
    if (!start)
        throw MachineError(fmt::format("the device has no room for {} bytes, which the assignment allows", bytes));
    allocations_.add(*start, {"", BufferRole::scratch, bytes, true});
    reply({0, {*start}});
}

void RuntimeServer::release(Address start) {
    const Holding* holding = allocations_.starting_at(start);
    if (holding != nullptr && holding->role != BufferRole::scratch) {
        stop({Cause::frees_argument, holding->subject()});
    }
    if (holding == nullptr || !holding->from_malloc) {
        note({Cause::bad_free});
        return reply({invalid_value});
    }
    allocations_.remove(start);
    freed_.push_back(start);
    // Under the clock a free waits for the end, so that it does not split the work. Off it, a later use must find the
    // memory gone.
    if (order_->mode != CallMode::timed || freed_.size() > 8) flush();
    reply();
}

void RuntimeServer::require_access(TransferKind kind, Pitched rows, Extent extent) {
    if (auto finding = allocations_.refuse(kind, rows, extent)) stop(std::move(*finding));
}

void RuntimeServer::upload(const wire::Request& request) {
    Upload upload{{request.values[0], request.values[1]}, {request.values[2], request.values[3]}};
    require_access(TransferKind::copy_to, upload.to, upload.extent);
    if (request.payload_bytes != upload.extent.width * upload.extent.rows) stop_malformed();
    if (order_->mode == CallMode::sampled && request.payload_bytes > 64 << 20) throw Stop{CallEnd::cut_short};
    // It grows as the bytes arrive, so a claim alone takes no memory.
    while (upload.data.size() < request.payload_bytes) {
        const std::size_t have = upload.data.size();
        upload.data.resize(std::min<std::uint64_t>(request.payload_bytes, 2 * have + (1 << 20)));
        receive(std::span(upload.data).subspan(have));
    }
    enqueue({std::move(upload)}, request.payload_bytes);
    reply();
}

void RuntimeServer::download(const wire::Request& request) {
    const Pitched from{request.values[0], request.values[1]};
    const Extent extent{request.values[2], request.values[3]};
    require_access(TransferKind::copy_from, from, extent);
    flush();
    if (order_->mode == CallMode::sampled) throw Stop{CallEnd::cut_short};
    if (report_.bytes_read_back == 0) report_.read_back_site = site_;
    report_.bytes_read_back += extent.width * extent.rows;
    const wire::Reply header{0, {}, extent.width * extent.rows};
    send(std::as_bytes(std::span(&header, 1)));
    // In pieces, so that the size of a request does not set the size of the worker.
    constexpr std::uint64_t piece = 16 << 20;
    const std::uint64_t rows_at_once = std::max<std::uint64_t>(piece / extent.width, 1);
    for (std::uint64_t row = 0; row < extent.rows; row += rows_at_once) {
        for (std::uint64_t at = 0; at < extent.width; at += piece) {
            const Extent part{std::min(piece, extent.width - at), std::min(rows_at_once, extent.rows - row)};
            Bytes data(part.width * part.rows);
            device_.download({from.start + row * from.pitch + at, from.pitch}, part, data);
            if (order_->scramble || order_->read_back == ReadBack::scrambled) scramble(data);
            send(data);
        }
    }
}

void RuntimeServer::describe_symbol(const std::string& name) {
    const auto range = device_.symbol(module_, name);
    if (!range) stop({Cause::unknown_symbol});
    allocations_.add(range->start, {readable_symbol(name), BufferRole::scratch, range->bytes});
    reply({0, {range->start, range->bytes}});
}

}  // namespace kgrade
