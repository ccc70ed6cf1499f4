// Branches and the ends of a thread.
#include "emulator/instructions/control.hpp"

#include <string_view>

#include "emulator/instructions/barrier.hpp"
#include "emulator/instructions/families.hpp"
#include "emulator/machine/grid.hpp"
#include "emulator/machine/subjects.hpp"

namespace kgrade::emulator {
namespace {

void run_exit(Warp& warp, const Instruction&, LaneMask lanes) {
    warp.alive &= ~lanes;
    if (warp.alive == 0) warp.block.live_warps &= ~lane_bit(warp.number);
    ++warp.grid.progress;
    settle_barriers(warp);
}

/// `grid.sync()` traps when it finds no barrier.
void run_trap(Warp& warp, const Instruction& in, LaneMask lanes) {
    const bool lacks_barrier = warp.grid.barrier.was_sought && !warp.grid.launch.cooperative;
    halt_at(lacks_barrier ? Cause::grid_sync_in_plain_launch : Cause::trap, warp, in, first_lane(lanes));
}

/// Threads sleep to wait for others, so this counts as a poll whose answer never changes.
void run_sleep(Warp& warp, const Instruction& in, LaneMask) { warp.poll(in, 0, 1); }

void emit_branch(Decoder& decoder, const ptx::Operand& label, Operand guard) {
    const Pc target = decoder.builder.find_label(label.text, decoder.statement.scope);
    decoder.emit({.flow = Flow::branch, .guard = guard, .target = target});
}

void emit_trap(Decoder& decoder) { decoder.emit({.run = run_trap, .flow = Flow::leave}); }

/// Tries each entry of the table in turn.
void decode_indexed_branch(Decoder& decoder) {
    decoder.drop({"idx", "uni"});
    const Operand index = decoder.source(0, ptx::b32);
    const Operand chosen = decoder.temporary(ptx::pred);
    const auto& labels = decoder.builder.find_branch_table(decoder.at(1).text, decoder.statement.scope);
    const Formula are_equal = [](const Instruction&, Values v) -> Bits { return v.a == v.b; };
    for (std::size_t i = 0; i < labels.size(); ++i) {
        decoder.emit_lanewise({.d = chosen, .a = index, .b = decoder.constant(i), .formula = are_equal});
        emit_branch(decoder, labels[i], chosen);
    }
    emit_trap(decoder);
}

}  // namespace

Instruction exit_instruction() { return {.run = run_exit, .flow = Flow::leave}; }

bool decode_control(Decoder& decoder) {
    const std::string_view name = decoder.name();
    if (name == "bra") {
        decoder.drop({"uni"});
        emit_branch(decoder, decoder.at(0), {});
    } else if (name == "brx") {
        decode_indexed_branch(decoder);
    } else if (name == "exit") {
        decoder.emit(exit_instruction());
    } else if (name == "trap" || name == "brkpt") {
        emit_trap(decoder);
    } else if (name == "nanosleep") {
        decoder.drop({"u32"});
        decoder.emit({.run = run_sleep});
    } else if (name == "griddepcontrol") {
        decoder.drop({"launch_dependents", "wait"});  // Launches never overlap here.
    } else {
        return false;
    }
    return true;
}

}  // namespace kgrade::emulator
