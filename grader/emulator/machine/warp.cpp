#include "emulator/machine/warp.hpp"

#include <algorithm>
#include <cstring>

#include "emulator/machine/grid.hpp"

namespace kgrade::emulator {
namespace {

std::uint32_t parameter_word(const Launch& launch, std::size_t offset) {
    std::uint32_t word = 0;
    const std::size_t size = launch.parameters.size();
    if (offset < size) std::memcpy(&word, &launch.parameters[offset], std::min(sizeof word, size - offset));
    return word;
}

}  // namespace

Warp::Warp(Grid& of_grid, Block& of_block, unsigned index)
    : grid(of_grid), block(of_block), number(index), rows(grid.program.rows), states(grid.program.rows) {
    const Program& program = grid.program;
    const std::uint64_t threads = grid.launch.block.volume() - thread(0);
    present = threads >= warp_size ? all_lanes : lane_bit(threads) - 1;
    for (const Preset& preset : program.presets) {
        Row& row = rows[preset.row];
        row.fill(preset.kind == Preset::parameter ? parameter_word(grid.launch, preset.value) : preset.value);
        states[preset.row].unset = 0;
        if (preset.kind == Preset::thread_register) {
            for (unsigned lane = 0; lane < warp_size; ++lane) row[lane] = preset.read(*this, lane);
        } else if (preset.kind == Preset::undefined) {
            for (unsigned lane = 0; lane < warp_size; ++lane) mark_unset(preset.row, lane, folded_nan);
        }
    }
    first_states = states;
    if (program.stack_bytes != 0) {
        const Buffer stacks{.bytes = std::uint64_t{program.stack_bytes} * warp_size};
        stack = std::make_unique<Region>(Region::Kind::stack, stacks, local_window, grid.memory.footprint);
    }
    if (!program.calls.empty()) calls.resize(warp_size);
}

void Warp::start() {
    alive = present;
    paths.assign(1, {grid.kernel.entry, present});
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
    if ((unset(operand) & lane_bit(lane)) == 0) return is_set;
    const RowId row = operand.row;
    const Origin found = (states[row].traced & lane_bit(lane)) != 0 ? origins[row][lane] : never_written;
    if (found != never_written && found != folded_nan) return found;
    return grid.origin(found == folded_nan ? UnsetKind::nan_literal : UnsetKind::variable, where(reader, lane));
}

const SourceLine& Warp::where(const Instruction& instruction, unsigned lane) const {
    std::uint32_t line = instruction.line;
    if (!calls.empty()) {
        for (auto frame = calls[lane].rbegin(); line == 0 && frame != calls[lane].rend(); ++frame) {
            line = grid.program.code[frame->call].line;
        }
    }
    return grid.program.module->lines[line];
}

Pc Warp::pc_of(const Instruction& instruction) const { return &instruction - grid.program.code.data(); }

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

void Warp::poll(const Instruction& instruction, std::uint64_t answer) {
    std::uint64_t& previous = answers[pc_of(instruction) % answers.size()];
    if (previous == answer) ++repeated_polls;
    previous = answer;
    watch.polled = polled_this_turn = true;
}

}  // namespace kgrade::emulator
