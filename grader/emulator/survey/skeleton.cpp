#include "emulator/survey/skeleton.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include "emulator/machine/access.hpp"

namespace kgrade::emulator {
namespace {

void do_nothing(Warp&, const Instruction&, LaneMask) {}

template <AccessKind Kind>
void announce(Warp& warp, const Instruction& in, LaneMask lanes) {
    warp.grid.notify(&Observer::requested, make_request(warp, in, Kind, lanes));
}

/// Each block takes itself for the first to arrive.
void announce_atomic(Warp& warp, const Instruction& in, LaneMask lanes) {
    announce<AccessKind::update>(warp, in, lanes);
    if (!in.d) return;
    for (const unsigned lane : EachLane{lanes}) warp.write(in.d, lane, 0);
}

/// The operands are as in instructions/async_copy.cpp.
void announce_copy(Warp& warp, const Instruction& in, LaneMask lanes) {
    announce<AccessKind::store>(warp, in, lanes);
    for (const unsigned lane : EachLane{lanes}) {
        if (warp.read(in.c, lane) == 0) lanes &= ~lane_bit(lane);
    }
    if (lanes == 0) return;
    const Place source{.base = in.b, .offset = warp.read(in.e, 0), .space = Space::global, .bytes = in.bytes};
    warp.grid.notify(&Observer::requested, make_request(warp, in, AccessKind::load, lanes, source));
}

/// The emulator deals a fragment out to the lanes in a way of its own, which would show conflicts that a card has not.
template <AccessKind Kind>
void announce_fragment(Warp& warp, const Instruction& in, LaneMask lanes) {
    const MatrixTiles tiles = tiles_of(in);
    Request request = make_request(warp, in, Kind, lanes);
    request.bytes = word_bytes;
    const Address start = request.address(first_lane(lanes));
    const std::uint64_t pitch = warp.read(in.b, first_lane(lanes)) * in.bytes;
    for (unsigned tile = 0; tile < tiles.down * tiles.across; ++tile) {
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            const unsigned line = tile % tiles.down * matrix_rows_per_tile + lane / lanes_per_matrix_row;
            const unsigned offset =
                tile / tiles.down * MatrixTiles::line_bytes + lane % lanes_per_matrix_row * word_bytes;
            request.set_address(lane, start + line * pitch + offset);
        }
        warp.grid.notify(&Observer::requested, request);
    }
}

bool writes_memory(const Instruction& in, Purpose purpose) {
    return in.bytes != 0 && !in.sets_rows && purpose != Purpose::matrix_load;
}

/// The instructions that must really run.
class Slice {
public:
    explicit Slice(const Dataflow& flow) : flow_(flow), kept_(flow.size()), needed_(flow.program.rows) {
        for (Pc pc = 0; pc < flow.size(); ++pc) need_course_of(pc);
        while (!waiting_.empty()) {
            const RowId row = waiting_.back();
            waiting_.pop_back();
            for (const Pc writer : flow.writers(row)) keep(writer);
        }
    }

    [[nodiscard]] bool has(Pc pc) const { return kept_[pc]; }

private:
    void need(RowId row) {
        if (!needed_[row]) waiting_.push_back(row);
        needed_[row] = true;
    }

    void need(Operand operand) {
        for (RowId row = operand.row; row <= operand.last_row(); ++row) need(row);
    }

    void need_course_of(Pc pc) {
        const Instruction& in = flow_.at(pc);
        const Purpose purpose = flow_.purpose(pc);
        const bool is_unused_shuffle = purpose == Purpose::shuffle;
        if (purpose == Purpose::mbarrier || (in.flow != Flow::next && !is_unused_shuffle)) keep(pc);
        if (in.bytes == 0 || purpose == Purpose::parameter) return;
        need(in.guard);
        need(in.a);
        if (purpose == Purpose::load || purpose == Purpose::store || purpose == Purpose::atomic) return;
        for (const Operand operand : {in.b, in.c, in.e}) need(operand);
    }

    void keep(Pc pc) {
        if (kept_[pc]) return;
        kept_[pc] = true;
        for (const RowId row : flow_.reads(pc)) need(row);
        const Instruction& in = flow_.at(pc);
        if (in.sets_rows || flow_.purpose(pc) == Purpose::atomic) keep_stores_to(in.space);
    }

