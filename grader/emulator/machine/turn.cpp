#include "emulator/machine/turn.hpp"

#include <algorithm>

#include "emulator/machine/grid.hpp"
#include "emulator/machine/meeting.hpp"

namespace kgrade::emulator {
namespace {

constexpr std::uint64_t work_per_turn = 1 << 16;
constexpr unsigned polls_before_yielding = 2;
constexpr Pc nowhere = ~Pc{0};

enum class Turn : std::uint8_t { goes_on, over };

/// The lanes to run next.
struct Leader {
    Path path{nowhere};
    Pc horizon = nowhere;  ///< Where the next ready lanes are, with which these can join.
};

/// Those of `lanes` that the instruction's guard lets through.
inline LaneMask guarded_lanes(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    if (!instruction.guard) return lanes;
    warp.require_set(instruction, instruction.guard, lanes, Use::branch);
    return lanes & warp.mask(instruction.guard);
}

/// Runs up to the horizon or the first instruction with another flow than `next`, and says where that is.
Pc run_straight(Warp& warp, Pc begin, Pc horizon, LaneMask lanes) {
    const Instruction* code = warp.grid.program.code.data();
    Follower* const follower = warp.grid.machine.follower;
    Pc pc = begin;
    for (; pc < horizon && code[pc].flow == Flow::next; ++pc) {
        const Instruction& instruction = code[pc];
        const LaneMask active = guarded_lanes(warp, instruction, lanes);
        if (active == 0) continue;
        trace_lineage(warp, instruction, active);
        if (follower != nullptr) [[unlikely]] {
            follower->follow(warp, instruction, active);
        } else {
            instruction.run(warp, instruction, active);
        }
    }
    // The instruction that stopped the run is counted with it.
    const Pc end = pc < horizon ? pc + 1 : pc;
    warp.grid.work += end - begin + 1;
    warp.grid.notify(&Observer::ran, warp, begin, end, lanes);
    return pc;
}

/// Runs lanes until they split, wait, end or reach the horizon.
Turn run_path(Warp& warp, const Leader& leader, std::uint64_t turn_end) {
    Grid& grid = warp.grid;
    const LaneMask lanes = leader.path.lanes;
    const Pc horizon = leader.horizon;
    Pc pc = leader.path.pc;
    while (true) {
        pc = run_straight(warp, pc, horizon, lanes);
        if (pc >= horizon) {
            warp.park({pc, lanes});
            return Turn::goes_on;
        }

        const Instruction& instruction = grid.program.code[pc];
        if (instruction.flow != Flow::branch) {
            const Handler handler = instruction.flow == Flow::meet ? arrive_at_meeting : instruction.run;
            handler(warp, instruction, lanes);
            return grid.work < turn_end ? Turn::goes_on : Turn::over;
        }

        const LaneMask taken = guarded_lanes(warp, instruction, lanes);
        if (grid.machine.follower != nullptr && instruction.guard) {
            grid.machine.follower->branching(warp, instruction, lanes, taken);
        }
        if (taken == 0) {
            ++pc;
            continue;
        }
        const auto split = [&](Path::State state_of_taken) {
            warp.park({instruction.target, taken, state_of_taken});
            warp.park({pc + 1, lanes & ~taken});
        };
        const bool closes_loop = instruction.target <= pc;
        if (closes_loop) {
            const bool out_of_time = grid.work >= turn_end;
            if (warp.repeated_polls >= polls_before_yielding || (out_of_time && warp.polled_this_turn)) {
                // What they wait for may come from the warp's other lanes.
                warp.repeated_polls = 0;
                split(Path::polling);
                return Turn::goes_on;
            }
            if (out_of_time) {
                warp.repeated_polls = 0;
                split(Path::ready);
                return Turn::over;
            }
        }
        if (taken != lanes || instruction.target >= horizon) {
            split(Path::ready);
            return Turn::goes_on;
        }
        pc = instruction.target;
    }
}

Turn run_leader(Warp& warp, const Leader& leader, std::uint64_t turn_end) {
    try {
        return run_path(warp, leader, turn_end);
    } catch (const Stranded& stranded) {
        warp.grid.has_stranded_lanes = true;
        warp.park({stranded.pc, stranded.lanes, Path::stranded});
        warp.park({stranded.pc, leader.path.lanes & ~stranded.lanes});
        return Turn::goes_on;
    }
}

/// It has no lanes if none is ready.
Leader find_leader(const Warp& warp) {
    Leader leader;
    for (const Path& path : warp.paths) {
        if (path.state != Path::ready) continue;
        if (path.pc == leader.path.pc) {
            leader.path.lanes |= path.lanes;
        } else if (path.pc < leader.path.pc) {
            leader.horizon = leader.path.pc;
            leader.path = path;
        } else {
            leader.horizon = std::min(leader.horizon, path.pc);
        }
    }
    return leader;
}

}  // namespace

bool run_turn(Warp& warp) {
    for (Path& path : warp.paths) {
        if (path.state == Path::polling) path.state = Path::ready;
    }
    warp.polled_this_turn = false;

    const std::uint64_t turn_end = warp.grid.work + work_per_turn;
    bool ran = false;
    while (true) {
        const Leader leader = find_leader(warp);
        if (leader.path.lanes != 0) {
            std::erase_if(warp.paths, [&](const Path& path) { return (path.lanes & leader.path.lanes) != 0; });
            if (run_leader(warp, leader, turn_end) == Turn::over) return true;
        } else if (!settle_meetings(warp)) {
            return ran;
        }
        ran = true;
    }
}

}  // namespace kgrade::emulator
