// The course of one call of `solve`: its arguments, its requests, its queue and its findings.
#include "worker/runtime_server.hpp"

#include <algorithm>
#include <utility>

#include "protocol/submission_root.hpp"
#include "system/arithmetic.hpp"
#include "system/units.hpp"
#include "worker/host_fault.hpp"

namespace kgrade {
namespace {

constexpr std::uint64_t argument_alignment = 16;
/// Of a kernel or a variable.
constexpr std::uint64_t longest_name = 64 * kibibyte;
/// Past this much data, the queue runs at once.
constexpr std::uint64_t most_queued_bytes = 64 * mebibyte;
/// Past this many findings, one at a new site is counted with the first of its cause.
constexpr std::size_t most_findings_by_site = 50;

bool takes_payload(wire::Call call) {
    using wire::Call;
    return call == Call::upload || call == Call::find_symbol || call == Call::describe_kernel || call == Call::launch ||
           call == Call::hand_in || call == Call::refresh || call == Call::write_back;
}

void append_argument(Bytes& packed, std::span<const std::byte> value, wire::Passing passing) {
    const wire::Argument header{.bytes = round_up(value.size(), argument_alignment), .passing = passing};
    const std::span<const std::byte> header_bytes = wire_bytes(header);
    packed.insert(packed.end(), header_bytes.begin(), header_bytes.end());
    const std::size_t padded_end = packed.size() + header.bytes;
    packed.insert(packed.end(), value.begin(), value.end());
    packed.resize(padded_end);
}

/// The padding keeps an element of any type aligned.
void append_sent(Bytes& sent, const Operation& operation) {
    std::span<const std::byte> data;
    if (const auto* upload = std::get_if<Upload>(&operation.work)) data = upload->data;
    if (const auto* launch = std::get_if<Launch>(&operation.work)) data = launch->parameters;
    sent.insert(sent.end(), data.begin(), data.end());
    sent.resize(round_up(sent.size(), sizeof(std::uint64_t)));
}

CallMode as_program_sees(CallMode mode) {
    if (mode == CallMode::surveyed) return CallMode::sampled;
    return mode == CallMode::traced ? CallMode::checked : mode;
}

Allocation allocation_for(const Buffer& argument) {
    Allocation allocation{.origin = Allocation::Origin::output, .name = argument.name, .bytes = argument.bytes};
    if (argument.role == BufferRole::input) allocation.origin = Allocation::Origin::input;
    return allocation;
}

}  // namespace

RuntimeServer::RuntimeServer(Device& device, const DeviceLimits& limits, const ProgramRules& rules,
                             const ProgramCode& code, ProgramSocket socket, CardLoan* loan)
    : device_(device),
      loan_(loan),
      limits_(limits),
      rules_(rules),
      socket_(std::move(socket)),
      module_(device.load({.ptx = code.ptx, .cubin = code.cubin, .source_root = submission_root})),
      kernels_(read_kernel_table(code.ptx, code.resources)),
      has_main_(code.has_main) {}

CallReport RuntimeServer::call(const CallOrder& order, const std::vector<PlacedBuffer>& buffers) {
    begin_call(order);
    take_host_arrays(order, buffers);
    try {
        if (!started_) {
            started_ = true;
            serve_until_idle();  // Static initialisers may call the runtime.
        }
        socket_.reply(pack_arguments(order.arguments, buffers));
        serve_to_the_end();
        call_.order.wait_for_device();
        run_queue();
        if (call_.report.handed_in || rules_.is_users_own) note_leaks();
    } catch (const CallEnded& ended) {
        call_.report.end = ended.end;
    }
    return end_call();
}

Device& RuntimeServer::device() {
    if (loan_ != nullptr) loan_->end(call_.report.launches);
    return device_;
}

void RuntimeServer::begin_call(const CallOrder& order) {
    call_ = {
        .mode = as_program_sees(order.mode),
        .read_back = order.read_back,
        .sent_bytes_to_keep = order.sent_bytes_to_keep,
        .replayed = order.replayed,
        .is_dry = order.is_dry,
    };
    call_.largest_shared.resize(kernels_.size());
    allocations_.remove_arguments();
    device().begin_call(order.mode);
}

/// The program may name the buffers among them from here on.
Bytes RuntimeServer::pack_arguments(const std::vector<CallArgument>& arguments,
                                    const std::vector<PlacedBuffer>& buffers) {
    Bytes packed;
    for (const CallArgument& argument : arguments) {
        if (argument.host_array) {
            append_argument(packed, {}, argument.is_handed_in ? wire::Passing::host_output : wire::Passing::host_input);
            continue;
        }
        std::span<const std::byte> value = argument.bytes;
        if (argument.buffer) {
            const PlacedBuffer& placed = buffers.at(*argument.buffer);
            allocations_.add(placed.start, allocation_for(placed.buffer));
            value = wire_bytes(placed.start);
        }
        append_argument(packed, value, wire::Passing::value);
    }
    return packed;
}

CallReport RuntimeServer::end_call() {
    // What was queued before the host code went wrong may hold the first cause.
    const bool ran_away = call_.report.end == CallEnd::stalled || has_too_many_operations();
    if (!call_.queue.empty() && !ran_away && !call_.is_dry) device().run(call_.queue);
    call_.queue.clear();

    CallReport report = std::move(call_.report);
    report.seen = device().end_call();
    for (Finding& finding : call_.findings) report.seen.findings.push_back(std::move(finding));
    for (KernelProfile& profile : report.seen.profiles) add_resources(profile);
    settle_traces(report);
    return report;
}

/// A program with a `main` ends by going away. Only kgrade can tell whether it went in good order.
void RuntimeServer::serve_to_the_end() {
    try {
        serve_until_idle();
    } catch (const CallEnded& ended) {
        if (!has_main_ || ended.end != CallEnd::vanished) throw;
        call_.report.end = CallEnd::vanished;
    }
}

/// Until the program waits for the arguments of a call.
void RuntimeServer::serve_until_idle() {
    while (true) {
        const wire::Request request = socket_.receive_request();
        site_ = request.site;
        if (request.payload_bytes != 0 && !takes_payload(request.call)) stop_malformed();
        if (request.call == wire::Call::await_arguments) return;
        serve(request);
    }
}

void RuntimeServer::serve(const wire::Request& request) {
    using wire::Call;
    const auto& fields = request.fields;
    switch (request.call) {
        case Call::allocate: allocate(fields.as<wire::Allocate>()); break;
        case Call::release: release(fields.as<wire::Release>()); break;
        case Call::upload: upload(fields.as<wire::Upload>(), request.payload_bytes); break;
        case Call::download: download(fields.as<wire::Download>()); break;
        case Call::copy: copy(fields.as<wire::Copy>()); break;
        case Call::fill: fill(fields.as<wire::Fill>()); break;
        case Call::touch: touch(fields.as<wire::Touch>()); break;
        case Call::refresh: refresh(fields.as<wire::Refresh>(), request.payload_bytes); break;
        case Call::write_back: write_back(fields.as<wire::WriteBack>(), request.payload_bytes); break;
        case Call::reset_device: reset_device(); break;
        case Call::find_symbol: find_symbol(receive_name(request.payload_bytes)); break;
        case Call::describe_kernel: describe_kernel(receive_name(request.payload_bytes)); break;
        case Call::launch: launch(fields.as<wire::Launch>(), request.payload_bytes); break;
        case Call::set_shared_limit: set_shared_limit(fields.as<wire::SetSharedLimit>()); break;
        case Call::count_resident_blocks: count_resident_blocks(fields.as<wire::CountResidentBlocks>()); break;
        case Call::synchronize: synchronize(fields.as<wire::Synchronize>()); break;
        case Call::select_stream: select_stream(fields.as<wire::SelectStream>()); break;
        case Call::record_event: record_event(fields.as<wire::RecordEvent>()); break;
        case Call::await_event: await_event(fields.as<wire::AwaitEvent>()); break;
        case Call::describe_device: describe_device(); break;
        case Call::import_array: import_array(fields.as<wire::ImportArray>()); break;
        case Call::offer_solution: offer_solution(fields.as<wire::OfferSolution>()); break;
        case Call::hand_in: hand_in(fields.as<wire::HandIn>(), request.payload_bytes); break;
        case Call::report_fault: report_fault(fields.as<wire::ReportFault>()); break;
        default: stop_malformed();
    }
}

std::string RuntimeServer::receive_name(std::uint64_t bytes) {
    if (bytes > longest_name) stop_malformed();
    std::string name(bytes, '\0');
    socket_.receive(std::as_writable_bytes(std::span(name)));
    return name;
}

void RuntimeServer::describe_device() {
    socket_.reply_result(wire::DescribeDevice::Result{.free_bytes = free_bytes()}, wire_bytes(limits_));
}

void RuntimeServer::report_fault(const wire::ReportFault& request) {
    // Host code may have looked at values that it was not given.
    const bool is_access =
        request.fault == wire::HostFault::signal || request.fault == wire::HostFault::host_input_written;
    if (call_.withholds_values && is_access) throw CallEnded{CallEnd::cut_short};
    Finding finding = finding_for(request, limits_.addresses);
    if (finding.severity == Severity::error || finding.kind == FindingKind::unsupported) stop(std::move(finding));
    note(std::move(finding));
    socket_.reply();
}

void RuntimeServer::enqueue(Operation operation, std::uint64_t data_bytes) {
    ++call_.operations;
    if (has_too_many_operations()) stop_at_limit(Cause::operation_limit, {.allowed = operation_limit});
    CallReport& report = call_.report;
    ++report.operations;
    // The choice of operation and address can carry data too.
    if (report.bytes_read_back > 0) report.bytes_sent_after += data_bytes + sizeof(Address);
    if (report.sent.size() + data_bytes <= call_.sent_bytes_to_keep) append_sent(report.sent, operation);

    operation.host_site = site_;
    const auto* upload = std::get_if<Upload>(&operation.work);
    if (upload == nullptr || !upload->by_host_code) operation.precedence = call_.order.issue(stream_);
    call_.queue.push_back(std::move(operation));
    call_.queued_bytes += data_bytes;
    if (call_.queued_bytes > most_queued_bytes) run_queue();
}

void RuntimeServer::run_queue() {
    call_.order.settle(call_.queue);
    const bool faulted = !call_.queue.empty() && !call_.is_dry && !device().run(call_.queue);
    call_.queue.clear();
    call_.queued_bytes = 0;
    if (faulted) throw CallEnded{CallEnd::stopped};
    for (const Address start : call_.freed) device().release(start);
    call_.freed.clear();
}

void RuntimeServer::count_runtime_call() {
    ++call_.operations;
    if (has_too_many_operations()) stop_at_limit(Cause::runtime_call_limit, {.allowed = operation_limit});
}

bool RuntimeServer::has_too_many_operations() const {
    return !rules_.is_users_own && call_.operations > operation_limit;
}

/// The first finding of each cause is always kept, so no flood of others can hide one.
void RuntimeServer::note(Finding finding) {
    finding.host_site = site_;
    std::vector<Finding>& findings = call_.findings;
    const auto has_its_cause = [&](const Finding& earlier) { return earlier.cause == finding.cause; };
    const auto repeats = [&](const Finding& earlier) { return has_its_cause(earlier) && earlier.host_site == site_; };
    auto earlier = std::find_if(findings.begin(), findings.end(), repeats);
    if (earlier == findings.end() && findings.size() >= most_findings_by_site) {
        earlier = std::find_if(findings.begin(), findings.end(), has_its_cause);
    }
    if (earlier == findings.end()) {
        findings.push_back(std::move(finding));
    } else {
        ++earlier->count;
    }
}

void RuntimeServer::stop(Finding finding) {
    note(std::move(finding));
    throw CallEnded{CallEnd::stopped};
}

void RuntimeServer::stop_at_limit(Cause cause, Limit limit) { stop({.cause = cause, .evidence = limit}); }

void RuntimeServer::stop_malformed() {
    site_ = 0;  // It is as likely to be made up as the rest.
    stop({Cause::malformed_message});
}

}  // namespace kgrade
