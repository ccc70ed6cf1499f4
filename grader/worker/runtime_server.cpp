#include "worker/runtime_server.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "protocol/submission_root.hpp"
#include "worker/host_fault.hpp"

namespace kgrade {
namespace {

template <class Value>
std::span<const std::byte> bytes_of(const Value& value) {
    return std::as_bytes(std::span(&value, 1));
}

}  // namespace

RuntimeServer::RuntimeServer(Device& device, const DeviceLimits& limits, const ProgramRules& rules,
                             const ProgramCode& code, int socket)
    : device_(device),
      limits_(limits),
      rules_(rules),
      socket_(socket),
      module_(device.load({code.ptx, code.cubin, submission_root})),
      kernels_(read_kernel_table(code.ptx, code.resources)) {}

CallReport RuntimeServer::call(const CallOrder& order, const std::vector<PlacedBuffer>& buffers) {
    order_ = &order;
    report_ = {};
    findings_.clear();
    operations_ = 0;
    host_seconds_ = 0;
    largest_shared_.assign(kernels_.size(), 0);
    allocations_.remove_arguments();
    device_.begin_call(order.mode);
    try {
        if (!std::exchange(started_, true)) serve_until_next();  // Static initialisers may call the runtime.
        reply({}, pack_arguments(buffers));
        serve_until_next();
        flush();
    } catch (const Stop& stopped) {
        report_.end = stopped.end;
    }
    // What was queued before the host code went wrong may hold the first cause.
    if (!queue_.empty() && report_.end != CallEnd::stalled && operations_ <= operation_limit) device_.run(queue_);
    queue_.clear();
    report_.seen = device_.end_call();
    report_.seen.findings.insert(report_.seen.findings.end(), findings_.begin(), findings_.end());
    for (KernelProfile& profile : report_.seen.profiles) add_resources(profile);
    return std::move(report_);
}

Bytes RuntimeServer::pack_arguments(const std::vector<PlacedBuffer>& buffers) {
    Bytes packed;
    for (const CallArgument& argument : order_->arguments) {
        std::span<const std::byte> value = argument.bytes;
        if (argument.buffer.value_or(SIZE_MAX) != SIZE_MAX) {
            const PlacedBuffer& placed = buffers.at(*argument.buffer);
            allocations_.add(placed.start, {placed.buffer.name, placed.buffer.role, placed.buffer.bytes});
            value = bytes_of(placed.start);
        }
        const wire::Value header{(value.size() + 15) / 16 * 16, argument.host_array ? 1U : 0U};
        packed.insert(packed.end(), bytes_of(header).begin(), bytes_of(header).end());
        packed.insert(packed.end(), value.begin(), value.end());
        packed.resize(packed.size() + header.bytes - value.size());
    }
    return packed;
}

void RuntimeServer::serve_until_next() {
    while (true) {
        wire::Request request{};
        receive(std::as_writable_bytes(std::span(&request, 1)));
        site_ = request.site;
        using wire::Call;
        const bool has_payload = request.call == Call::upload || request.call == Call::symbol ||
                                 request.call == Call::kernel || request.call == Call::launch;
        if (!has_payload && request.payload_bytes != 0) stop_malformed();
        if (request.call == Call::next) return;
        serve(request);
    }
}

void RuntimeServer::serve(const wire::Request& request) {
    const std::uint64_t* values = request.values;
    switch (request.call) {
        case wire::Call::allocate: return allocate(values[0]);
        case wire::Call::release: return release(values[0]);
        case wire::Call::upload: return upload(request);
        case wire::Call::download: return download(request);
        case wire::Call::symbol: return describe_symbol(receive_name(request));
        case wire::Call::kernel: return describe_kernel(receive_name(request));
        case wire::Call::launch: return launch(request);
        case wire::Call::set_shared_limit: return set_shared_limit(kernel_at(values[0]), values[1]);
        case wire::Call::limits:
            return reply({0, {rules_.scratch_bytes - allocations_.scratch_bytes()}}, bytes_of(limits_));
        case wire::Call::copy: {
            const Copy copy{{values[0], values[1]}, {values[2], values[3]}, {values[4], values[5]}};
            require_access(TransferKind::copy_from, copy.from, copy.extent);
            require_access(TransferKind::copy_to, copy.to, copy.extent);
            enqueue({copy}, 0);
            return reply();
        }
        case wire::Call::fill: {
            const Fill fill{{values[0], values[1]}, {values[2], values[3]}, static_cast<std::uint8_t>(values[4])};
            require_access(TransferKind::fill, fill.to, fill.extent);
            enqueue({fill}, 1);
            return reply();
        }
        case wire::Call::occupancy: {
            const KernelInfo& kernel = kernel_at(values[0]);
            const bool fits = values[1] <= kernel.declared_threads && values[2] <= kernel.dynamic_shared_limit();
            const int blocks = fits ? resident_blocks(limits_, static_cast<int>(values[1]), kernel.registers,
                                                      kernel.static_shared + values[2])
                                    : 0;
            return reply({0, {static_cast<std::uint64_t>(blocks)}});
        }
        case wire::Call::synchronize:
            // A fault ends the call anyway, so the reply needs nothing. Off the clock, running now keeps prints in
            // order.
            if (order_->mode != CallMode::timed) flush();
            return reply();
        case wire::Call::trouble: {
            Finding finding = finding_for(static_cast<wire::HostFault>(values[0]), values[1], values[2]);
            if (finding.severity != Severity::warning) stop(std::move(finding));
            note(std::move(finding));
            return reply();
        }
        default: stop_malformed();
    }
}

void RuntimeServer::enqueue(Operation operation, std::uint64_t information_bytes) {
    if (++operations_ > operation_limit) {
        stop_at_limit(Cause::operation_limit, {operation_limit});
    }
    // The choice of operation and address can carry data too.
    if (report_.bytes_read_back > 0) report_.bytes_sent_after += information_bytes + sizeof(Address);
    ++report_.operations;
    operation.host_site = site_;
    queue_.push_back(std::move(operation));
    queued_bytes_ += information_bytes;
    if (queued_bytes_ > 64 << 20) flush();
}

void RuntimeServer::flush() {
    const bool sound = queue_.empty() || device_.run(queue_);
    queue_.clear();
    queued_bytes_ = 0;
    if (!sound) throw Stop{CallEnd::stopped};
    for (const Address start : std::exchange(freed_, {})) device_.release(start);
}

void RuntimeServer::note(Finding finding) {
    constexpr std::size_t most_findings = 50;
    finding.host_site = site_;
    const auto same = std::find_if(findings_.begin(), findings_.end(), [&](const Finding& earlier) {
        return earlier.kind == finding.kind && earlier.severity == finding.severity && earlier.host_site == site_;
    });
    if (same != findings_.end()) {
        ++same->count;
    } else if (findings_.size() < most_findings || finding.severity != Severity::warning) {
        findings_.push_back(std::move(finding));
        if (findings_.size() > 2 * most_findings) throw Stop{CallEnd::stopped};
    }
}

void RuntimeServer::stop(Finding finding) {
    note(std::move(finding));
    throw Stop{CallEnd::stopped};
}

void RuntimeServer::stop_at_limit(Cause cause, Limit limit) { stop({.cause = cause, .evidence = limit}); }

void RuntimeServer::stop_malformed() {
    site_ = 0;
    stop({Cause::malformed_message});
}

/// Time spent waiting on the socket is the host code's, and the only time that is charged to it.
void RuntimeServer::spend(Transfer transfer, Clock::time_point start) {
    host_seconds_ += seconds_since(start);
    if (transfer == Transfer::closed) throw Stop{CallEnd::vanished};
    if (transfer == Transfer::late || host_seconds_ > order_->seconds) throw Stop{CallEnd::stalled};
}

void RuntimeServer::receive(std::span<std::byte> data) {
    const Clock::time_point start = Clock::now();
    spend(receive_all(socket_, data, deadline_in(order_->seconds - host_seconds_)), start);
}

std::string RuntimeServer::receive_name(const wire::Request& request) {
    if (request.payload_bytes > 1 << 16) stop_malformed();
    std::string name(request.payload_bytes, '\0');
    receive(std::as_writable_bytes(std::span(name)));
    return name;
}

void RuntimeServer::reply(wire::Reply header, std::span<const std::byte> payload) {
    header.payload_bytes = payload.size();
    send(bytes_of(header));
    send(payload);
}

void RuntimeServer::send(std::span<const std::byte> data) {
    const Clock::time_point start = Clock::now();
    spend(send_all(socket_, data, deadline_in(order_->seconds - host_seconds_)), start);
}

}  // namespace kgrade
