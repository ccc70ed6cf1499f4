// Block-wide and named barriers. As on cards since Volta, they count threads, and not those that have exited.
#include "emulator/instructions/barrier.hpp"

#include "emulator/instructions/families.hpp"

namespace kgrade::emulator {
namespace {

enum BarrierMode : std::uint8_t { wait, arrive, count_votes, all_vote, any_votes };

BarrierMode mode_of(const Instruction& in) { return static_cast<BarrierMode>(in.mode & ~aligned_barrier); }

void open(Grid& grid, Block& block, unsigned id) {
    grid.notify(&Observer::barrier_opening, block, id);
    Barrier& barrier = block.barriers[id];
    for (const unsigned number : EachLane{barrier.complete}) {
        Warp& warp = block.warps[number];
        barrier.arrived[number] = 0;
        for (Path& path : warp.paths) {
            if (path.state != Path::at_barrier || path.barrier != id) continue;
            const Instruction& in = grid.program.code[path.pc];
            if (in.d) {
                const bool all = barrier.votes == barrier.voters, any = barrier.votes != 0;
                const std::uint32_t result = mode_of(in) == count_votes ? barrier.votes
                                             : mode_of(in) == all_vote  ? all
                                                                        : any;
                for (const unsigned lane : EachLane{path.lanes}) warp.write(in.d, lane, result, barrier.origin);
            }
            path = {path.pc + 1, path.lanes};
        }
    }
    barrier = {.arrived = barrier.arrived, .expected = barrier.expected};
    ++grid.progress;
}

void run_barrier(Warp& warp, const Instruction& in, LaneMask lanes) {
    const unsigned first = first_lane(lanes);
    const std::uint8_t id = warp.read(in.a, first) % barriers_per_block;
    Barrier& barrier = warp.block.barriers[id];
    warp.block.barriers_in_use |= lane_bit(id);
    barrier.arrived[warp.number] |= lanes;
    barrier.expected = warp.read(in.b, first);
    if (in.c) {
        barrier.votes += std::popcount(warp.mask(in.c) & lanes);
        barrier.voters += std::popcount(lanes);
        if (const LaneMask unset = warp.unset(in.c) & lanes) barrier.origin = warp.origin(in.c, first_lane(unset), in);
    }
    warp.park(mode_of(in) == arrive ? Path{warp.pc_of(in) + 1, lanes}
                                    : Path{warp.pc_of(in), lanes, Path::at_barrier, id});
    settle_barriers(warp);
}

}  // namespace

void settle_barriers(Warp& warp) {
    Block& block = warp.block;
    for (const unsigned id : EachLane{block.barriers_in_use}) {
        Barrier& barrier = block.barriers[id];
        const LaneMask arrived = barrier.arrived[warp.number];
        if (arrived != 0 && (warp.alive & ~arrived) == 0) barrier.complete |= lane_bit(warp.number);
        if (barrier.complete == 0) continue;
        const std::uint32_t threads = std::popcount(barrier.complete) * warp_size;
        const std::uint32_t exited = (block.warps.size() - std::popcount(block.live_warps)) * warp_size;
        const bool everyone = (block.live_warps & ~barrier.complete) == 0;
        const bool enough = threads >= barrier.expected || (everyone && threads + exited >= barrier.expected);
        if (barrier.expected == 0 ? everyone : enough) open(warp.grid, block, id);
    }
}

bool decode_barrier(Decoder& decoder) {
    if (decoder.name() != "bar" && decoder.name() != "barrier") return false;
    if (decoder.statement.opcode.starts_with("bar.warp")) return false;
    decoder.take("cta");
    const bool aligned = decoder.take("aligned") || decoder.name() == "bar";
    Instruction in{.run = run_barrier, .flow = Flow::pause};
    in.mode = decoder.require_one_of({"sync", "arrive", "red"});
    std::size_t first = 0, end = decoder.count();
    if (in.mode == count_votes) {
        in.mode += decoder.require_one_of({"popc", "and", "or"});
        in.d = decoder.destination(first++, decoder.take_type());
        in.c = decoder.source(--end, ptx::pred);
    }
    in.a = decoder.source(first, ptx::b32);
    if (first + 1 < end) in.b = decoder.source(first + 1, ptx::b32);
    if (aligned) in.mode |= aligned_barrier;
    decoder.emit(in);
    return true;
}

}  // namespace kgrade::emulator
