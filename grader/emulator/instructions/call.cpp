// Calls and returns. Each routine has its own rows, so registers are saved only when a lane enters one again.
#include <fmt/core.h>

#include <algorithm>

#include "emulator/instructions/families.hpp"
#include "emulator/instructions/library.hpp"
#include "emulator/machine/subjects.hpp"
#include "emulator/program/linker.hpp"

namespace kgrade::emulator {
namespace {

constexpr std::size_t deepest_call = 1024;
constexpr std::uint64_t most_held_bytes = 128 << 20;
constexpr std::uint64_t work_per_call = 8;

/// `to_base` and `from_base` are offsets into the lane's stack.
void copy_slots(Warp& warp, unsigned lane, std::uint32_t to_base, const std::vector<Slot>& to, std::uint32_t from_base,
                const std::vector<Slot>& from) {
    const std::uint64_t size = warp.grid.program.stack_bytes;
    for (std::size_t i = 0; i < std::min(to.size(), from.size()); ++i) {
        const std::uint64_t bytes = std::min(to[i].bytes, from[i].bytes);
        const std::uint64_t target = std::uint64_t{to_base} + to[i].offset,
                            source = std::uint64_t{from_base} + from[i].offset;
        if (bytes == 0 || std::max(target, source) + bytes > size) continue;
        warp.stack->copy(lane * size + target, *warp.stack, lane * size + source, bytes);
        warp.grid.work += bytes / 16 + 2;
    }
}

template <class Visit>
void for_each_word(const Routine& routine, Visit visit) {
    for (const Operand operand : routine.registers) {
        visit(operand.kind == Operand::wide ? operand.low() : operand);
        if (operand.kind == Operand::wide) visit(operand.high());
    }
}

void enter(Warp& warp, const Instruction& in, unsigned lane, const Routine& callee) {
    Grid& grid = warp.grid;
    auto& frames = warp.calls[lane];
    CallFrame frame{warp.pc_of(in), &callee, (warp.stack_top[lane] + 15) / 16 * 16, warp.stack_top[lane]};
    if (frames.size() == deepest_call || frame.base + callee.frame_bytes > grid.program.stack_bytes) {
        grid.halt({Cause::stack_overflow, subject_of(warp, lane), Amount{frames.size() + 1}, warp.where(in, lane)});
    }
    if (grid.held_bytes > most_held_bytes) throw Unsupported{Feature::recursion_in_many_threads};
    const CallSite& site = grid.program.calls[in.target];
    copy_slots(warp, lane, frame.base, callee.parameters, warp.rows[site.frame_pointer][lane] - stack_base,
               site.arguments);
    if (std::any_of(frames.rbegin(), frames.rend(), [&](const CallFrame& outer) { return outer.routine == &callee; })) {
        for_each_word(callee, [&](Operand word) {
            frame.saved.push_back({static_cast<std::uint32_t>(warp.read(word, lane)), warp.origin(word, lane, in)});
        });
    }
    warp.write({callee.frame_pointer, Operand::word}, lane, stack_base + frame.base);
    warp.stack_top[lane] = frame.base + callee.frame_bytes;
    grid.work += work_per_call + frame.saved.size();
    grid.held_bytes += sizeof frame + frame.saved.size() * sizeof(SavedWord);
    frames.push_back(std::move(frame));
}

void run_call(Warp& warp, const Instruction& in, LaneMask lanes) {
    const Program& program = warp.grid.program;
    if (const LaneMask unset = warp.unset(in.a) & lanes) warp.grid.use_unset(warp, in, in.a, unset, Use::branch);
    for (const unsigned lane : EachLane{lanes}) {
        const auto callee = program.routines.find(warp.read(in.a, lane) - function_window);
        if (callee == program.routines.end() || callee->first == program.kernel) {
            warp.grid.halt({.cause = Cause::bad_function_pointer,
                            .subject = subject_of(warp, lane),
                            .where = warp.where(in, lane)});
        }
        enter(warp, in, lane, callee->second);
        warp.park({callee->second.entry, lane_bit(lane)});
    }
}

void run_return(Warp& warp, const Instruction&, LaneMask lanes) {
    Grid& grid = warp.grid;
    for (const unsigned lane : EachLane{lanes}) {
        const CallFrame frame = std::move(warp.calls[lane].back());
        warp.calls[lane].pop_back();
        if (const SavedWord* saved = frame.saved.data(); !frame.saved.empty()) {
            for_each_word(*frame.routine, [&](Operand word) {
                warp.write(word, lane, saved->value, saved->origin);
                ++saved;
            });
        }
        const CallSite& site = grid.program.calls[grid.program.code[frame.call].target];
        copy_slots(warp, lane, warp.rows[site.frame_pointer][lane] - stack_base, site.results, frame.base,
                   frame.routine->results);
        warp.stack_top[lane] = frame.previous_top;
        grid.held_bytes -= sizeof frame + frame.saved.size() * sizeof(SavedWord);
        warp.park({frame.call + 1, lane_bit(lane)});
    }
}

std::vector<Slot> slots(Decoder& decoder, std::size_t index) {
    std::vector<Slot> found;
    if (index >= decoder.count() || decoder.at(index).kind != ptx::Operand::list) return found;
    for (const ptx::Operand& item : decoder.items(index)) {
        const Symbol symbol = decoder.linker.find_symbol(item.text, decoder.statement.scope).value_or(Symbol{});
        Decoder::require(symbol.in_frame);
        found.push_back({static_cast<std::uint32_t>(symbol.address), static_cast<std::uint32_t>(symbol.bytes)});
    }
    return found;
}

}  // namespace

Instruction return_instruction(bool from_kernel) {
    return from_kernel ? exit_instruction() : Instruction{.run = run_return, .flow = Flow::leave};
}

bool decode_call(Decoder& decoder) {
    if (decoder.name() != "call" && decoder.name() != "ret") return false;
    decoder.take("uni");
    Linker& linker = decoder.linker;
    if (decoder.name() == "ret") {
        decoder.emit(return_instruction(linker.function().is_kernel));
        return true;
    }
    const std::size_t at = decoder.at(0).kind == ptx::Operand::list ? 1 : 0;
    Instruction in{.run = run_call, .flow = Flow::pause, .a = decoder.source(at, ptx::b64)};
    in.target = linker.program.calls.size();
    linker.program.calls.push_back({linker.routine().frame_pointer, slots(decoder, 0), slots(decoder, at + 1)});
    const Module& module = *linker.program.module;
    if (const auto named = module.functions.find(decoder.at(at).text); named == module.functions.end()) {
        linker.require_all();
    } else if (module.syntax.functions[named->second].is_callable()) {
        linker.require(named->second);
    } else {
        in.run = library_function(named->first);
        in.flow = Flow::next;
    }
    decoder.emit(in);
    return true;
}

}  // namespace kgrade::emulator