    /// Global memory is never written: a block that reads what a kernel wrote finds it unset or unknowable.
    void keep_stores_to(Space space) {
        if (space != Space::shared && space != Space::local && space != Space::generic) return;
        if (!spaces_read_.insert(space).second) return;
        for (Pc pc = 0; pc < flow_.size(); ++pc) {
            const Instruction& in = flow_.at(pc);
            const bool may_alias = in.space == space || in.space == Space::generic || space == Space::generic;
            if (writes_memory(in, flow_.purpose(pc)) && may_alias && in.space != Space::global) keep(pc);
            if (flow_.purpose(pc) == Purpose::copy_commit || flow_.purpose(pc) == Purpose::copy_wait) keep(pc);
        }
    }

    const Dataflow& flow_;
    std::vector<bool> kept_;    ///< By instruction.
    std::vector<bool> needed_;  ///< By row.
    std::vector<RowId> waiting_;
    std::set<Space> spaces_read_;
};

bool is_global_atomic(const Dataflow& flow, Pc pc) {
    return flow.purpose(pc) == Purpose::atomic && flow.at(pc).space != Space::shared;
}

bool counts_up(const Instruction& atomic) {
    return !atomic.type.is_float() && (has_modifier(atomic, "add") || has_modifier(atomic, "inc"));
}

/// Whether both ways from a branch soon meet again, with nothing on them that the rest of the survey depends on.
bool is_slight_choice(const Dataflow& flow, const Slice& slice, Pc branch) {
    constexpr Pc longest_choice = 32;
    if (flow.purpose(branch) != Purpose::branch) return false;
    Pc end = flow.at(branch).target;
    for (Pc pc = branch + 1; pc < end && end - branch <= longest_choice; ++pc) {
        if (flow.purpose(pc) == Purpose::branch) {
            end = std::max(end, flow.at(pc).target);
        } else if (flow.purpose(pc) != Purpose::arithmetic || slice.has(pc)) {
            return false;
        }
    }
    return end - branch <= longest_choice;
}

bool decides_only_slight_choices(const Dataflow& flow, const Slice& slice, Pc pc) {
    if (name_of(flow.at(pc)) != "setp" || !slice.has(pc)) return false;
    const auto is_slight = [&](Pc reader) { return !slice.has(reader) || is_slight_choice(flow, slice, reader); };
    return std::ranges::all_of(flow.readers(flow.at(pc).d.row), is_slight);
}

void hollow_out(Instruction& in, Purpose purpose) {
    switch (purpose) {
        case Purpose::load: in.run = announce<AccessKind::load>; break;
        case Purpose::store: in.run = announce<AccessKind::store>; break;
        case Purpose::atomic: in.run = announce_atomic; break;
        case Purpose::copy: in.run = announce_copy; break;
        case Purpose::matrix_load:
            if (name_of(in) == "wmma") in.run = announce_fragment<AccessKind::load>;
            break;
        case Purpose::matrix_store: in.run = announce_fragment<AccessKind::store>; break;
        default: in = {.run = do_nothing, .line = in.line};
    }
}

}  // namespace

std::optional<Program> skeleton_of(const Dataflow& flow, SkeletonHandlers handlers) {
    if (!flow.program.gaps.empty()) return std::nullopt;
    const Slice slice(flow);
    bool has_queue = false;
    for (Pc pc = 0; pc < flow.size(); ++pc) {
        if (!is_global_atomic(flow, pc) || !slice.has(pc) || !flow.enclosing_loop(pc)) continue;
        if (!counts_up(flow.at(pc))) return std::nullopt;  // A lock, or a compare-and-swap loop.
        has_queue = true;
    }

    // The copy's local arrays would name the routines of the original.
    Program skeleton = flow.program;
    for (LocalArray& array : skeleton.local_arrays) {
        for (const auto& [function, routine] : flow.program.routines) {
            if (array.routine == &routine) array.routine = &skeleton.routines.at(function);
        }
    }

    for (Pc pc = 0; pc < flow.size(); ++pc) {
        Instruction& in = skeleton.code[pc];
        if (is_global_atomic(flow, pc) || !slice.has(pc)) hollow_out(in, flow.purpose(pc));
        if (has_queue && is_global_atomic(flow, pc) && slice.has(pc) && counts_up(in)) in.run = handlers.take_tickets;
        if (decides_only_slight_choices(flow, slice, pc)) in.run = handlers.settle_choice;
        if (flow.purpose(pc) == Purpose::loop_end && !in.guard) {
            in.flow = Flow::pause;
            in.run = handlers.end_round;
        }
    }
    return skeleton;
}

}  // namespace kgrade::emulator
