#include "problem/staff_program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "problem/oracle.hpp"
#include "system/health.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

using oracle_program::Origin;
using oracle_program::Reply;
using oracle_program::Request;
using oracle_program::Task;
using ReplyOutcome = oracle_program::Outcome;

/// Some hundred times what a step of a plain loop takes.
constexpr double seconds_per_step = 1e-6;
/// Room for several copies of every array, in doubles.
constexpr std::uint64_t memory_per_element = 64;

template <class Message>
void send_message(StaffProcess& process, const Message& message) {
    process.send(std::as_bytes(std::span(&message, 1)));
}

void send_call(StaffProcess& process, const Request& request, const StaffCall& call) {
    send_message(process, request);
    for (const StaffCall::Passed& array : call.arrays()) {
        send_message(process, array.source);
        if (array.source.origin == Origin::bytes) process.send(array.values->bytes);
    }
    process.send(std::as_bytes(call.indices));
    process.send(std::as_bytes(std::span(call.pattern)));
    process.send(std::as_bytes(std::span(call.changes)));
}

std::string words_for_ending(const Ending& ending) {
    switch (ending.signal) {
        case 0: return fmt::format("it ends the program, with {}", ending.describe());
        case SIGFPE: return "it divides a whole number by zero; look at the divisor's 'values', and at sizes of 0";
        case SIGSEGV:
        case SIGBUS: return "it crashes on a bad address";
        case SIGABRT: return "it aborts, as on a failed assert";
        default: return fmt::format("it is ended by {}", ending.describe());
    }
}

std::string words_for_stall(const Request& request) {
    const bool gives_elements = request.task == Task::range || request.task == Task::one_pass;
    return fmt::format("it {} in {:.0f} s of processor time; look for a loop that never ends",
                       gives_elements ? "gives no new element" : "does not finish", request.stalled_seconds);
}

/// What follows "the oracle".
std::string words_for_outside(const Reply& reply, const StaffCall& call) {
    const StaffCall::Passed& array = call.arrays().at(reply.source);
    std::string where = "a pointer runs past its end";
    if (reply.outcome == ReplyOutcome::bad_index) where = fmt::format("the index is {}", reply.index);
    return fmt::format("{} outside {} when {}: {}, and {} has {}", array.is_writable ? "goes" : "reads", array.name,
                       call.when(), where, array.name, counted(array.source.count, "element"));
}

std::string words_for_fault(StaffProcess& process, const Reply& reply, const Request& request, const StaffCall& call) {
    const auto fails = [&](const std::string& cause) { return fmt::format("fails when {}: {}", call.when(), cause); };
    switch (reply.outcome) {
        case ReplyOutcome::bad_index:
        case ReplyOutcome::past_the_end: return words_for_outside(reply, call);
        case ReplyOutcome::stored_outside:
            return fails("it stores outside its output; element `at` belongs at index `at - first`");
        case ReplyOutcome::stalled: return fails(words_for_stall(request));
        case ReplyOutcome::asleep:
            return fails("it sleeps or waits, and gives no answer; look for a lock or a read that never returns");
        case ReplyOutcome::out_of_memory:
            return fails(
                fmt::format("it runs out of memory, of which it may have {} MB", request.memory_bytes / mebibyte));
        case ReplyOutcome::refused: return fails(reply.text);
        case ReplyOutcome::threw: return fails(fmt::format("it throws an exception: {}", reply.text));
        case ReplyOutcome::answered:
        case ReplyOutcome::working:
        case ReplyOutcome::ending: break;
    }
    const Ending ending = process.ending();
    if (ending.signal == SIGKILL) require_healthy_machine();
    return fails(words_for_ending(ending));
}

}  // namespace

StaffCall::Passed& StaffCall::lend(std::string name, const Array& values) {
    Passed& array = zeros(std::move(name), values.type, values.count());
    array.source.origin = values.is_recipe_only() ? Origin::recipe : Origin::bytes;
    array.source.recipe = values.recipe.value_or(Recipe{});
    array.values = &values;
    return array;
}

