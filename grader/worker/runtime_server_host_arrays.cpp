// The requests about the arrays that a program holds in host memory.
#include <algorithm>
#include <utility>

#include "system/units.hpp"
#include "worker/runtime_server.hpp"

namespace kgrade {
namespace {

/// Each stays in the cache on its way.
constexpr std::uint64_t import_piece = mebibyte;

std::optional<ElementType> type_named(wire::ImportedAs wanted, const HostArray& array) {
    switch (wanted) {
        case wire::ImportedAs::real: return ElementType::float32;
        case wire::ImportedAs::integer: return ElementType::int32;
        case wire::ImportedAs::text: return ElementType::uint8;
        case wire::ImportedAs::declared: return array.usual_type();
    }
    return std::nullopt;
}

/// Without the ones at its end that `rank` does not ask for.
Shape shape_of(const wire::ArrayExtents& extents, std::uint64_t rank) {
    Shape shape;
    for (const wire::Word extent : {extents.rows, extents.columns, extents.channels}) {
        shape.push_back(static_cast<std::int64_t>(extent));
    }
    while (shape.size() > std::max<std::uint64_t>(rank, 1) && shape.back() == 1) shape.pop_back();
    return shape;
}

Subject subject_of(const HostArray& array) {
    return {.storage = Storage{.kind = StorageKind::argument, .name = array.buffer().name}};
}

}  // namespace

/// Also sets the host code's time, which grows with them.
void RuntimeServer::take_host_arrays(const CallOrder& order, const std::vector<PlacedBuffer>& buffers) {
    // Moving the arrays is kgrade's work, though the program does half of it. No machine is slower than this.
    constexpr double least_bytes_per_second = 100e6;
    double bytes = 0;
    for (std::size_t place = 0; place < order.arguments.size(); ++place) {
        const CallArgument& argument = order.arguments[place];
        if (!argument.host_array) continue;
        const HostArray array(argument, buffers.at(argument.buffer.value()));
        bytes += static_cast<double>(array.length() * size_of(array.usual_type()));
        call_.host_arrays.emplace(place, array);
    }
    call_.has_host_output = order.has_host_output();
    if (call_.has_host_output) device().time_copies_apart();
    call_.tracer = ArrayTracer(order.traced);
    socket_.allow_seconds(order.seconds + bytes / least_bytes_per_second);
}

void RuntimeServer::import_array(const wire::ImportArray& request) {
    const auto found = call_.host_arrays.find(request.argument);
    if (found == call_.host_arrays.end() || !found->second.can_be_imported()) {
        const auto is_input = [](const auto& entry) { return entry.second.can_be_imported(); };
        const auto inputs = static_cast<std::uint64_t>(std::ranges::count_if(call_.host_arrays, is_input));
        stop({.cause = Cause::import_of_unknown_file, .evidence = Amount{inputs}});
    }
    const HostArray& array = found->second;
    const std::optional<ElementType> type = type_named(request.as, array);
    if (!type) stop_malformed();

    const std::uint64_t size = size_of(*type);
    std::uint64_t given = array.length();
    if (call_.mode == CallMode::sampled && given * size > largest_sampled_import) {
        given = wire::bytes_before_withheld / size;
        call_.withholds_values = true;
    }
    const wire::ImportedArray head{.extents = array.extents(request.rank), .bytes = array.length() * size};
    socket_.begin_reply(sizeof head + given * size);
    socket_.send(wire_bytes(head));
    for (std::uint64_t first = 0; first < given; first += import_piece / size) {
        const Bytes piece = array.read(device(), *type, first, std::min(import_piece / size, given - first));
        if (first == 0) call_.tracer.imported(request.argument, *type, std::span(piece).subspan(array.lead() * size));
        socket_.send(piece);
    }
}

void RuntimeServer::offer_solution(const wire::OfferSolution& request) {
    const auto is_output = [](const auto& entry) { return entry.second.is_handed_in(); };
    const auto found = std::ranges::find_if(call_.host_arrays, is_output);
    if (found == call_.host_arrays.end()) stop_malformed();
    const auto& [argument, output] = *found;
    if (!output.has_extents(request.extents)) {
        const WrongShape shapes{.given = shape_of(request.extents, request.rank),
                                .wanted = shape_of(output.extents(request.rank), request.rank)};
        stop({.cause = Cause::solution_of_wrong_shape, .subject = subject_of(output), .evidence = shapes});
    }
    const std::uint64_t bytes = output.length() * size_of(output.usual_type());
    socket_.reply_result(wire::OfferSolution::Result{.argument = argument, .bytes = bytes});
}

void RuntimeServer::hand_in(const wire::HandIn& request, std::uint64_t payload_bytes) {
    const auto found = call_.host_arrays.find(request.argument);
    if (found == call_.host_arrays.end() || !found->second.is_handed_in()) stop_malformed();
    const HostArray& output = found->second;
    const std::uint64_t size = size_of(output.usual_type());
    if (payload_bytes != output.length() * size) stop_malformed();
    if (call_.mode == CallMode::sampled) throw CallEnded{CallEnd::cut_short};

    Bytes data(payload_bytes);
    socket_.receive(data);
    if (!output.starts_with_extents(data)) {
        const WrongShape extents{.wanted = output.buffer().shape};
        note({.cause = Cause::solution_without_extents, .subject = subject_of(output), .evidence = extents});
    }
    output.write(device(), data);
    call_.tracer.handed_in(request.argument, output.usual_type(), std::span(data).subspan(output.lead() * size));
    call_.report.handed_in = true;
    socket_.reply();
}

/// An allocation that is known to hold a whole argument takes its name and its shape.
void RuntimeServer::name_if_traced(Buffer& allocation) const {
    const TracedAllocation* traced = call_.tracer.expected_at(site_);
    if (traced == nullptr || !call_.host_arrays.contains(traced->argument)) return;
    const Buffer& argument = call_.host_arrays.at(traced->argument).buffer();
    if (allocation.bytes != element_count(argument.shape) * size_of(traced->type)) return;
    allocation.name = argument.name;
    allocation.type = traced->type;
    allocation.shape = argument.shape;
    allocation.may_stay_unwritten = argument.may_stay_unwritten;
    if (traced->is_output) allocation.role = BufferRole::output;
}

void RuntimeServer::note_leaks() {
    for (const Address start : allocations_.from_cuda_malloc()) {
        const Allocation& allocation = *allocations_.starting_at(start);
        const bool is_pinned = allocation.kind >= wire::MemoryKind::pinned;
        if (is_pinned) continue;
        site_ = allocation.host_site;
        note({.cause = Cause::leaked_allocation, .evidence = Amount{allocation.bytes}});
    }
}

/// A buffer that was taken for an output may this time have been only a step on the way, where anything may be left.
void RuntimeServer::settle_traces(CallReport& report) const {
    report.traced = call_.tracer.traced();
    if (call_.tracer.confirms_outputs()) return;
    std::erase_if(report.seen.findings, [](const Finding& finding) { return finding.cause == Cause::unset_output; });
}

}  // namespace kgrade
