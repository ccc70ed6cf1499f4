// What the lanes of a warp do together, once the machine has let them meet. `a` is what each brings and `e` is its
// mask. `rows` holds the second result, a predicate, where there is one.
#include "emulator/instructions/collective.hpp"

#include <optional>
#include <string_view>

#include "emulator/instructions/families.hpp"
#include "emulator/instructions/numbers.hpp"
#include "emulator/machine/grid.hpp"

namespace kgrade::emulator {
namespace {

constexpr std::uint64_t work_per_shuffled_lane = 1;
constexpr std::uint64_t work_per_combined_lane = 8;

enum class Collective : std::uint8_t {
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

struct LaneAnswer {
    Bits value = 0;
    bool flag = false;
    Origin origin = is_set;
    Lineage lineage = unknown_lineage;
};

/// Empty where it would lie outside the lane's segment of the warp. `b` is the step or the index. The lowest byte of
/// `c` bounds the segment, and the next one has the bits of a lane's number that say which segment it is in.
std::optional<unsigned> shuffle_source(const Warp& warp, const Instruction& in, unsigned lane) {
    const auto lane_number = [](Bits bits) { return static_cast<int>(bits % warp_size); };
    const int self = lane_number(lane);
    const int step = lane_number(warp.read(in.b, lane));
    const Bits control = warp.read(in.c, lane);
    const int segment_bits = lane_number(control >> byte_bits);
    const int segment = self & segment_bits;
    const int bound = segment | (lane_number(control) & ~segment_bits);

    int wanted = 0;
    switch (in.detail.as<Collective>()) {
        case Collective::shuffle_up:
            if (self - step < bound) return std::nullopt;
            return self - step;
        case Collective::shuffle_down: wanted = self + step; break;
        case Collective::shuffle_butterfly: wanted = self ^ step; break;
        default: wanted = segment | (step & ~segment_bits);
    }
    if (wanted > bound) return std::nullopt;
    return wanted;
}

LaneAnswer shuffled(Warp& warp, const Instruction& in, unsigned lane) {
    const Meeting& meeting = warp.grid.meeting;
    const std::optional<unsigned> source = shuffle_source(warp, in, lane);
    const unsigned from = source.value_or(lane);
    LaneAnswer answer{.flag = source.has_value()};
    if (!has_lane(meeting.lanes, from)) {
        answer.origin = warp.grid.origin(UnsetKind::absent_lane, warp.where(in, lane));
        return answer;
    }
    answer.value = meeting.values[from];
    if (warp.lineage(in.b.row, lane) == no_lineage) answer.lineage = meeting.lineages[from];
    answer.origin = warp.origin(in.b, lane, in);
    if (answer.origin == is_set) answer.origin = meeting.origins[from];
    return answer;
}

void run_shuffle(Warp& warp, const Instruction& in, LaneMask lanes) {
    LineageRow lineages{};
    for (const unsigned lane : EachLane{lanes}) {
        const LaneAnswer answer = shuffled(warp, in, lane);
        lineages[lane] = answer.lineage;
        warp.write(in.d, lane, answer.value, answer.origin);
        for (const RowId flag : in.rows) warp.write({flag, Operand::predicate}, lane, answer.flag);
        warp.grid.work += work_per_shuffled_lane;
    }
    set_lineage(warp, in.d.row, lineages, lanes);
}

Bits reduced(const Instruction& in, const Meeting& meeting, unsigned lane) {
    const auto collective = in.detail.as<Collective>();
    Bits result = meeting.values[lane];
    for (const unsigned other : EachLane{meeting.groups[lane] & ~lane_bit(lane)}) {
        const Bits value = meeting.values[other];
        switch (collective) {
            case Collective::reduce_add: result += value; break;
            case Collective::reduce_min: result = lesser_of(result, value, in.type); break;
            case Collective::reduce_max: result = greater_of(result, value, in.type); break;
            case Collective::reduce_and: result &= value; break;
            case Collective::reduce_or: result |= value; break;
            default: result ^= value;
        }
    }
    return result;
}

LaneAnswer combined(const Instruction& in, const Meeting& meeting, unsigned lane) {
    const LaneMask group = meeting.groups[lane];
    LaneAnswer answer;
    LaneMask yes = 0;
    LaneMask same = 0;
    for (const unsigned other : EachLane{group}) {
        if (meeting.values[other] != 0) yes |= lane_bit(other);
        if (meeting.values[other] == meeting.values[lane]) same |= lane_bit(other);
        if (meeting.origins[other] != is_set) answer.origin = meeting.origins[other];
    }

    switch (in.detail.as<Collective>()) {
        case Collective::vote_all: answer.value = yes == group; break;
        case Collective::vote_any: answer.value = yes != 0; break;
        case Collective::vote_uniform: answer.value = same == group; break;
        case Collective::ballot: answer.value = yes; break;
        case Collective::match_any: answer.value = same; break;
        case Collective::match_all:
            answer.flag = same == group;
            if (answer.flag) answer.value = group;
            break;
        case Collective::elect:
            answer.value = first_lane(group);
            answer.flag = lane == first_lane(group);
            break;
        default: answer.value = reduced(in, meeting, lane);
    }
    return answer;
}

void run_combination(Warp& warp, const Instruction& in, LaneMask lanes) {
    for (const unsigned lane : EachLane{lanes}) {
        const LaneAnswer answer = combined(in, warp.grid.meeting, lane);
        warp.write(in.d, lane, answer.value, answer.origin);
        for (const RowId flag : in.rows) warp.write({flag, Operand::predicate}, lane, answer.flag, answer.origin);
        warp.grid.work += work_per_combined_lane;
    }
}

/// The meeting is all that `__syncwarp` does.
void run_syncwarp(Warp&, const Instruction&, LaneMask) {}

void run_active_mask(Warp& warp, const Instruction& in, LaneMask lanes) {
    for (const unsigned lane : EachLane{lanes}) warp.write(in.d, lane, lanes);
}

/// Adds the mask, which is the last operand.
void emit_meeting(Decoder& decoder, Instruction& in) {
    in.flow = Flow::meet;
    if (decoder.take("sync")) in.e = decoder.source(decoder.count() - 1, ptx::b32);
    decoder.emit(in);
}

/// Adds the results too, which are written `d` or `d|p`.
void emit_meeting_with_result(Decoder& decoder, Instruction& in, Type result) {
    const auto targets = decoder.items(0);
    Decoder::require(targets.size() == 1 || targets.size() == 2);
    in.d = decoder.destination(targets[0], result);
    if (targets.size() == 2) in.rows.push_back(decoder.destination(targets[1], ptx::pred).row);
    emit_meeting(decoder, in);
}

void decode_shuffle(Decoder& decoder) {
    Instruction in{.run = run_shuffle,
                   .a = decoder.source(1, decoder.take_type()),
                   .b = decoder.source(2, ptx::b32),
                   .c = decoder.source(3, ptx::b32)};
    in.detail = decoder.require_choice<Collective>({{"up", Collective::shuffle_up},
                                                    {"down", Collective::shuffle_down},
                                                    {"bfly", Collective::shuffle_butterfly},
                                                    {"idx", Collective::shuffle_index}});
    emit_meeting_with_result(decoder, in, ptx::b32);
}

void decode_vote(Decoder& decoder) {
    Instruction in{.run = run_combination, .a = decoder.source(1, ptx::pred)};
    in.detail = decoder.require_choice<Collective>({{"all", Collective::vote_all},
                                                    {"any", Collective::vote_any},
                                                    {"uni", Collective::vote_uniform},
                                                    {"ballot", Collective::ballot}});
    emit_meeting_with_result(decoder, in, decoder.take_type());
}

void decode_combination_of_integers(Decoder& decoder, Collective collective) {
    const Type type = decoder.take_type();
    Decoder::require(!type.is_float());
    Instruction in{.run = run_combination, .a = decoder.source(1, type), .type = type, .detail = collective};
    emit_meeting_with_result(decoder, in, ptx::b32);
}

Collective take_match(Decoder& decoder) {
    return decoder.require_choice<Collective>({{"any", Collective::match_any}, {"all", Collective::match_all}});
}

Collective take_reduction(Decoder& decoder) {
    return decoder.require_choice<Collective>({{"add", Collective::reduce_add},
                                               {"min", Collective::reduce_min},
                                               {"max", Collective::reduce_max},
                                               {"and", Collective::reduce_and},
                                               {"or", Collective::reduce_or},
                                               {"xor", Collective::reduce_xor}});
}

}  // namespace

bool is_shuffle(const Instruction& in) { return in.run == run_shuffle; }

unsigned lane_shuffled_to(const Warp& warp, const Instruction& in, unsigned lane) {
    return shuffle_source(warp, in, lane).value_or(lane);
}

bool decode_collective(Decoder& decoder) {
    const std::string_view name = decoder.name();
    if (name == "activemask") {
        decoder.emit({.run = run_active_mask, .d = decoder.destination(0, decoder.take_type())});
    } else if (name == "shfl") {
        decode_shuffle(decoder);
    } else if (name == "vote") {
        decode_vote(decoder);
    } else if (name == "match") {
        decode_combination_of_integers(decoder, take_match(decoder));
    } else if (name == "redux") {
        decode_combination_of_integers(decoder, take_reduction(decoder));
    } else if (name == "elect") {
        Instruction in{.run = run_combination, .detail = Collective::elect};
        emit_meeting_with_result(decoder, in, ptx::b32);
    } else if (name == "bar" && decoder.take("warp")) {
        Instruction in{.run = run_syncwarp, .detail = Collective::synchronise};
        emit_meeting(decoder, in);
    } else {
        return false;
    }
    return true;
}

}  // namespace kgrade::emulator
