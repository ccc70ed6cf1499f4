// A message is its length, and then the binary form of one order or one answer.
//
// Every struct in an order or an answer has a line below, unless it has no fields. After you add a struct or a field,
// this file does not compile until its line is there and complete.
#include "worker/channel.hpp"

#include <cstdint>
#include <span>

#include "device/counts.hpp"
#include "device/trace.hpp"
#include "system/descriptor.hpp"
#include "system/units.hpp"
#include "worker/binary_form.hpp"

namespace kgrade {

// Orders.
KGRADE_BINARY_FIELDS(Card, index, name, uuid, architecture, driver_version, memory_bytes, l2_bytes,
                     peak_bytes_per_second, peak_flops, attributes)
KGRADE_BINARY_FIELDS(ProgramCode, ptx, cubin, resources, has_main)
KGRADE_BINARY_FIELDS(ProgramRules, scratch_bytes, allow_thrust, allow_cub, is_users_own)
KGRADE_BINARY_FIELDS(OpenOrder, card, model, instruction_limit, instruments, rules, programs)
KGRADE_BINARY_FIELDS(Buffer, name, role, bytes, type, shape, may_stay_unwritten, host_site)
KGRADE_BINARY_FIELDS(ArrangeOrder, buffers)
KGRADE_BINARY_FIELDS(StoreOrder, buffer, data)
KGRADE_BINARY_FIELDS(Recipe, type, key, stream, low, high, whole, absolute, low_rest, high_rest)
KGRADE_BINARY_FIELDS(GenerateOrder, buffer, recipe)
KGRADE_BINARY_FIELDS(PoisonOrder, buffer)
KGRADE_BINARY_FIELDS(LibwbView, form, padded_length)
KGRADE_BINARY_FIELDS(CallArgument, buffer, bytes, host_array, is_handed_in, libwb)
KGRADE_BINARY_FIELDS(TracedAllocation, site, turn, argument, type, is_output)
KGRADE_BINARY_FIELDS(CallOrder, program, arguments, mode, seconds, read_back, sent_bytes_to_keep, replayed, is_dry,
                     traced)
KGRADE_BINARY_FIELDS(FetchOrder, buffer, indices, first, count)
KGRADE_BINARY_FIELDS(Bound, absolute, relative, per_scale)
KGRADE_BINARY_FIELDS(CompareOrder, got, want, scale, bound)

// Findings. They do not go as a result's JSON, which cannot keep a file name or a quotation that is not UTF-8.
KGRADE_BINARY_FIELDS(SourceLine, file, line)
KGRADE_BINARY_FIELDS(Dim3, x, y, z)
KGRADE_BINARY_FIELDS(Actor, thread, block, action)
KGRADE_BINARY_FIELDS(Storage, kind, name, shape, made_at, host_site)
KGRADE_BINARY_FIELDS(KernelLaunch, kernel, grid, block)
KGRADE_BINARY_FIELDS(Subject, launch, actor, second_actor, storage, element)
KGRADE_BINARY_FIELDS(Quote, text)
KGRADE_BINARY_FIELDS(Amount, value)
KGRADE_BINARY_FIELDS(Limit, allowed, requested, in_use)
KGRADE_BINARY_FIELDS(TimeLimit, seconds)
KGRADE_BINARY_FIELDS(NeededCard, needed, built_for)
KGRADE_BINARY_FIELDS(WrongShape, given, wanted)
KGRADE_BINARY_FIELDS(ProgramEnd, status, signal)
KGRADE_BINARY_FIELDS(HostTraffic, bytes_read_back, bytes_sent_after)
KGRADE_BINARY_FIELDS(MemoryTransfer, kind, offset, bytes, storage_bytes)
KGRADE_BINARY_FIELDS(SharedOptIn, requested, allowed, architecture)
KGRADE_BINARY_FIELDS(LaunchNeeds, allowed_threads, registers)
KGRADE_BINARY_FIELDS(StreamWork, kind, kernel, writes, on_default_stream)
KGRADE_BINARY_FIELDS(UnorderedWork, earlier, later)
KGRADE_BINARY_FIELDS(BarrierSpan, barriers_passed, begins_at, end, ends_at)
KGRADE_BINARY_FIELDS(BadAccess, bytes, straddles_end, address)
KGRADE_BINARY_FIELDS(UnsetValue, kind, name, where, made_at, host_site)
KGRADE_BINARY_FIELDS(EmulatorGap, feature, name, syntax_error, limit)
/// Without what `analysis` adds, which no worker has.
template <>
struct BinaryFields<WrongOutput> {
    template <class Archive, class Value>
    static void visit(Archive& archive, Value& wrong) {
        archive.fields(wrong.elements, wrong.compared, wrong.got, wrong.want, wrong.allowed_error, wrong.ignored,
                       wrong.unchanged);
    }
};
KGRADE_BINARY_FIELDS(TooFast, milliseconds, floor_milliseconds)
KGRADE_BINARY_FIELDS(StoredWords, message, advice, detail)
KGRADE_BINARY_FIELDS(Clue, sign, where, name, code, other, value, bound, unexplained)
KGRADE_BINARY_FIELDS(Finding, cause, subject, evidence, where, related, kind, severity, count, host_site,
                     related_host_site, cases, source, related_source, hidden, costs_speed_only, function, clue,
                     is_root, folded)

// Answers.
KGRADE_BINARY_FIELDS(LineCounts, where, instructions, active_lanes, global_loads, global_stores, load_sectors,
                     store_sectors, ideal_sectors, shared_requests, bank_conflicts, constant_requests, cache_lines,
                     threads)
KGRADE_BINARY_FIELDS(KernelProfile, kernel, grid, block, launches, registers, shared_bytes, spill_bytes, occupancy,
                     lines, threads, storing_threads)
KGRADE_BINARY_FIELDS(WarpRequest, where, launch, actor, storage, element_bytes, lane_bytes, lead, lanes, offsets, cost,
                     least_cost, sizes)
KGRADE_BINARY_FIELDS(FinishedElements, output, indices)
template <>
struct BinaryFields<Workload> {
    template <class Archive, class Value>
    static void visit(Archive& archive, Value& workload) {
        for (const Tally& tally : tallies) archive.fields(workload.*tally.count);
    }
};
KGRADE_BINARY_FIELDS(LineWorkload, where, workload)
KGRADE_BINARY_FIELDS(CriticalPath, load_waits, cycles)
KGRADE_BINARY_FIELDS(Overlap, distance, share)
KGRADE_BINARY_FIELDS(BufferUse, kind, buffer_bytes, sectors, lines, runs, share_of_waits, reuse, overlaps)
KGRADE_BINARY_FIELDS(KernelResources, registers, shared_bytes, local_bytes, spill_bytes)
KGRADE_BINARY_FIELDS(Reuse, lines_between, sectors)
KGRADE_BINARY_FIELDS(LaunchCounts, kernel, grid, block, launches, resources, code_size, busy_blocks, longest_block,
                     path, workload, buffers, lines)
KGRADE_BINARY_FIELDS(TransferCounts, operations, bytes_read, bytes_written, bytes_uploaded, bytes_read_back)
KGRADE_BINARY_FIELDS(CallCounts, launches, transfers, launches_may_overlap)
template <>
constexpr bool goes_in_bulk<TraceStep> = true;
template <>
constexpr bool goes_in_bulk<ByteRun> = true;
KGRADE_BINARY_FIELDS(Detour, left, right, thread, line, access_line, place, offset, held, within, tested,
                     tested_indices, address_indices, bytes, writes, ends_loop, is_compared)
KGRADE_BINARY_FIELDS(Snapshot, place, data, runs)
KGRADE_BINARY_FIELDS(TracedPlace, storage, bytes, is_given)
KGRADE_BINARY_FIELDS(TracedTransfer, kind, place, offset, bytes, host_site, first_later_step, carried)
KGRADE_BINARY_FIELDS(TracedBlock, launch, index)
KGRADE_BINARY_FIELDS(TracedLaunch, launch, host_site)
KGRADE_BINARY_FIELDS(Trace, steps, lines, transfers, places, launches, blocks, detours, has_every_detour, remains)
KGRADE_BINARY_FIELDS(Observations, findings, profiles, checks, milliseconds, techniques, clock_ghz, finished,
                     copy_milliseconds, counts, warp_requests, trace)
KGRADE_BINARY_FIELDS(CallReport, end, seen, launches, operations, bytes_read_back, bytes_sent_after, read_back_site,
                     sent, steering, read_back, handed_in, traced)
KGRADE_BINARY_FIELDS(Comparison, unwritten, wrong, gross, first_unwritten, first_wrong, error_squares, want_squares)
KGRADE_BINARY_FIELDS(Answer, error, cards, data, comparison, call, contention)

namespace {

constexpr std::uint64_t longest_message = 16 * gibibyte;

template <class Message>
bool send_message(int socket, const Message& message) {
    BinaryWriter writer;
    writer.write(message);
    const std::uint64_t length = writer.bytes().size();
    if (send_all(socket, std::as_bytes(std::span(&length, 1))) != Transfer::done) return false;
    return send_all(socket, writer.bytes()) == Transfer::done;
}

template <class Message>
std::optional<Message> receive_message(int socket) {
    std::uint64_t length = 0;
    if (receive_all(socket, std::as_writable_bytes(std::span(&length, 1))) != Transfer::done) return std::nullopt;
    if (length > longest_message) throw_garbled_message();
    Bytes bytes(length);
    if (receive_all(socket, bytes) != Transfer::done) return std::nullopt;

    BinaryReader reader(bytes);
    Message message;
    reader.read(message);
    if (!reader.at_end()) throw_garbled_message();
    return message;
}

}  // namespace

bool send_order(int socket, const Order& order) { return send_message(socket, order); }

std::optional<Order> receive_order(int socket) { return receive_message<Order>(socket); }

bool send_answer(int socket, const Answer& answer) { return send_message(socket, answer); }

std::optional<Answer> receive_answer(int socket) { return receive_message<Answer>(socket); }

}  // namespace kgrade
