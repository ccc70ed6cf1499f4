// Branches and the ends of a thread.
#include "emulator/instructions/barrier.hpp"
#include "emulator/instructions/families.hpp"
#include "emulator/machine/grid.hpp"
#include "emulator/machine/subjects.hpp"
#include "emulator/program/linker.hpp"

namespace kgrade::emulator {
namespace {

void run_exit(Warp& warp, const Instruction&, LaneMask lanes) {
    warp.alive &= ~lanes;
    if (warp.alive == 0) warp.block.live_warps &= ~lane_bit(warp.number);
    ++warp.grid.progress;
    settle_barriers(warp);
}

void run_trap(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    const unsigned lane = first_lane(lanes);
    warp.grid.halt({.cause = Cause::trap, .subject = subject_of(warp, lane), .where = warp.where(instruction, lane)});
}

void run_sleep(Warp& warp, const Instruction& instruction, LaneMask) { warp.poll(instruction, 1); }

void decode_indexed_branch(Decoder& decoder) {
    const Operand index = decoder.source(0, ptx::b32);
    const Operand chosen = decoder.temporary(ptx::pred);
    const int scope = decoder.statement.scope;
    std::uint32_t number = 0;
    for (const ptx::Operand& label : decoder.linker.find_branch_table(decoder.at(1).text, scope)) {
        decoder.emit_lanewise({.d = chosen,
                               .a = index,
                               .b = decoder.constant(number++),
                               .formula = [](const Instruction&, Values v) -> std::uint64_t { return v.a == v.b; }});
        decoder.emit({.flow = Flow::branch, .guard = chosen, .target = decoder.linker.find_label(label.text, scope)});
    }
    decoder.emit({.run = run_trap, .flow = Flow::leave});
}

}  // namespace

Instruction exit_instruction() { return {.run = run_exit, .flow = Flow::leave}; }

bool decode_control(Decoder& decoder) {
    const std::string_view name = decoder.name();
    if (name == "bra") {
        decoder.take("uni");
        decoder.emit(
            {.flow = Flow::branch, .target = decoder.linker.find_label(decoder.at(0).text, decoder.statement.scope)});
    } else if (name == "brx") {
        decoder.drop({"idx", "uni"});
        decode_indexed_branch(decoder);
    } else if (name == "exit") {
        decoder.emit(exit_instruction());
    } else if (name == "trap" || name == "brkpt") {
        decoder.emit({.run = run_trap, .flow = Flow::leave});
    } else if (name == "nanosleep") {
        decoder.take("u32");
        decoder.emit({.run = run_sleep});
    } else if (name == "griddepcontrol") {
        decoder.drop({"launch_dependents", "wait"});  // Launches never overlap here.
    } else {
        return false;
    }
    return true;
}

void decode_instruction(Decoder& decoder) {
    for (const auto family : {decode_load_store, decode_move, decode_floating, decode_integer, decode_bits,
                              decode_compare, decode_convert, decode_control, decode_barrier, decode_collective,
                              decode_atomic, decode_call, decode_async_copy, decode_mbarrier, decode_matrix}) {
        if (family(decoder)) return Decoder::require(decoder.finished());
    }
    throw Unsupported{};
}

}  // namespace kgrade::emulator
