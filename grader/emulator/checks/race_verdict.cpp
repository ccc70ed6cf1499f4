#include "emulator/checks/race_verdict.hpp"

#include <vector>

#include "emulator/instructions/atomic.hpp"
#include "emulator/instructions/mbarrier.hpp"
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
bool is_volatile_load(const Party& party) { return is_volatile(party) && party.kind == AccessKind::load; }
bool is_flag(const Party& party) { return party.instruction.is_flag; }

bool either(const Conflict& conflict, bool (*test)(const Party&)) {
    return test(conflict.earlier) || test(conflict.later);
}

/// A plain read that only gives a compare-and-swap loop its first guess, or spares a needless minimum or maximum.
bool is_peek(const Party& reader, const Party& writer) {
    if (reader.kind != AccessKind::load || writer.kind != AccessKind::update) return false;
    if (is_mbarrier(writer.instruction)) return false;
    const auto operation = writer.instruction.detail.as<AtomicOperation>();
    return operation == AtomicOperation::compare_and_swap || operation == AtomicOperation::min ||
           operation == AtomicOperation::max;
}

bool has_peek(const Conflict& conflict) {
    return is_peek(conflict.earlier, conflict.later) || is_peek(conflict.later, conflict.earlier);
}

bool swaps(const Party& party) {
    if (party.kind != AccessKind::update) return false;
    return party.instruction.detail.as<AtomicOperation>() == AtomicOperation::compare_and_swap;
}

/// A compare-and-swap tests its guess again. Nothing tests what was read before a minimum or a maximum.
std::optional<Severity> severity_with_peek(const Conflict& conflict) {
    if (either(conflict, swaps) || !either(conflict, is_plain)) return std::nullopt;
    return Severity::warning;
}

/// A volatile load knows best what its word is for.
bool is_on_flag(const Conflict& conflict) {
    if (is_volatile_load(conflict.earlier)) return is_flag(conflict.earlier);
    if (is_volatile_load(conflict.later)) return is_flag(conflict.later);
    return either(conflict, is_flag);
}

std::optional<Severity> severity_with_volatile(const Conflict& conflict) {
    if (either(conflict, is_plain)) {
        const bool is_harmful = !is_on_flag(conflict) && !same_warp(conflict) && !conflict.harmless;
        return is_harmful ? Severity::error : Severity::warning;
    }
    const bool stores_twice = conflict.harmless && conflict.earlier.kind == conflict.later.kind;
    if (is_on_flag(conflict) && !stores_twice) return std::nullopt;
    return Severity::warning;
}

Actor actor_for(const Party& party, const Grid& grid) {
    return {.thread = grid.thread_index(party.moment.thread),
            .block = grid.block_index(party.moment.block),
            .action = action_of(party.kind)};
}

Cause cause_of(const Conflict& conflict, Severity severity) {
    if (has_peek(conflict)) return Cause::race_with_peek;
    if (conflict.harmless) return Cause::race_of_equal_values;
    if (either(conflict, is_speculative)) return Cause::race_with_moved_read;
    if (severity == Severity::warning) {
        return same_warp(conflict) ? Cause::race_in_lockstep : Cause::race_through_volatile;
    }
    if (!same_block(conflict)) return Cause::race_between_blocks;
    if (conflict.earlier.kind == AccessKind::store && conflict.later.kind == AccessKind::store) {
        return Cause::race_between_writes;
    }
    return same_warp(conflict) ? Cause::race_within_warp : Cause::race_within_block;
}

}  // namespace

std::optional<Severity> severity_of(const Conflict& conflict) {
    if (has_peek(conflict)) return severity_with_peek(conflict);
    if (either(conflict, is_speculative)) return Severity::warning;
    if (either(conflict, is_volatile)) return severity_with_volatile(conflict);
    // Atomics do not race with each other.
    if (!either(conflict, is_plain)) return std::nullopt;
    return conflict.harmless ? Severity::warning : Severity::error;
}

Finding describe_race(const Conflict& conflict, Severity severity, const Access& access, std::uint32_t offset) {
    const Grid& grid = access.request.warp.grid;
    const std::vector<SourceLine>& lines = grid.program.module->lines;
    Finding finding{
        .cause = cause_of(conflict, severity),
        .where = access.request.warp.where(conflict.later.instruction, conflict.later.moment.thread % warp_size),
        .related = lines[conflict.earlier.instruction.line],
        .severity = severity};
    finding.subject.launch = launch_of(grid);
    finding.subject.actor = actor_for(conflict.later, grid);
    finding.subject.second_actor = actor_for(conflict.earlier, grid);
    const Page& page = *access.page;
    add_element(finding.subject, *access.region, page.offset + offset - page.lead, access.request.bytes,
                widest_element(access.request));
    return finding;
}

}  // namespace kgrade::emulator
