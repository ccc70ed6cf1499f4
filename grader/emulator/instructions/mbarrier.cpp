// Barriers that live in shared memory, on which `cuda::barrier` and `cuda::pipeline` are built.
#include <cstring>

#include "emulator/instructions/async_copy.hpp"
#include "emulator/instructions/barrier.hpp"
#include "emulator/instructions/families.hpp"
#include "emulator/machine/access.hpp"

namespace kgrade::emulator {
namespace {

enum MbarrierMode : std::uint8_t { initialise, invalidate, count_down, arrive_and_drop, test_token, test_parity };

/// The barrier's eight bytes. An arrival's token is the state before it.
struct State {
    std::uint64_t pending : 20;
    std::uint64_t expected : 20;
    std::uint64_t phase : 24;
};

/// True if the barrier changed. Odd and even phases signal apart, so a waiter learns nothing of the next phase.
bool operate(Warp& warp, const Instruction& in, unsigned lane, State& state, Address address) {
    const std::uint64_t operand = warp.read(in.b, lane);
    if (in.mode == initialise) {
        state = {operand & 0xF'FFFF, operand & 0xF'FFFF, 0};
    } else if (in.mode == count_down || in.mode == arrive_and_drop) {
        if (in.d) warp.write(in.d, lane, std::bit_cast<std::uint64_t>(state));
        warp.grid.notify(&Observer::signalled, warp, address + state.phase % 2, true);
        if (in.mode == arrive_and_drop) state.expected -= operand;
        state.pending -= operand;
        if (state.pending == 0 && operand != 0) {
            state.pending = state.expected;
            ++state.phase;
        }
    } else if (in.mode != invalidate) {
        const std::uint64_t awaited = in.mode == test_parity ? operand : std::bit_cast<State>(operand).phase;
        const bool over = ((state.phase ^ awaited) & 1) != 0;
        warp.write(in.d, lane, over);
        if (over) warp.grid.notify(&Observer::observed, warp, address + awaited % 2);
        if (!over) warp.poll(in, address);
        return false;
    }
    return true;
}

void run_mbarrier(Warp& warp, const Instruction& in, LaneMask lanes) {
    Request request = make_request(warp, in, AccessKind::update, lanes);
    AccessWalk walk(request);
    while (walk.next()) {
        const Access& access = walk.access;
        for (const unsigned lane : EachLane{access.lanes}) {
            const std::uint32_t offset = access.offsets[lane];
            if (in.mode != initialise) {
                warp.mark(in.c.row, lane, origin_at(access, lane, offset));
                if ((warp.unset(in.c) & lane_bit(lane)) != 0)
                    warp.grid.use_unset(warp, in, in.c, lane_bit(lane), Use::branch);
            }
            State state{};
            std::memcpy(&state, &access.page->bytes[offset], sizeof state);
            if (!operate(warp, in, lane, state, request.address(lane))) continue;
            std::memcpy(&access.page->bytes[offset], &state, sizeof state);
            access.page->marks[offset / 4] = access.page->marks[offset / 4 + 1] = is_set;
            ++warp.grid.progress;
        }
    }
    if (walk.refused != 0) throw Halt{};
}

void run_arrival_of_copies(Warp& warp, const Instruction& in, LaneMask lanes) {
    land_all_copies(warp, lanes);
    run_mbarrier(warp, in, lanes);
}

}  // namespace

bool is_mbarrier(const Instruction& in) { return in.run == run_mbarrier || in.run == run_arrival_of_copies; }

bool decode_mbarrier(Decoder& decoder) {
    const bool for_copies = decoder.statement.opcode.starts_with("cp.async.mbarrier");
    if (decoder.name() != "mbarrier" && !for_copies) return false;
    Instruction in{.run = run_mbarrier, .c = decoder.temporary(), .space = decoder.take_space(), .bytes = 8};
    in.ordering = take_ordering(decoder, Ordering::relaxed);
    decoder.drop({"b64", "noComplete"});
    in.mode = std::min<unsigned>(
        decoder.require_one_of({"init", "inval", "arrive", "arrive_drop", "test_wait", "try_wait"}), test_token);
    if (for_copies) {
        decoder.drop({"async", "mbarrier"});
        Decoder::require(in.mode == count_down);
        in.run = run_arrival_of_copies;
        in.b = decoder.constant(decoder.take("noinc") ? 1 : 0);
        decoder.address(0, in);
    } else if (in.mode <= invalidate) {
        decoder.address(0, in);
        if (in.mode == initialise) in.b = decoder.source(1, ptx::b32);
    } else if (in.mode == test_token) {
        if (decoder.take("parity")) in.mode = test_parity;
        in.d = decoder.destination(0, ptx::pred);
        decoder.address(1, in);
        in.b = decoder.source(2, in.mode == test_parity ? ptx::b32 : ptx::b64);
    } else {
        in.d = decoder.destination(0, ptx::b64);
        decoder.address(1, in);
        in.b = decoder.count() > 2 ? decoder.source(2, ptx::b32) : decoder.constant(1);
    }
    decoder.emit(in);
    return true;
}

}  // namespace kgrade::emulator
