#include "emulator/checks/race_verdict.hpp"

#include "emulator/instructions/atomic.hpp"
#include "emulator/instructions/barrier.hpp"
#include "emulator/machine/subjects.hpp"

namespace kgrade::emulator {
namespace {

bool same_block(const Conflict& conflict) { return conflict.earlier.moment.block == conflict.later.moment.block; }

bool same_warp(const Conflict& conflict) {
    return same_block(conflict) &&
           conflict.earlier.moment.thread / warp_size == conflict.later.moment.thread / warp_size;
}

bool is_volatile(const Party& party) { return party.instruction.ordering == Ordering::is_volatile; }
bool is_speculative(const Party& party) { return party.instruction.speculative; }
bool is_plain(const Party& party) { return party.instruction.ordering == Ordering::plain; }

bool either(const Conflict& conflict, bool (*test)(const Party&)) {
    return test(conflict.earlier) || test(conflict.later);
}

/// A plain read that only gives a compare-and-swap loop its first guess, or spares a needless minimum or maximum.
bool is_peek(const Party& reader, const Party& writer) {
    if (reader.kind != AccessKind::load || writer.kind != AccessKind::update || is_mbarrier(writer.instruction))
        return false;
    const auto operation = static_cast<AtomicOperation>(writer.instruction.mode);
    return operation == AtomicOperation::compare_and_swap || operation == AtomicOperation::min ||
           operation == AtomicOperation::max;
}

Action action_of(const Party& party) {
    if (party.kind == AccessKind::load) return Action::read;
    return party.kind == AccessKind::update ? Action::update : Action::write;
}

Cause cause_of(const Conflict& conflict, Severity severity) {
    if (conflict.same_value) return Cause::race_of_equal_values;
    if (either(conflict, is_speculative)) return Cause::race_with_moved_read;
    if (severity == Severity::warning)
        return same_warp(conflict) ? Cause::race_in_lockstep : Cause::race_through_volatile;
    if (!same_block(conflict)) return Cause::race_between_blocks;
    if (conflict.earlier.kind == AccessKind::store && conflict.later.kind == AccessKind::store) {
        return Cause::race_between_writes;
    }
    return same_warp(conflict) ? Cause::race_within_warp : Cause::race_within_block;
}

}  // namespace

std::optional<Severity> severity_of(const Conflict& conflict) {
    if (is_peek(conflict.earlier, conflict.later) || is_peek(conflict.later, conflict.earlier)) return std::nullopt;
    if (either(conflict, is_speculative)) return Severity::warning;
    if (!either(conflict, is_volatile)) {
        if (!either(conflict, is_plain)) return std::nullopt;
        return conflict.same_value ? Severity::warning : Severity::error;
    }
    // Flags and counters are whole numbers, and the data of a course kernel is not.
    const bool is_data = either(conflict, [](const Party& party) { return party.instruction.type.is_float(); });
    if (!either(conflict, is_plain)) return is_data ? std::optional(Severity::warning) : std::nullopt;
    return is_data && !same_warp(conflict) && !conflict.same_value ? Severity::error : Severity::warning;
}

Finding describe_race(const Conflict& conflict, Severity severity, const Access& access, std::uint32_t offset) {
    const Grid& grid = access.request.warp.grid;
    const auto& lines = grid.program.module->lines;
    const auto actor = [&](const Party& party) {
        return Actor{grid.thread_index(party.moment.thread), grid.block_index(party.moment.block), action_of(party)};
    };
    Subject subject = subject_of(grid);
    subject.actor = actor(conflict.later);
    subject.second_actor = actor(conflict.earlier);
    add_element(subject, *access.region, access.page->offset + offset, access.request.bytes);
    return {.cause = cause_of(conflict, severity),
            .subject = std::move(subject),
            .where = lines[conflict.later.instruction.line],
            .related = lines[conflict.earlier.instruction.line],
            .severity = severity};
}

}  // namespace kgrade::emulator
