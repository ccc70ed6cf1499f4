// Barriers that live in shared memory, on which `cuda::barrier` and `cuda::pipeline` are built. `b` is the count, the
// token or the parity, and `c` is a spare row.
#include "emulator/instructions/mbarrier.hpp"

#include <bit>
#include <cstring>

#include "emulator/instructions/async_copy.hpp"
#include "emulator/instructions/families.hpp"
#include "emulator/machine/access.hpp"

namespace kgrade::emulator {
namespace {

enum class MbarrierOperation : std::uint8_t {
    initialise,
    invalidate,
    arrive,
    arrive_and_drop,
    test_token,
    test_parity
};

/// The barrier's eight bytes. An arrival's token is the state before it.
struct MbarrierState {
    std::uint64_t pending : 20;
    std::uint64_t expected : 20;
    std::uint64_t phase : 24;
};

/// Odd and even phases signal apart, so that a waiter learns nothing of the next phase.
Address signal_object(Address barrier, std::uint64_t phase) { return barrier + phase % 2; }

void count_arrival(const Request& request, unsigned lane, MbarrierState& state) {
    Warp& warp = request.warp;
    const Instruction& in = request.instruction;
    const Bits count = warp.read(in.b, lane);
    if (in.d) warp.write(in.d, lane, std::bit_cast<Bits>(state));
    warp.grid.notify(&Observer::signalled, warp, signal_object(request.address(lane), state.phase),
                     Ordering::releasing);

    if (in.detail.as<MbarrierOperation>() == MbarrierOperation::arrive_and_drop) state.expected -= count;
    state.pending -= count;
    if (state.pending == 0 && count != 0) {
        state.pending = state.expected;
        ++state.phase;
    }
}

void test_phase(const Request& request, unsigned lane, const MbarrierState& state, std::uint64_t awaited) {
    Warp& warp = request.warp;
    const bool is_over = std::uint64_t{state.phase} % 2 != awaited % 2;
    warp.write(request.instruction.d, lane, is_over);
    if (is_over) {
        warp.grid.notify(&Observer::observed, warp, signal_object(request.address(lane), awaited));
    } else {
        warp.poll(request.instruction, request.address(lane), 0);
    }
}

/// A barrier that was never initialised is reported as a register would be, by way of the spare row.
void require_initialised(const Access& access, unsigned lane) {
    Warp& warp = access.request.warp;
    const Instruction& in = access.request.instruction;
    warp.mark(in.c.row, lane, origin_at(access, lane, access.offsets[lane]));
    warp.require_set(in, in.c, lane_bit(lane), Use::branch);
}

void operate_on_mbarrier(const Access& access, unsigned lane) {
    const Request& request = access.request;
    const auto operation = request.instruction.detail.as<MbarrierOperation>();
    if (operation != MbarrierOperation::initialise) require_initialised(access, lane);

    std::byte* cell = &access.page->bytes[access.offsets[lane]];
    MbarrierState state{};
    std::memcpy(&state, cell, sizeof state);
    const Bits operand = request.warp.read(request.instruction.b, lane);
    switch (operation) {
        case MbarrierOperation::initialise:
            state.pending = operand;
            state.expected = operand;
            state.phase = 0;
            break;
        case MbarrierOperation::invalidate: break;
        case MbarrierOperation::arrive:
        case MbarrierOperation::arrive_and_drop: count_arrival(request, lane, state); break;
        case MbarrierOperation::test_token:
            test_phase(request, lane, state, std::bit_cast<MbarrierState>(operand).phase);
            return;
        case MbarrierOperation::test_parity: test_phase(request, lane, state, operand); return;
    }

    std::memcpy(cell, &state, sizeof state);
    for (unsigned word = 0; word < words_in(sizeof state); ++word) {
        access.page->mark(access.offset_of(lane, word), word_bytes, is_set);
    }
    ++request.warp.grid.progress;
}

void run_mbarrier(Warp& warp, const Instruction& in, LaneMask lanes) {
    Request request = make_request(warp, in, AccessKind::update, lanes);
    AccessWalk walk(request);
    while (walk.next()) {
        for (const unsigned lane : EachLane{walk.access.lanes}) operate_on_mbarrier(walk.access, lane);
    }
    // Lanes would wait for ever at a barrier that is not there.
    if (walk.refused != 0) throw Halt{};
}

void run_arrival_of_copies(Warp& warp, const Instruction& in, LaneMask lanes) {
    land_all_copies(warp, lanes);
    run_mbarrier(warp, in, lanes);
}

MbarrierOperation take_mbarrier_operation(Decoder& decoder) {
    if (decoder.take_any({"test_wait", "try_wait"})) {
        return decoder.take("parity") ? MbarrierOperation::test_parity : MbarrierOperation::test_token;
    }
    return decoder.require_choice<MbarrierOperation>({{"init", MbarrierOperation::initialise},
                                                      {"inval", MbarrierOperation::invalidate},
                                                      {"arrive", MbarrierOperation::arrive},
                                                      {"arrive_drop", MbarrierOperation::arrive_and_drop}});
}

void decode_mbarrier_operands(Decoder& decoder, Instruction& in) {
    const auto operation = in.detail.as<MbarrierOperation>();
    switch (operation) {
        case MbarrierOperation::initialise:
            decoder.address(0, in);
            in.b = decoder.source(1, ptx::b32);
            break;
        case MbarrierOperation::invalidate: decoder.address(0, in); break;
        case MbarrierOperation::arrive:
        case MbarrierOperation::arrive_and_drop:
            in.d = decoder.destination(0, ptx::b64);
            decoder.address(1, in);
            in.b = decoder.count() > 2 ? decoder.source(2, ptx::b32) : decoder.constant(1);
            break;
        case MbarrierOperation::test_token:
        case MbarrierOperation::test_parity:
            in.d = decoder.destination(0, ptx::pred);
            decoder.address(1, in);
            in.b = decoder.source(2, operation == MbarrierOperation::test_parity ? ptx::b32 : ptx::b64);
            break;
    }
}

/// Without `.noinc` the barrier first expects one more arrival, so the two cancel out.
void decode_arrival_of_copies(Decoder& decoder, Instruction& in) {
    decoder.drop({"async", "mbarrier"});
    Decoder::require(in.detail.as<MbarrierOperation>() == MbarrierOperation::arrive);
    in.run = run_arrival_of_copies;
    in.b = decoder.constant(decoder.take("noinc") ? 1 : 0);
    decoder.address(0, in);
}

}  // namespace

bool is_mbarrier(const Instruction& in) { return in.run == run_mbarrier || in.run == run_arrival_of_copies; }

bool decode_mbarrier(Decoder& decoder) {
    const bool for_copies = decoder.statement.opcode.starts_with("cp.async.mbarrier");
    if (decoder.name() != "mbarrier" && !for_copies) return false;
    Instruction in{.run = run_mbarrier,
                   .c = decoder.temporary(),
                   .space = decoder.take_space(),
                   .ordering = decoder.take_ordering(Ordering::relaxed),
                   .bytes = sizeof(MbarrierState),
                   .detail = take_mbarrier_operation(decoder)};
    decoder.drop({"b64", "noComplete"});
    if (for_copies) {
        decode_arrival_of_copies(decoder, in);
    } else {
        decode_mbarrier_operands(decoder, in);
    }
    decoder.emit(in);
    return true;
}

}  // namespace kgrade::emulator
