#include "emulator/machine/meeting.hpp"

#include <span>
#include <vector>

#include "emulator/machine/grid.hpp"

namespace kgrade::emulator {
namespace {

/// The lanes that one waits for. The forms without `.sync` have no mask, and take whichever lanes are `here`.
LaneMask members(const Warp& warp, const Instruction& in, unsigned lane, LaneMask here) {
    if (!in.e) return here;
    return (warp.read(in.e, lane) | lane_bit(lane)) & warp.alive;
}

void bring_operands(Warp& warp, std::span<const Path> paths) {
    Meeting& meeting = warp.grid.meeting;
    meeting.lanes = 0;
    for (const Path& path : paths) {
        const Instruction& in = warp.instruction_at(path.pc);
        meeting.lanes |= path.lanes;
        for (const unsigned lane : EachLane{path.lanes}) {
            meeting.values[lane] = warp.read(in.a, lane);
            meeting.origins[lane] = warp.origin(in.a, lane, in);
            meeting.lineages[lane] = warp.lineage(in.a.row, lane);
        }
    }
}

void hold_meeting(Warp& warp, std::span<const Path> paths) {
    bring_operands(warp, paths);
    Meeting& meeting = warp.grid.meeting;
    LaneMask announced = 0;
    for (const Path& path : paths) {
        const Instruction& in = warp.instruction_at(path.pc);
        warp.grid.notify(&Observer::came_to_meet, warp, in, path.lanes);
        for (const unsigned lane : EachLane{path.lanes}) {
            const LaneMask named = members(warp, in, lane, path.lanes);
            const LaneMask group = named & meeting.lanes;
            if (!has_lane(announced, lane)) warp.grid.notify(&Observer::lanes_met, warp, in, group, named & ~group);
            announced |= group;
            meeting.groups[lane] = group;
        }
        trace_lineage(warp, in, path.lanes);
        if (Follower* follower = warp.grid.machine.follower) {
            follower->follow(warp, in, path.lanes);
        } else {
            in.run(warp, in, path.lanes);
        }
        warp.park({path.pc + 1, path.lanes});
    }
}

/// The lanes that wait at instructions which can meet this one.
LaneMask waiting_alike(const Warp& warp, const Instruction& in) {
    LaneMask lanes = 0;
    for (const Path& path : warp.paths) {
        if (path.state == Path::at_meeting && warp.instruction_at(path.pc).detail == in.detail) lanes |= path.lanes;
    }
    return lanes;
}

/// Those of `candidates` whose members are all candidates too, and wait at an instruction like their own.
LaneMask with_all_members(const Warp& warp, LaneMask candidates) {
    LaneMask kept = 0;
    for (const Path& path : warp.paths) {
        if (path.state != Path::at_meeting) continue;
        const Instruction& in = warp.instruction_at(path.pc);
        const LaneMask available = waiting_alike(warp, in) & candidates;
        for (const unsigned lane : EachLane{path.lanes & candidates}) {
            if (has_all(available, members(warp, in, lane, path.lanes))) kept |= lane_bit(lane);
        }
    }
    return kept;
}

/// The largest set of waiting lanes in which each has all its members.
LaneMask satisfied_lanes(const Warp& warp) {
    LaneMask lanes = all_lanes;
    while (true) {
        const LaneMask kept = with_all_members(warp, lanes);
        if (kept == lanes) return lanes;
        lanes = kept;
    }
}

/// Null if no lane waits at a meeting.
const Path* earliest_waiting(const Warp& warp) {
    const Path* earliest = nullptr;
    for (const Path& path : warp.paths) {
        if (path.state != Path::at_meeting) continue;
        if (earliest == nullptr || path.pc < earliest->pc) earliest = &path;
    }
    return earliest;
}

std::vector<Path> take_paths(Warp& warp, LaneMask lanes) {
    std::vector<Path> taken;
    for (Path& path : warp.paths) {
        if ((path.lanes & lanes) != 0) taken.push_back({path.pc, path.lanes & lanes});
        path.lanes &= ~lanes;
    }
    std::erase_if(warp.paths, [](const Path& path) { return path.lanes == 0; });
    return taken;
}

}  // namespace

void arrive_at_meeting(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    warp.require_set(instruction, instruction.e, lanes, Use::branch);
    LaneMask needed = 0;
    for (const unsigned lane : EachLane{lanes}) needed |= members(warp, instruction, lane, lanes);

    const Path path{warp.pc_of(instruction), lanes, Path::at_meeting};
    if (needed == lanes) {
        hold_meeting(warp, {&path, 1});
    } else {
        warp.park(path);
    }
}

bool settle_meetings(Warp& warp) {
    const Path* earliest = earliest_waiting(warp);
    if (earliest == nullptr) return false;
    LaneMask lanes = satisfied_lanes(warp);
    if (lanes == 0) {
        if (warp.has_path(Path::polling) || warp.has_path(Path::stranded)) return false;
        // A mask names lanes that will never come. Cards usually go on without them, and so does the emulator.
        lanes = earliest->lanes;
    }
    hold_meeting(warp, take_paths(warp, lanes));
    return true;
}

}  // namespace kgrade::emulator
