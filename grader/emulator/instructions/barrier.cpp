// Block-wide and named barriers. As on cards since Volta, they count threads, and not those that have exited.
// `a` is the barrier's number, `b` the number of threads and `c` the thread's vote.
#include "emulator/instructions/barrier.hpp"

#include <bit>

#include "emulator/instructions/families.hpp"
#include "emulator/machine/grid.hpp"

namespace kgrade::emulator {
namespace {

enum class BarrierOperation : std::uint8_t { wait, arrive, count_votes, all_vote, any_votes };

struct BarrierForm {
    BarrierOperation operation;
    bool aligned;
};

Word vote_result(const Barrier& barrier, BarrierOperation operation) {
    if (operation == BarrierOperation::count_votes) return barrier.votes;
    if (operation == BarrierOperation::all_vote) return barrier.votes == barrier.voters;
    return barrier.votes != 0;
}

void release_waiters(Warp& warp, unsigned id) {
    const Barrier& barrier = warp.block.barriers[id];
    for (Path& path : warp.paths) {
        if (path.state != Path::at_barrier || path.barrier != id) continue;
        const Instruction& in = warp.instruction_at(path.pc);
        if (in.d) {
            const Word result = vote_result(barrier, in.detail.as<BarrierForm>().operation);
            for (const unsigned lane : EachLane{path.lanes}) warp.write(in.d, lane, result, barrier.origin);
        }
        path = {path.pc + 1, path.lanes};
    }
}

void open_barrier(Grid& grid, Block& block, unsigned id) {
    grid.notify(&Observer::barrier_opening, block, id);
    Barrier& barrier = block.barriers[id];
    for (const unsigned number : EachLane{barrier.complete}) {
        release_waiters(block.warps[number], id);
        barrier.arrived[number] = 0;
    }
    // Warps of which only some lanes have arrived wait for the next opening.
    barrier = {.arrived = barrier.arrived, .expected = barrier.expected};
    ++grid.progress;
}

bool can_open(const Barrier& barrier, const Block& block) {
    if (barrier.complete == 0) return false;
    const bool everyone = has_all(barrier.complete, block.live_warps);
    if (barrier.expected == Barrier::entire_block) return everyone;

    std::size_t warps = std::popcount(barrier.complete);
    const std::size_t exited_warps = block.warps.size() - std::popcount(block.live_warps);
    if (everyone) warps += exited_warps;
    return warps * warp_size >= barrier.expected;
}

void cast_votes(Warp& warp, const Instruction& in, LaneMask lanes, Barrier& barrier) {
    barrier.votes += std::popcount(warp.mask(in.c) & lanes);
    barrier.voters += std::popcount(lanes);
    const LaneMask unset = warp.unset(in.c) & lanes;
    if (unset != 0) barrier.origin = warp.origin(in.c, first_lane(unset), in);
}

void run_barrier(Warp& warp, const Instruction& in, LaneMask lanes) {
    const unsigned first = first_lane(lanes);
    const std::uint8_t id = warp.read(in.a, first) % barriers_per_block;
    Barrier& barrier = warp.block.barriers[id];
    warp.block.barriers_in_use |= lane_bit(id);
    barrier.arrived[warp.number] |= lanes;
    barrier.expected = warp.read(in.b, first);
    if (in.c) cast_votes(warp, in, lanes, barrier);

    if (in.detail.as<BarrierForm>().operation == BarrierOperation::arrive) {
        warp.park({.pc = warp.pc_of(in) + 1, .lanes = lanes});
    } else {
        warp.park({.pc = warp.pc_of(in), .lanes = lanes, .state = Path::at_barrier, .barrier = id});
    }
    settle_barriers(warp);
}

}  // namespace

bool is_aligned_barrier(const Instruction& instruction) { return instruction.detail.as<BarrierForm>().aligned; }

void settle_barriers(Warp& warp) {
    Block& block = warp.block;
    for (const unsigned id : EachLane{block.barriers_in_use}) {
        Barrier& barrier = block.barriers[id];
        const LaneMask arrived = barrier.arrived[warp.number];
        if (arrived != 0 && has_all(arrived, warp.alive)) barrier.complete |= lane_bit(warp.number);
        if (can_open(barrier, block)) open_barrier(warp.grid, block, id);
    }
}

bool decode_barrier(Decoder& decoder) {
    if (!decoder.is_one_of({"bar", "barrier"}) || decoder.statement.opcode.starts_with("bar.warp")) return false;
    decoder.drop({"cta"});
    Instruction in{.run = run_barrier, .flow = Flow::pause};
    BarrierForm form{.aligned = decoder.take("aligned") || decoder.name() == "bar"};

    // A vote has its result before the barrier's own operands, and its predicate after them.
    std::size_t first = 0;
    std::size_t end = decoder.count();
    if (decoder.take("red")) {
        form.operation = decoder.require_choice<BarrierOperation>({{"popc", BarrierOperation::count_votes},
                                                                   {"and", BarrierOperation::all_vote},
                                                                   {"or", BarrierOperation::any_votes}});
        in.d = decoder.destination(0, decoder.take_type());
        in.c = decoder.source(end - 1, ptx::pred);
        ++first;
        --end;
    } else {
        form.operation = decoder.require_choice<BarrierOperation>(
            {{"sync", BarrierOperation::wait}, {"arrive", BarrierOperation::arrive}});
    }
    in.a = decoder.source(first, ptx::b32);
    if (first + 1 < end) in.b = decoder.source(first + 1, ptx::b32);
    in.detail = form;
    decoder.emit(in);
    return true;
}

}  // namespace kgrade::emulator
