// What the lanes of a warp do together. Each lane waits for the live lanes in its mask, which may meet it at another
// instruction of the same kind.
#include "emulator/instructions/collective.hpp"

#include "emulator/instructions/families.hpp"
#include "emulator/instructions/numbers.hpp"
#include "emulator/machine/grid.hpp"

namespace kgrade::emulator {
namespace {

using u64 = std::uint64_t;

enum CollectiveMode : std::uint8_t {
    shuffle_up,
    shuffle_down,
    shuffle_butterfly,
    shuffle_index,
    vote_all,
    vote_any,
    vote_uniform,
    ballot,
    match_any,
    match_all,
    reduce_add,
    reduce_min,
    reduce_max,
    reduce_and,
    reduce_or,
    reduce_xor,
    synchronise,
    elect,
};

/// What the lanes that have met bring with them.
struct Meeting {
    LaneMask lanes = 0;
    std::array<u64, warp_size> values;
    std::array<Origin, warp_size> origins;
};

struct Answer {
    u64 value = 0;
    bool flag = false;
    Origin origin = is_set;
};

/// The forms without `.sync` have no mask, and take whichever lanes are there.
LaneMask members(const Warp& warp, const Instruction& in, unsigned lane, LaneMask here) {
    return in.e ? (warp.read(in.e, lane) | lane_bit(lane)) & warp.alive : here;
}

Answer shuffle(Warp& warp, const Instruction& in, const Meeting& meeting, unsigned lane) {
    const int self = static_cast<int>(lane);
    const int step = static_cast<int>(warp.read(in.b, lane) & 31);
    const u64 control = warp.read(in.c, lane);
    const int segment = static_cast<int>(control >> 8 & 31);
    const int bound = (self & segment) | (static_cast<int>(control & 31) & ~segment);
    const int wanted =
        std::array{self - step, self + step, self ^ step, (self & segment) | (step & ~segment)}.at(in.mode);
    const bool valid = in.mode == shuffle_up ? wanted >= bound : wanted <= bound;
    const unsigned from = valid ? wanted : lane;
    if ((meeting.lanes & lane_bit(from)) == 0) {
        return {0, valid, warp.grid.origin(UnsetKind::absent_lane, warp.where(in, lane))};
    }
    const Origin index_origin = warp.origin(in.b, lane, in);
    return {meeting.values[from], valid, index_origin != is_set ? index_origin : meeting.origins[from]};
}

u64 reduce(const Instruction& in, u64 a, u64 b) {
    switch (in.mode) {
        case reduce_add: return a + b;
        case reduce_min: return is_less(a, b, in.type) ? a : b;
        case reduce_max: return is_less(a, b, in.type) ? b : a;
        case reduce_and: return a & b;
        case reduce_or: return a | b;
        default: return a ^ b;
    }
}

Answer combine(const Instruction& in, const Meeting& meeting, unsigned lane, LaneMask group) {
    Answer answer{meeting.values[lane]};
    LaneMask yes = 0, same = 0;
    for (const unsigned other : EachLane{group}) {
        const u64 value = meeting.values[other];
        if (value != 0) yes |= lane_bit(other);
        if (value == meeting.values[lane]) same |= lane_bit(other);
        if (other != lane) answer.value = reduce(in, answer.value, value);
        if (meeting.origins[other] != is_set) answer.origin = meeting.origins[other];
    }
    switch (in.mode) {
        case vote_all: answer.value = yes == group; break;
        case vote_any: answer.value = yes != 0; break;
        case vote_uniform: answer.value = same == group; break;
        case ballot: answer.value = yes; break;
        case match_any: answer.value = same; break;
        case match_all: return {same == group ? group : 0, same == group, answer.origin};
        case elect: return {first_lane(group), first_lane(group) == lane};
        default: break;
    }
    return answer;
}

void complete(Warp& warp, std::span<const Path> paths) {
    const auto& code = warp.grid.program.code;
    Meeting meeting;
    for (const Path& path : paths) {
        const Instruction& in = code[path.pc];
        meeting.lanes |= path.lanes;
        for (const unsigned lane : EachLane{path.lanes}) {
            meeting.values[lane] = warp.read(in.a, lane);
            meeting.origins[lane] = warp.origin(in.a, lane, in);
        }
    }
    LaneMask announced = 0;
    for (const Path& path : paths) {
        const Instruction& in = code[path.pc];
        for (const unsigned lane : EachLane{path.lanes}) {
            const LaneMask named = members(warp, in, lane, path.lanes), group = named & meeting.lanes;
            if ((announced & lane_bit(lane)) == 0)
                warp.grid.notify(&Observer::lanes_met, warp, in, group, named & ~group);
            announced |= group;
            if (in.mode == synchronise) continue;
            const bool shuffles = in.mode <= shuffle_index;
            const Answer answer = shuffles ? shuffle(warp, in, meeting, lane) : combine(in, meeting, lane, group);
            warp.write(in.d, lane, answer.value, answer.origin);
            for (const RowId flag : in.rows) {
                warp.write({flag, Operand::predicate}, lane, answer.flag, shuffles ? is_set : answer.origin);
            }
            warp.grid.work += shuffles ? 1 : 8;
        }
        warp.park({path.pc + 1, path.lanes});
    }
}

void run_collective(Warp& warp, const Instruction& in, LaneMask lanes) {
    if (const LaneMask unset = warp.unset(in.e) & lanes) warp.grid.use_unset(warp, in, in.e, unset, Use::branch);
    LaneMask needed = 0;
    for (const unsigned lane : EachLane{lanes}) needed |= members(warp, in, lane, lanes);
    const Path path{warp.pc_of(in), lanes, Path::at_collective};
    if (needed == lanes) return complete(warp, {&path, 1});
    warp.park(path);
}

void run_active_mask(Warp& warp, const Instruction& in, LaneMask lanes) {
    for (const unsigned lane : EachLane{lanes}) warp.write(in.d, lane, lanes);
}

/// The largest set of waiting lanes in which each has all its members, at its own kind of instruction.
LaneMask satisfied_lanes(const Warp& warp) {
    const auto& code = warp.grid.program.code;
    std::array<LaneMask, elect + 1> waiting{};
    for (const Path& path : warp.paths) {
        if (path.state == Path::at_collective) waiting.at(code[path.pc].mode) |= path.lanes;
    }
    for (bool shrunk = true; shrunk;) {
        shrunk = false;
        for (const Path& path : warp.paths) {
            if (path.state != Path::at_collective) continue;
            LaneMask& kind = waiting.at(code[path.pc].mode);
            for (const unsigned lane : EachLane{path.lanes & kind}) {
                if ((members(warp, code[path.pc], lane, path.lanes) & ~kind) == 0) continue;
                kind &= ~lane_bit(lane);
                shrunk = true;
            }
        }
    }
    LaneMask lanes = 0;
    for (const LaneMask kind : waiting) lanes |= kind;
    return lanes;
}

}  // namespace

bool is_shuffle(const Instruction& in) { return in.run == run_collective && in.mode <= shuffle_index; }

bool settle_collectives(Warp& warp) {
    const Path* lowest = nullptr;
    bool polling = false;
    for (const Path& path : warp.paths) {
        polling = polling || path.state == Path::polling;
        if (path.state == Path::at_collective && (lowest == nullptr || path.pc < lowest->pc)) lowest = &path;
    }
    if (lowest == nullptr) return false;
    LaneMask lanes = satisfied_lanes(warp);
    if (lanes == 0 && polling) return false;
    // A mask names lanes that will never come. Cards usually go on without them, and so does the emulator.
    if (lanes == 0) lanes = lowest->lanes;
    std::vector<Path> met;
    for (Path& path : warp.paths) {
        if ((path.lanes & lanes) != 0) met.push_back({path.pc, path.lanes & lanes});
        path.lanes &= ~lanes;
    }
    std::erase_if(warp.paths, [](const Path& path) { return path.lanes == 0; });
    complete(warp, met);
    return true;
}

bool decode_collective(Decoder& decoder) {
    const std::string_view name = decoder.name();
    Instruction in{.run = run_collective, .flow = Flow::pause};
    Type result = ptx::b32;
    if (name == "activemask") {
        decoder.emit({.run = run_active_mask, .d = decoder.destination(0, decoder.take_type())});
        return true;
    }
    if (name == "shfl") {
        in.mode = shuffle_up + decoder.require_one_of({"up", "down", "bfly", "idx"});
        in.a = decoder.source(1, decoder.take_type());
        in.b = decoder.source(2, ptx::b32);
        in.c = decoder.source(3, ptx::b32);
    } else if (name == "vote") {
        in.mode = vote_all + decoder.require_one_of({"all", "any", "uni", "ballot"});
        result = decoder.take_type();
        in.a = decoder.source(1, ptx::pred);
    } else if (name == "match" || name == "redux") {
        in.mode = name == "match" ? match_any + decoder.require_one_of({"any", "all"})
                                  : reduce_add + decoder.require_one_of({"add", "min", "max", "and", "or", "xor"});
        in.type = decoder.take_type();
        Decoder::require(!in.type.is_float());
        in.a = decoder.source(1, in.type);
    } else if (name == "elect") {
        in.mode = elect;
    } else if (name == "bar" && decoder.take("warp")) {
        in.mode = synchronise;
    } else {
        return false;
    }
    if (decoder.take("sync")) in.e = decoder.source(decoder.count() - 1, ptx::b32);
    if (in.mode != synchronise) {
        const auto targets = decoder.items(0);
        Decoder::require(targets.size() == 1 || targets.size() == 2);
        in.d = decoder.destination(targets[0], result);
        if (targets.size() == 2) in.rows = {decoder.destination(targets[1], ptx::pred).row};
    }
    decoder.emit(in);
    return true;
}

}  // namespace kgrade::emulator
