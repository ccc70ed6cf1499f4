// The requests about device memory.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "system/arithmetic.hpp"
#include "system/error.hpp"
#include "system/text.hpp"
#include "system/units.hpp"
#include "worker/runtime_server.hpp"
#include "worker/scramble.hpp"

namespace kgrade {
namespace {

constexpr std::size_t most_delayed_frees = 8;
constexpr std::uint64_t largest_sampled_upload = 64 * mebibyte;
constexpr std::uint64_t first_upload_piece = mebibyte;
constexpr std::uint64_t most_steering_bytes = 16;
constexpr std::uint64_t download_piece = 16 * mebibyte;

Pitched from_wire(wire::Pitched rows) { return {.start = rows.start, .pitch = rows.pitch}; }

Extent from_wire(wire::Extent extent) { return {.width = extent.width, .rows = extent.rows}; }

std::optional<Pitched> pinned_rows(const wire::HostSide& side) {
    if (side.pinned.start == 0) return std::nullopt;
    return from_wire(side.pinned);
}

}  // namespace

std::uint64_t RuntimeServer::free_bytes() const { return rules_.scratch_bytes - allocations_.scratch_bytes(); }

/// Pinned memory has the device's address from the start while that costs little. It then takes nothing from what the
/// program may allocate, since most of it only ever serves copies.
bool RuntimeServer::has_spare_room(std::uint64_t bytes) const {
    constexpr std::uint64_t most_spare_bytes = 256 * mebibyte;
    constexpr std::size_t many_allocations = 64;
    return bytes <= most_spare_bytes - allocations_.spare_bytes() && allocations_.count() < many_allocations;
}

/// A user's own program may be trying how much it can have.
void RuntimeServer::refuse_allocation(std::uint64_t bytes) {
    const Limit limit{.allowed = rules_.scratch_bytes, .requested = bytes, .in_use = allocations_.scratch_bytes()};
    if (!rules_.is_users_own) stop_at_limit(Cause::device_memory_limit, limit);
    note({.cause = Cause::device_memory_limit, .evidence = limit, .severity = Severity::warning});
    socket_.reply_error(wire::out_of_memory);
}

void RuntimeServer::allocate(const wire::Allocate& request) {
    const std::uint64_t bytes = request.bytes;
    if (bytes == 0 || request.kind > wire::MemoryKind::pinned_unused) stop_malformed();
    const bool is_spare = request.kind == wire::MemoryKind::pinned_unused;
    if (is_spare && !has_spare_room(bytes)) return socket_.reply_result(wire::Allocate::Result{});
    if (!is_spare && bytes > free_bytes()) return refuse_allocation(bytes);
    if (allocations_.count() >= allocation_limit && !rules_.is_users_own) {
        stop_at_limit(Cause::allocation_limit, {.allowed = allocation_limit});
    }
    count_runtime_call();
    if (request.in_stream != 0) call_.order.take_turn(stream_);

    Buffer buffer{.role = BufferRole::scratch, .bytes = bytes, .host_site = site_};
    if (request.kind == wire::MemoryKind::device) name_if_traced(buffer);
    std::optional<Address> start = device().allocate(buffer);
    if (!start) {
        run_queue();  // Delayed frees may be holding the room.
        start = device().allocate(buffer);
    }
    if (!start && is_spare) return socket_.reply_result(wire::Allocate::Result{});
    if (!start) {
        throw MachineError(fmt::format("the device has no room for {} bytes, which the assignment allows", bytes));
    }
    allocations_.add(
        *start, {.origin = Allocation::Origin::cuda_malloc, .bytes = bytes, .host_site = site_, .kind = request.kind});
    if (call_.has_host_output) call_.tracer.allocated(site_, *start);
    socket_.reply_result(wire::Allocate::Result{.address = *start, .unset_word = poison_word});
}

void RuntimeServer::release(const wire::Release& request) {
    const Allocation* allocation = allocations_.starting_at(request.address);
    if (allocation != nullptr && allocation->is_argument()) {
        stop({.cause = Cause::frees_argument, .subject = allocation->subject()});
    }
    if (allocation == nullptr || allocation->origin != Allocation::Origin::cuda_malloc) {
        note({Cause::bad_free});
        socket_.reply_error(wire::invalid_value);
        return;
    }
    if (request.in_stream != 0) {
        call_.order.take_turn(stream_);
    } else {
        call_.order.wait_for_device();
    }
    allocations_.remove(request.address);
    call_.freed.push_back(request.address);
    // Under the clock a free waits for the end, so that it does not split the work. Off it, a later use must find the
    // memory gone.
    if (call_.mode != CallMode::timed || call_.freed.size() > most_delayed_frees) run_queue();
    socket_.reply();
}

void RuntimeServer::release_scratch() {
    for (const Address start : call_.freed) device().release(start);
    call_.freed.clear();
    for (const Address start : allocations_.from_cuda_malloc()) {
        allocations_.remove(start);
        device().release(start);
    }
}

/// The call's arguments are kgrade's, and stay.
void RuntimeServer::reset_device() {
    count_runtime_call();
    call_.order.wait_for_device();
    run_queue();
    release_scratch();
    allocations_.remove_variables();
    device().reset_variables(module_);
    for (KernelInfo& kernel : kernels_) kernel.requested_shared_limit.reset();
    socket_.reply();
}

void RuntimeServer::require_access(TransferKind kind, Pitched rows, Extent extent) {
    if (std::optional<Finding> refusal = allocations_.refuse(kind, rows, extent)) stop(std::move(*refusal));
}

void RuntimeServer::upload(const wire::Upload& request, std::uint64_t payload_bytes) {
    Upload work{
        .to = from_wire(request.to),
        .extent = from_wire(request.extent),
        .pinned_source = pinned_rows(request.from),
    };
    require_access(TransferKind::copy_to, work.to, work.extent);
    const std::uint64_t bytes = work.extent.width * work.extent.rows;
    if (payload_bytes == 0 && call_.withholds_values) {
        if (bytes <= largest_sampled_import) throw CallEnded{CallEnd::cut_short};
    } else if (payload_bytes != bytes) {
        stop_malformed();
    }
    receive_values(work, payload_bytes);

    // From pageable memory, cudaMemcpy waits for the copy's turn but not for its end.
    const bool blocking = request.from.blocking != 0;
    const bool staged = blocking && !work.pinned_source;
    work.staged = staged;
    if (staged) call_.order.wait_for_stream(stream_);
    enqueue({std::move(work)}, payload_bytes);
    if (blocking && !staged) call_.order.wait_for_stream(stream_);
    socket_.reply();
}

void RuntimeServer::receive_values(Upload& work, std::uint64_t payload_bytes) {
    if (call_.mode == CallMode::sampled && payload_bytes > largest_sampled_upload) throw CallEnded{CallEnd::cut_short};
    // It grows as the bytes arrive, so a claim alone takes no more than addresses.
    if (call_.has_host_output) work.data.reserve(payload_bytes);
    while (work.data.size() < payload_bytes) {
        const std::uint64_t received = work.data.size();
        work.data.resize(std::min(payload_bytes, 2 * received + first_upload_piece));
        socket_.receive(std::span(work.data).subspan(received));
    }

    call_.tracer.uploaded(work.to.start, work.data);
}

void RuntimeServer::download(const wire::Download& request) {
    CopyToHost work{
        .from = from_wire(request.from),
        .extent = from_wire(request.extent),
        .pinned_target = pinned_rows(request.to),
        .host_site = site_,
    };
    require_access(TransferKind::copy_from, work.from, work.extent);
    const Precedence precedence = call_.order.issue(stream_);
    // Into pageable memory, even cudaMemcpyAsync blocks.
    const bool blocking = request.to.blocking != 0 || !work.pinned_target;
    if (blocking) call_.order.wait_for_stream(stream_);
    if (!blocking || !precedence.follows_all_earlier) work.precedence = precedence;
    run_queue();
    if (!call_.is_dry) device().begin_download(work);
    if (call_.mode == CallMode::sampled) throw CallEnded{CallEnd::cut_short};

    const std::uint64_t bytes = work.extent.width * work.extent.rows;
    socket_.begin_reply(bytes);
    if (steers_loop(work.from.start, bytes)) return send_steering(work.from, work.extent);

    count_read_back(bytes);
    send_rows(work.from, work.extent);
}

void RuntimeServer::count_read_back(std::uint64_t bytes) {
    if (call_.report.bytes_read_back == 0) call_.report.read_back_site = site_;
    call_.report.bytes_read_back += bytes;
}

/// A search, or an iteration that runs until it converges, reads a flag or a count after each launch, however many
/// there are. Such a word is no part of an argument's array.
bool RuntimeServer::steers_loop(Address from, std::uint64_t bytes) {
    const Allocation& source = allocations_.holding(from);
    if (call_.has_host_output) return false;
    if (call_.report.launches == 0 || (source.is_argument() && source.bytes > most_steering_bytes)) return false;
    return take_steering_bytes(bytes);
}

bool RuntimeServer::take_steering_bytes(std::uint64_t bytes) {
    if (call_.steering_bytes + bytes > most_steering_bytes) return false;
    call_.steering_bytes += bytes;
    return true;
}

void RuntimeServer::send_steering(Pitched from, Extent extent) {
    Bytes data(extent.width * extent.rows);
    device().download(from, extent, data);
    pass_on_steering(data);
    socket_.send(data);
}

/// Turns the device's bytes into those that the program gets.
void RuntimeServer::pass_on_steering(Bytes& data) {
    Bytes& steering = call_.report.steering;
    if (steering.size() + data.size() <= call_.replayed.size()) {
        std::ranges::copy(std::span(call_.replayed).subspan(steering.size(), data.size()), data.begin());
    }
    if (call_.read_back == ReadBack::all_scrambled) scramble(data);
    steering.insert(steering.end(), data.begin(), data.end());
}

/// In pieces, so that the size of a request does not set the size of the worker. A piece is several rows, or part of
/// one.
void RuntimeServer::send_rows(Pitched from, Extent extent) {
    const std::uint64_t rows_at_once = std::max<std::uint64_t>(download_piece / extent.width, 1);
    for (std::uint64_t row = 0; row < extent.rows; row += rows_at_once) {
        for (std::uint64_t column = 0; column < extent.width; column += download_piece) {
            const Pitched piece_from{.start = from.start + row * from.pitch + column, .pitch = from.pitch};
            const Extent piece{
                .width = std::min(download_piece, extent.width - column),
                .rows = std::min(rows_at_once, extent.rows - row),
            };
            Bytes data(piece.width * piece.rows);
            read_back(piece_from, piece, data);
            socket_.send(data);
        }
    }
}

void RuntimeServer::read_back(Pitched from, Extent extent, Bytes& data) {
    const std::uint64_t padded_bytes = round_up(data.size(), sizeof(std::uint64_t));
    const bool is_replayed = call_.read_back == ReadBack::replayed;
    if (is_replayed && call_.read_back_place + data.size() <= call_.replayed.size()) {
        std::ranges::copy(std::span(call_.replayed).subspan(call_.read_back_place, data.size()), data.begin());
    } else if (is_replayed) {
        // It need only differ from every other read-back, and a gigabyte of noise takes seconds.
        Bytes noise(std::min<std::size_t>(data.size(), kibibyte));
        scramble(noise);
        std::ranges::copy(noise, data.begin());
    } else {
        device().download(from, extent, data);
        if (call_.read_back != ReadBack::faithful) scramble(data);
    }
    call_.read_back_place += padded_bytes;
    if (!call_.has_host_output) return;

    call_.tracer.downloaded(from.start, data);
    // Once one has been left out, none after it could be replayed in its turn.
    if (call_.read_back_place > call_.sent_bytes_to_keep) return;
    call_.report.read_back.insert(call_.report.read_back.end(), data.begin(), data.end());
    call_.report.read_back.resize(call_.read_back_place);
}

void RuntimeServer::copy(const wire::Copy& request) {
    const Copy work{.to = from_wire(request.to), .from = from_wire(request.from), .extent = from_wire(request.extent)};
    require_access(TransferKind::copy_from, work.from, work.extent);
    require_access(TransferKind::copy_to, work.to, work.extent);
    enqueue({work}, 0);
    socket_.reply();
}

void RuntimeServer::fill(const wire::Fill& request) {
    const Fill work{
        .to = from_wire(request.to),
        .extent = from_wire(request.extent),
        .value = static_cast<std::uint8_t>(request.byte),
    };
    require_access(TransferKind::fill, work.to, work.extent);
    enqueue({work}, sizeof work.value);
    socket_.reply();
}

void RuntimeServer::find_symbol(const std::string& name) {
    const std::optional<Range> range = device().symbol(module_, name);
    if (!range) stop({Cause::unknown_symbol});
    Allocation variable{.origin = Allocation::Origin::variable, .name = readable_symbol(name), .bytes = range->bytes};
    allocations_.add(range->start, std::move(variable));
    socket_.reply_result(wire::FindSymbol::Result{.address = range->start, .bytes = range->bytes});
}

}  // namespace kgrade
