#include "emulator/machine/warp.hpp"

#include <algorithm>
#include <cstring>

#include "emulator/machine/grid.hpp"
#include "emulator/machine/subjects.hpp"

namespace kgrade::emulator {
namespace {

/// Zero past the end of what the launch was given.
Word parameter_word(const Launch& launch, std::size_t offset) {
    Word word = 0;
    const std::size_t size = launch.parameters.size();
    if (offset < size) std::memcpy(&word, &launch.parameters[offset], std::min(sizeof word, size - offset));
    return word;
}

}  // namespace

Warp::Warp(Grid& of_grid, Block& of_block, unsigned index)
    : grid(of_grid),
      block(of_block),
      number(index),
      rows(grid.program.rows),
      states(grid.program.rows),
      lineages(grid.program.rows) {
    const Program& program = grid.program;
    const std::uint64_t threads_left = grid.launch.block.volume() - thread(0);
    present = first_lanes(std::min<std::uint64_t>(threads_left, warp_size));
    for (const Preset& preset : program.presets) apply(preset);
    first_states = states;

    if (program.stack_bytes != 0) {
        const Buffer stacks{.bytes = std::uint64_t{program.stack_bytes} * warp_size};
        stack = std::make_unique<Region>(Region::Kind::stack, stacks, local_window, grid.memory.footprint);
    }
    if (!program.calls.empty()) calls.resize(warp_size);
}

void Warp::apply(const Preset& preset) {
    Row& row = rows[preset.row];
    states[preset.row].unset = 0;
    switch (preset.kind) {
        case Preset::constant: row.fill(preset.value); break;
        case Preset::undefined:
            row.fill(preset.value);
            for (unsigned lane = 0; lane < warp_size; ++lane) mark_unset(preset.row, lane, folded_nan);
            break;
        case Preset::parameter: row.fill(parameter_word(grid.launch, preset.value)); break;
        case Preset::thread_register:
            for (unsigned lane = 0; lane < warp_size; ++lane) row[lane] = preset.read(*this, lane);
            break;
        case Preset::block_register: break;  // Filled for each block.
    }
}

void Warp::start() {
    alive = present;
    steered = 0;
    paths.clear();
    paths.push_back({grid.kernel.entry, present});
    states = first_states;
    for (const Preset* preset : grid.block_presets) rows[preset->row].fill(preset->read(*this, 0));

    if (stack) stack->poison();
    stack_top.fill(grid.kernel.frame_bytes);
    for (auto& frames : calls) frames.clear();
    copies.clear();
    repeated_polls = 0;
    watch = {};
}

Origin Warp::origin(Operand operand, unsigned lane, const Instruction& reader) {
    if (!has_lane(unset(operand), lane)) return is_set;
    Origin found = never_written;
    if (has_lane(states[operand.row].traced, lane)) found = origins[operand.row][lane];

    if (found == never_written) return grid.origin(UnsetKind::variable, where(reader, lane));
    if (found == folded_nan) return grid.origin(UnsetKind::nan_literal, where(reader, lane));
    return found;
}

void Warp::use_unset(const Instruction& instruction, Operand operand, LaneMask lanes, Use use) {
    Machine& machine = grid.machine;
    for (const unsigned lane : EachLane{lanes}) {
        const Origin found = origin(operand, lane, instruction);
        if (found == unknowable) {
            if (machine.sampled && grid.refused_requests == 0) throw SampleEnd{};
            const bool can_stay = instruction.flow == Flow::next || instruction.flow == Flow::branch;
            if (can_stay && grid.refused_requests != 0) throw Stranded{pc_of(instruction), lanes};
            // The refusal or the gap that made the value is in the log.
            throw Halt{};
        }
        // A NaN that the student wrote on purpose looks the same, and may be tested.
        if (machine.origins[found].kind == UnsetKind::nan_literal) continue;

        const Cause cause = use == Use::branch ? Cause::unset_branch : Cause::unset_address;
        Finding finding = finding_at(cause, *this, instruction, lane);
        machine.origins.explain(finding, found);
        // Whatever followed from a made-up value would only bury the cause.
        machine.halt(std::move(finding));
    }
}

const SourceLine& Warp::where(const Instruction& instruction, unsigned lane) const {
    std::uint32_t line = instruction.line;
    if (!calls.empty()) {
        for (auto frame = calls[lane].rbegin(); line == no_line && frame != calls[lane].rend(); ++frame) {
            line = instruction_at(frame->call).line;
        }
    }
    return grid.program.module->lines[line];
}

std::optional<std::uint32_t> Warp::stack_offset(unsigned lane, Address address, unsigned bytes) const {
    std::uint64_t offset = address - local_window - stack_base;
    const auto lies_in = [&](std::uint64_t start, std::uint64_t size) {
        return bytes <= size && offset - start <= size - bytes;
    };

    // The inverse of `local_array_shift`, to the nearest.
    const std::uint64_t index = (offset + local_array_spacing / 2) / local_array_spacing - 1;
    if (index >= grid.program.local_arrays.size()) {
        if (lies_in(0, stack_top[lane])) return offset;
        return std::nullopt;
    }

    offset -= local_array_shift(index);
    const auto [routine, slot] = grid.program.local_arrays[index];
    if (routine == &grid.kernel && lies_in(slot.offset, slot.bytes)) return offset;
    if (calls.empty()) return std::nullopt;
    for (auto frame = calls[lane].rbegin(); frame != calls[lane].rend(); ++frame) {
        if (frame->routine == routine && lies_in(frame->base + slot.offset, slot.bytes)) return offset;
    }
    return std::nullopt;
}

Pc Warp::pc_of(const Instruction& instruction) const { return &instruction - grid.program.code.data(); }

const Instruction& Warp::instruction_at(Pc pc) const { return grid.program.code[pc]; }

void Warp::park(Path path) {
    if (path.lanes == 0) return;
    for (Path& other : paths) {
        if (other.pc == path.pc && other.state == path.state && other.barrier == path.barrier) {
            other.lanes |= path.lanes;
            return;
        }
    }
    paths.push_back(path);
}

bool Warp::has_path(Path::State state) const {
    for (const Path& path : paths) {
        if (path.state == state) return true;
    }
    return false;
}

void Warp::poll(const Instruction& instruction, Address address, Bits value) {
    constexpr std::uint64_t scrambler = 0x9E37'79B9;
    const std::uint64_t answer = address * scrambler + value;
    std::uint64_t& previous = poll_answers[pc_of(instruction) % poll_places];
    if (previous == answer) ++repeated_polls;
    previous = answer;
    polled_this_turn = true;
    watch.polled = true;
}

}  // namespace kgrade::emulator
