#include "emulator/checks/race_verdict.hpp"

#include <fmt/core.h>

#include "emulator/checks/wording.hpp"
#include "emulator/instructions/atomic.hpp"
#include "emulator/instructions/barrier.hpp"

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

const char* verb(const Party& party) {
    return party.kind == AccessKind::load     ? "reads"
           : party.kind == AccessKind::update ? "atomically updates"
                                              : "writes";
}

const char* advice_for(const Conflict& conflict, Severity severity, bool shared) {
    if (conflict.same_value) {
        return "That does no harm while the values are equal, but the work is done twice. If it is not meant, test "
               "each index against its own dimension.";
    }
    if (either(conflict, is_speculative)) {
        return "If the reading thread uses that value, put __syncthreads() between the two. If a test keeps it from "
               "doing so, the compiler moved the read and nothing is wrong.";
    }
    if (severity == Severity::warning && same_warp(conflict)) {
        return "Older textbooks count on a warp's threads running in lockstep, which cards since Volta (2017) no "
               "longer promise. Put __syncwarp() between each step's reads and its writes, or use __shfl_down_sync.";
    }
    if (severity == Severity::warning) {
        return "volatile makes each access reach memory, but does not make one thread wait for another. Use "
               "__syncthreads() within a block, and atomics with __threadfence() between blocks.";
    }
    if (!same_block(conflict)) {
        return "Blocks run in any order, and __syncthreads() does not reach across them. Give each element to one "
               "thread, combine results with atomicAdd after a cudaMemset, or split the work into two launches.";
    }
    if (conflict.earlier.kind == AccessKind::store && conflict.later.kind == AccessKind::store) {
        return "Which value stays is a matter of timing. Give each thread an element of its own, or combine their "
               "values with a reduction or atomicAdd.";
    }
    if (same_warp(conflict)) {
        return "Even the threads of one warp need __syncthreads() or __syncwarp() between a write and another "
               "thread's access. If they all add to one element, use atomicAdd or a reduction.";
    }
    return shared ? "Put __syncthreads() between the two. A loop that refills a tile needs one after the tile is "
                    "written, and another after it has been read."
                  : "Put __syncthreads() between the two, or combine the threads' values with atomicAdd.";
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
    const Party &later = conflict.later, &earlier = conflict.earlier;
    Finding finding{.kind = FindingKind::race,
                    .severity = severity,
                    .where = lines[later.instruction.line],
                    .related = lines[earlier.instruction.line],
                    .advice = advice_for(conflict, severity, access.region->kind == Region::Kind::shared)};
    const auto name = [&](const Party& party) {
        return thread_name(grid, party.moment.thread) + " of " + block_name(grid, grid.block_index(party.moment.block));
    };
    const std::string other = same_block(conflict) ? thread_name(grid, earlier.moment.thread) : name(earlier);
    const std::string element = element_name(*access.region, access.page->offset + offset, access.request.bytes);
    const std::string line =
        finding.related == finding.where ? "the same line" : line_name(finding.related, finding.where);
    finding.message =
        conflict.same_value
            ? fmt::format("{} writes {}, and {} writes the same value there on {}", name(later), element, other, line)
            : fmt::format("{} {} {}, and {} {} it on {}, with nothing to say which comes first", name(later),
                          verb(later), element, other, verb(earlier), line);
    return finding;
}

}  // namespace kgrade::emulator
