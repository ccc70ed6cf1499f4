#include "emulator/machine/hangs.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "emulator/machine/subjects.hpp"

namespace kgrade::emulator {
namespace {

/// Most loops end sooner, and are spared the digests.
constexpr std::uint64_t first_watched_turn = 4;
constexpr std::uint64_t work_per_digested_row = 4;

std::uint64_t mixed(std::uint64_t hash, Word first, Word second) {
    constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;
    constexpr int rotation = 29;
    return std::rotl((hash ^ join_words(first, second)) * golden_ratio, rotation);
}

std::uint64_t digest_of(const Warp& warp) {
    std::uint64_t hash = 0;
    for (const Row& row : warp.rows) {
        for (unsigned lane = 0; lane < warp_size; lane += 2) hash = mixed(hash, row[lane], row[lane + 1]);
    }
    for (const Path& path : warp.paths) hash = mixed(hash, path.pc, path.lanes);
    return hash;
}

/// One that runs or polls, if there is any, before one that waits for it.
const Path& busiest_path(const Warp& warp) {
    return *std::min_element(warp.paths.begin(), warp.paths.end(), [](const Path& a, const Path& b) {
        return std::pair(a.state, a.pc) < std::pair(b.state, b.pc);
    });
}

/// The branch that closes the loop round `pc`, which carries the line of its `for` or `while`. Outside any loop, the
/// instruction itself.
const Instruction& loop_closer(const Program& program, Pc pc) {
    for (Pc later = pc; later < program.code.size(); ++later) {
        const Instruction& instruction = program.code[later];
        if (instruction.flow == Flow::branch && instruction.target <= pc) return instruction;
    }
    return program.code[pc];
}

/// Threads that wait for those are not at fault, and the refusal that stranded them is in the log.
void halt_if_stranded(const Grid& grid) {
    if (grid.has_stranded_lanes) throw Halt{};
}

}  // namespace

void watch_for_cycle(Warp& warp) {
    CycleWatch& watch = warp.watch;
    if (watch.progress != warp.grid.progress) watch = {.progress = warp.grid.progress, .polled = watch.polled};
    ++watch.turns;
    // A warp with a stack has state outside its registers, so nothing is proven about it.
    if (watch.turns < first_watched_turn || warp.stack || !warp.calls.empty()) return;

    const std::uint64_t digest = digest_of(warp);
    warp.grid.work += warp.rows.size() * work_per_digested_row;
    watch.stuck = watch.turns > first_watched_turn && digest == watch.digest;
    if (std::has_single_bit(watch.turns)) watch.digest = digest;
    if (watch.stuck && !watch.polled) report_endless(warp, Cause::endless_loop);
}

void report_endless(const Warp& warp, Cause cause) {
    halt_if_stranded(warp.grid);
    const Path& path = busiest_path(warp);
    halt_at(cause, warp, loop_closer(warp.grid.program, path.pc), first_lane(path.lanes));
}

void report_deadlock(const Block& block) {
    halt_if_stranded(block.warps.front().grid);
    Finding finding{Cause::deadlock};
    std::optional<Pc> first_wait;
    for (const Warp& warp : block.warps) {
        for (const Path& path : warp.paths) {
            const unsigned lane = first_lane(path.lanes);
            const Instruction& instruction = warp.instruction_at(path.pc);
            if (!first_wait) {
                first_wait = path.pc;
                finding = finding_at(Cause::deadlock, warp, instruction, lane);
            } else if (path.pc != *first_wait && finding.related.line == 0) {
                finding.related = warp.where(instruction, lane);
                finding.subject.second_actor = actor_of(warp, lane);
            }
        }
    }
    block.warps.front().grid.machine.halt(std::move(finding));
}

}  // namespace kgrade::emulator
