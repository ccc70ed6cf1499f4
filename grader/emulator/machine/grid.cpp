#include "emulator/machine/grid.hpp"

#include <algorithm>
#include <span>

#include "system/arithmetic.hpp"

namespace kgrade::emulator {
namespace {

Dim3 unflatten(std::uint64_t linear, Dim3 extents) {
    const std::uint64_t row = linear / extents.x;
    return {.x = static_cast<std::uint32_t>(linear % extents.x),
            .y = static_cast<std::uint32_t>(row % extents.y),
            .z = static_cast<std::uint32_t>(row / extents.y)};
}

}  // namespace

Block::Block(Grid& grid) {
    const unsigned count = grid.warps_per_block();
    warps.reserve(count);
    for (unsigned number = 0; number < count; ++number) warps.emplace_back(grid, *this, number);

    for (const SharedVariable& variable : grid.program.shared) {
        Buffer buffer{.name = variable.name, .bytes = variable.bytes};
        if (variable.bytes == 0) buffer.bytes = grid.launch.dynamic_shared;
        const Address address = shared_window + variable.address;
        shared.push_back(std::make_unique<Region>(Region::Kind::shared, buffer, address, grid.memory.footprint));
    }
}

void Block::start(std::uint32_t number, Dim3 at) {
    serial = number;
    index = at;
    live_warps = first_lanes(warps.size());
    for (const unsigned id : EachLane{barriers_in_use}) barriers[id] = {};
    barriers_in_use = 0;
    for (const auto& variable : shared) variable->poison();
    for (Warp& warp : warps) warp.start();
}

Grid::Grid(Machine& on, const Program& linked, const Launch& launched, Multiprocessors of_card)
    : machine(on),
      memory(on.memory),
      work(on.work),
      program(linked),
      kernel(linked.routines.at(linked.kernel)),
      launch(launched),
      multiprocessors(of_card),
      parameters(Region::Kind::parameters, {.bytes = linked.parameter_bytes}, parameter_window, memory.footprint),
      recent_regions(linked.code.size()) {
    const std::size_t given = std::min<std::size_t>(launch.parameters.size(), program.parameter_bytes);
    parameters.write(0, std::span(launch.parameters).first(given));
    for (const Preset& preset : program.presets) {
        if (preset.kind == Preset::block_register) block_presets.push_back(&preset);
    }
}

unsigned Grid::warps_per_block() const { return divide_up(launch.block.volume(), warp_size); }

Dim3 Grid::thread_index(unsigned thread) const { return unflatten(thread, launch.block); }

Dim3 Grid::block_index(std::uint32_t serial) const {
    const std::uint64_t linear = sample.empty() ? serial : sample.at(serial);
    return unflatten(linear, extents);
}

Origin Grid::origin(UnsetKind kind, const SourceLine& where, const Region* region) {
    Origin& known = known_origins_[{kind, &where, region}];
    if (known == is_set) {
        UnsetValue source{.kind = kind, .where = where};
        if (region != nullptr) {
            source.name = region->buffer.name;
            source.host_site = region->site_of_source != 0 ? region->site_of_source : region->buffer.host_site;
        }
        known = machine.origins.record(source);
    }
    return known;
}

}  // namespace kgrade::emulator
