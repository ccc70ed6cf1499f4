#include "emulator/machine/grid.hpp"

#include <algorithm>

namespace kgrade::emulator {
namespace {

Dim3 unflatten(std::uint64_t linear, Dim3 extents) {
    const std::uint64_t row = linear / extents.x;
    return {static_cast<std::uint32_t>(linear % extents.x), static_cast<std::uint32_t>(row % extents.y),
            static_cast<std::uint32_t>(row / extents.y)};
}

}  // namespace

Block::Block(Grid& grid) {
    const unsigned count = (grid.launch.block.volume() + warp_size - 1) / warp_size;
    warps.reserve(count);
    for (unsigned number = 0; number < count; ++number) warps.emplace_back(grid, *this, number);
    for (const SharedVariable& variable : grid.program.shared) {
        const Buffer buffer{.name = variable.name,
                            .bytes = variable.bytes != 0 ? variable.bytes : grid.launch.dynamic_shared};
        const Address start = shared_window + (shared.size() + 1) * shared_spacing;
        shared.emplace_back(Region::Kind::shared, buffer, start, grid.memory.footprint);
    }
}

void Block::start(std::uint32_t number, Dim3 at) {
    serial = number;
    index = at;
    live_warps = all_lanes >> (warp_size - warps.size());
    for (const unsigned id : EachLane{barriers_in_use}) barriers[id] = {};
    barriers_in_use = 0;
    for (Region& variable : shared) variable.poison();
    for (Warp& warp : warps) warp.start();
}

Grid::Grid(Machine& on, const Program& code, const Launch& work_item, std::uint32_t multiprocessor_count)
    : machine(on),
      memory(on.memory),
      work(on.work),
      program(code),
      kernel(code.routines.at(code.kernel)),
      launch(work_item),
      multiprocessors(multiprocessor_count),
      parameters(Region::Kind::parameters, {.bytes = code.parameter_bytes}, parameter_window, memory.footprint),
      recent_regions(code.code.size()) {
    const std::size_t given = std::min<std::size_t>(launch.parameters.size(), program.parameter_bytes);
    parameters.write(0, std::span(launch.parameters).first(given));
    for (const Preset& preset : program.presets) {
        if (preset.kind == Preset::block_register) block_presets.push_back(&preset);
    }
}

Dim3 Grid::thread_index(unsigned thread) const { return unflatten(thread, launch.block); }

Dim3 Grid::block_index(std::uint32_t serial) const {
    return unflatten(sample.empty() ? serial : sample.at(serial), launch.grid);
}

Origin Grid::origin(UnsetKind kind, const SourceLine& where, const Region* region) {
    Origin& known = known_origins_[{kind, &where, region}];
    if (known == is_set) known = machine.origins.record({kind, region != nullptr ? region->buffer.name : "", where});
    return known;
}

void Grid::use_unset(Warp& warp, const Instruction& instruction, Operand operand, LaneMask lanes, Use use) {
    for (const unsigned lane : EachLane{lanes}) {
        const Origin found = warp.origin(operand, lane, instruction);
        if (found == unknowable) {
            if (refused_requests != 0 || !machine.sampled) throw Halt{};
            throw SampleEnd{};
        }
        // A NaN that the student wrote on purpose looks the same, and may be tested.
        if (machine.origins[found].kind == UnsetKind::nan_literal) continue;
        notify(&Observer::unset_used, warp, instruction, lane, found, use);
        // Whatever followed from a made-up value would only bury the cause.
        throw Halt{};
    }
}

void Grid::halt(Finding finding) {
    machine.log.add(std::move(finding));
    throw Halt{};
}

}  // namespace kgrade::emulator