StaffCall::Passed& StaffCall::give(std::string name, Array values) {
    return lend(std::move(name), owned_.emplace_back(std::move(values)));
}

StaffCall::Passed& StaffCall::zeros(std::string name, ElementType type, std::uint64_t count) {
    const oracle_program::Source source{.sent_type = type, .held_type = staff_element_type(type), .count = count};
    arrays_.push_back({.name = std::move(name), .source = source});
    return arrays_.back();
}

StaffCall::Passed& StaffCall::argument(const Argument& one, const Sizes& sizes, const Arrays& inputs) {
    if (one.kind != ArgumentKind::size) return lend(one.name, inputs.at(one.name));
    const double size[] = {static_cast<double>(sizes.at(one.name))};
    return give(one.name, Array::from_values(size_element_type, {}, size));
}

StaffProgram::StaffProgram(const Toolchain& toolchain, StaffSource source, const StaffEntry& entry,
                           const StaffLimits& limits)
    : source_(std::move(source)),
      role_(entry.role),
      limits_(limits),
      program_(build_staff_program(toolchain, source_, entry)) {}

Request StaffProgram::completed_request(const StaffCall& call) const {
    std::uint64_t elements = call.request.output_count;
    for (const StaffCall::Passed& array : call.arrays()) elements += array.source.count;
    Request request = call.request;
    request.sources = static_cast<int>(call.arrays().size());
    request.index_count = call.indices.size();
    request.pattern_bytes = call.pattern.size();
    request.change_count = call.changes.size();
    // Before its first element, it may pass over every array.
    request.stalled_seconds = limits_.stalled_seconds + seconds_per_step * (call.flops + static_cast<double>(elements));
    request.memory_bytes = std::min(limits_.memory_bytes + memory_per_element * elements, limits_.most_memory_bytes);
    if (call.show_share) request.seconds_between_reports = limits_.seconds_between_reports;
    return request;
}

StaffReply StaffProgram::run(const StaffCall& call) const {
    throw_if_interrupted();
    // Whatever is thrown from here on takes the process with it.
    std::unique_ptr<StaffProcess> process = take_process();
    send_call(*process, completed_request(call), call);

    Reply reply;
    while (true) {
        receive(*process, std::as_writable_bytes(std::span(&reply, 1)), call);
        if (reply.outcome != ReplyOutcome::working) break;
        call.show_share(reply.share);
    }
    if (reply.outcome != ReplyOutcome::answered) fail(*process, reply, call);
    StaffReply result{.seconds = reply.seconds};
    for (int parcel = 0; parcel < reply.parcels; ++parcel) {
        std::uint64_t length = 0;
        receive(*process, std::as_writable_bytes(std::span(&length, 1)), call);
        receive(*process, result.parcels.emplace_back(length), call);
    }
    // A call that only describes it has changed nothing.
    if (call.request.task != Task::range && call.request.task != Task::describe) return result;
    const std::lock_guard lock(idle_guard_);
    idle_.push_back(std::move(process));
    return result;
}

void StaffProgram::receive(StaffProcess& process, std::span<std::byte> data, const StaffCall& call) const {
    if (data.empty() || process.receive(data, limits_.asleep_seconds)) return;
    fail(process, {.outcome = ReplyOutcome::ending}, call);
}

void StaffProgram::fail(StaffProcess& process, const Reply& reply, const StaffCall& call) const {
    const std::string fault = words_for_fault(process, reply, completed_request(call), call);
    std::size_t line = reply.line;
    if (line == 0) line = staff_line_at(program_, role_, std::span(reply.frames).first(reply.frame_count));
    throw OracleError(fmt::format("{}: the {} {}", source_.place(line), role_, fault));
}

std::unique_ptr<StaffProcess> StaffProgram::take_process() const {
    const std::lock_guard lock(idle_guard_);
    if (idle_.empty()) return std::make_unique<StaffProcess>(program_, role_);
    std::unique_ptr<StaffProcess> process = std::move(idle_.back());
    idle_.pop_back();
    return process;
}

}  // namespace kgrade
