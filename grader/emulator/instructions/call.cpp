// Calls and returns. Each routine has its own rows, so registers are saved only when a lane enters one again.
#include "emulator/instructions/call.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "emulator/instructions/control.hpp"
#include "emulator/instructions/families.hpp"
#include "emulator/instructions/library.hpp"
#include "emulator/machine/grid.hpp"
#include "emulator/machine/subjects.hpp"
#include "system/arithmetic.hpp"
#include "system/units.hpp"

namespace kgrade::emulator {
namespace {

constexpr std::size_t deepest_call = 1024;
constexpr std::uint64_t most_call_frame_bytes = 128 * mebibyte;
constexpr std::uint64_t work_per_call = 8;
constexpr std::uint64_t work_per_slot = 2;
constexpr std::uint64_t slot_bytes_per_work = 16;

struct CallDetail {
    std::size_t site;  ///< Into `Program::calls`.
};

/// Slots of the frame that starts at `base` in a lane's stack.
struct FrameSlots {
    std::uint64_t base;
    const std::vector<Slot>& slots;
};

/// A call through a pointer may not match its callee, so this copies what fits.
void copy_slots(Warp& warp, unsigned lane, FrameSlots to, FrameSlots from) {
    const std::uint64_t stack_bytes = warp.grid.program.stack_bytes;
    const std::uint64_t own_stack = lane * stack_bytes;
    for (std::size_t i = 0; i < std::min(to.slots.size(), from.slots.size()); ++i) {
        const std::uint64_t bytes = std::min(to.slots[i].bytes, from.slots[i].bytes);
        const std::uint64_t target = to.base + to.slots[i].offset;
        const std::uint64_t source = from.base + from.slots[i].offset;
        if (bytes == 0 || std::max(target, source) + bytes > stack_bytes) continue;
        warp.stack->copy(own_stack + target, *warp.stack, own_stack + source, bytes);
        if (Follower* follower = warp.grid.machine.follower) {
            follower->passed(warp, own_stack + target, own_stack + source, bytes);
        }
        warp.grid.work += work_per_slot + bytes / slot_bytes_per_work;
    }
}

template <class Visit>
void for_each_register_word(const Routine& routine, Visit visit) {
    for (const Operand operand : routine.registers) {
        if (operand.kind == Operand::wide) {
            visit(operand.low());
            visit(operand.high());
        } else {
            visit(operand);
        }
    }
}

void save_registers(Warp& warp, const Instruction& call, unsigned lane, CallFrame& frame) {
    for_each_register_word(*frame.routine, [&](Operand word) {
        frame.saved.push_back({low_word(warp.read(word, lane)), warp.origin(word, lane, call)});
    });
}

void restore_registers(Warp& warp, unsigned lane, const CallFrame& frame) {
    auto saved = frame.saved.begin();
    for_each_register_word(*frame.routine, [&](Operand word) {
        warp.write(word, lane, saved->value, saved->origin);
        ++saved;
    });
}

std::uint64_t bytes_held_by(const CallFrame& frame) { return sizeof frame + frame.saved.size() * sizeof(SavedWord); }

void enter(Warp& warp, const Instruction& in, unsigned lane, const Routine& callee) {
    Grid& grid = warp.grid;
    std::vector<CallFrame>& frames = warp.calls[lane];
    CallFrame frame{.call = warp.pc_of(in), .routine = &callee, .previous_top = warp.stack_top[lane]};
    frame.base = round_up(frame.previous_top, frame_alignment);
    const std::uint32_t top = frame.base + callee.frame_bytes;
    if (frames.size() == deepest_call || top > grid.program.stack_bytes) {
        halt_at(Cause::stack_overflow, warp, in, lane, Amount{frames.size() + 1});
    }
    if (grid.call_frame_bytes > most_call_frame_bytes) throw Unsupported{Feature::recursion_in_many_threads};

    const CallSite& site = site_of(warp, in);
    copy_slots(warp, lane, {frame.base, callee.parameters}, {caller_frame(warp, site, lane), site.arguments});
    const auto runs_callee = [&](const CallFrame& outer) { return outer.routine == &callee; };
    if (std::any_of(frames.rbegin(), frames.rend(), runs_callee)) save_registers(warp, in, lane, frame);
    warp.write(word_in(callee.frame_pointer), lane, stack_base + frame.base);
    warp.stack_top[lane] = top;

    grid.work += work_per_call + frame.saved.size();
    grid.call_frame_bytes += bytes_held_by(frame);
    frames.push_back(std::move(frame));
}

/// `a` is the callee's address.
void run_call(Warp& warp, const Instruction& in, LaneMask lanes) {
    const Program& program = warp.grid.program;
    warp.require_set(in, in.a, lanes, Use::branch);
    for (const unsigned lane : EachLane{lanes}) {
        const std::size_t function = warp.read(in.a, lane) - function_window;
        const auto callee = program.routines.find(function);
        if (callee == program.routines.end() || function == program.kernel) {
            halt_at(Cause::bad_function_pointer, warp, in, lane);
        }
        enter(warp, in, lane, callee->second);
        warp.park({callee->second.entry, lane_bit(lane)});
    }
}

void run_return(Warp& warp, const Instruction&, LaneMask lanes) {
    for (const unsigned lane : EachLane{lanes}) {
        const CallFrame frame = std::move(warp.calls[lane].back());
        warp.calls[lane].pop_back();
        if (!frame.saved.empty()) restore_registers(warp, lane, frame);

        const CallSite& site = site_of(warp, warp.instruction_at(frame.call));
        copy_slots(warp, lane, {caller_frame(warp, site, lane), site.results}, {frame.base, frame.routine->results});
        warp.stack_top[lane] = frame.previous_top;
        warp.grid.call_frame_bytes -= bytes_held_by(frame);
        warp.park({frame.call + 1, lane_bit(lane)});
    }
}

/// None if the operand is missing or is no list.
std::vector<Slot> decode_slots(Decoder& decoder, std::size_t index) {
    std::vector<Slot> slots;
    if (index >= decoder.count() || !decoder.is_list(index)) return slots;
    for (const ptx::Operand& item : decoder.items(index)) {
        const Symbol symbol = decoder.builder.find_symbol(item.text, decoder.statement.scope).value_or(Symbol{});
        Decoder::require(symbol.in_frame);
        slots.push_back({static_cast<std::uint32_t>(symbol.address), static_cast<std::uint32_t>(symbol.bytes)});
    }
    return slots;
}

/// `call (results), callee, (arguments)`, where either list may be missing.
void emit_call(Decoder& decoder) {
    ProgramBuilder& builder = decoder.builder;
    std::vector<CallSite>& sites = builder.program.calls;
    const std::size_t callee = decoder.is_list(0) ? 1 : 0;
    Instruction in{.run = run_call,
                   .flow = Flow::pause,
                   .a = decoder.source(callee, ptx::b64),
                   .detail = CallDetail{sites.size()}};
    sites.push_back({.frame_pointer = builder.routine().frame_pointer,
                     .results = decode_slots(decoder, 0),
                     .arguments = decode_slots(decoder, callee + 1)});

    const Module& module = *builder.program.module;
    const std::string& name = decoder.at(callee).text;
    const std::optional<std::size_t> function = module.find_function(name);
    if (!function) {
        builder.add_every_callee();
    } else if (module.syntax.functions[*function].is_callable()) {
        builder.add_callee(*function);
    } else {
        in.run = library_function(name);
        in.flow = Flow::next;
    }
    decoder.emit(in);
}

}  // namespace

Instruction return_instruction(const ptx::Function& function) {
    if (function.is_kernel) return exit_instruction();
    return {.run = run_return, .flow = Flow::leave};
}

bool is_call(const Instruction& in) { return in.run == run_call; }

bool is_return(const Instruction& in) { return in.run == run_return; }

const CallSite& site_of(const Warp& warp, const Instruction& call) {
    return warp.grid.program.calls[call.detail.as<CallDetail>().site];
}

std::uint32_t caller_frame(const Warp& warp, const CallSite& site, unsigned lane) {
    return warp.rows[site.frame_pointer][lane] - stack_base;
}

bool decode_call(Decoder& decoder) {
    if (!decoder.is_one_of({"call", "ret"})) return false;
    decoder.drop({"uni"});
    if (decoder.name() == "call") {
        emit_call(decoder);
    } else {
        decoder.emit(return_instruction(decoder.builder.function()));
    }
    return true;
}

}  // namespace kgrade::emulator
