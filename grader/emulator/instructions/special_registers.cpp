#include "emulator/instructions/special_registers.hpp"

#include "emulator/machine/grid.hpp"

namespace kgrade::emulator {
namespace {

constexpr std::uint64_t ticks_per_work = 16;

struct SpecialRegister {
    std::string_view name;
    Preset::Reader read;
    Preset::Kind kind = Preset::thread_register;
};

Dim3 thread_index(const Warp& warp, unsigned lane) { return warp.grid.thread_index(warp.thread(lane)); }
Word multiprocessor(const Warp& warp, unsigned) { return warp.block.serial % warp.grid.multiprocessors.count; }
LaneMask lanes_below(unsigned lane) { return lane_bit(lane) - 1; }
LaneMask lanes_up_to(unsigned lane) { return first_lanes(lane + 1); }

constexpr SpecialRegister special_registers[] = {
    {"%tid.x", [](const Warp& warp, unsigned lane) { return thread_index(warp, lane).x; }},
    {"%tid.y", [](const Warp& warp, unsigned lane) { return thread_index(warp, lane).y; }},
    {"%tid.z", [](const Warp& warp, unsigned lane) { return thread_index(warp, lane).z; }},
    {"%ntid.x", [](const Warp& warp, unsigned) { return warp.grid.launch.block.x; }},
    {"%ntid.y", [](const Warp& warp, unsigned) { return warp.grid.launch.block.y; }},
    {"%ntid.z", [](const Warp& warp, unsigned) { return warp.grid.launch.block.z; }},
    {"%nctaid.x", [](const Warp& warp, unsigned) { return warp.grid.launch.grid.x; }},
    {"%nctaid.y", [](const Warp& warp, unsigned) { return warp.grid.launch.grid.y; }},
    {"%nctaid.z", [](const Warp& warp, unsigned) { return warp.grid.launch.grid.z; }},
    {"%ctaid.x", [](const Warp& warp, unsigned) { return warp.block.index.x; }, Preset::block_register},
    {"%ctaid.y", [](const Warp& warp, unsigned) { return warp.block.index.y; }, Preset::block_register},
    {"%ctaid.z", [](const Warp& warp, unsigned) { return warp.block.index.z; }, Preset::block_register},
    {"%smid", multiprocessor, Preset::block_register},
    {"%nsmid", [](const Warp& warp, unsigned) { return warp.grid.multiprocessors.count; }},
    {"%laneid", [](const Warp&, unsigned lane) { return lane; }},
    {"%warpid", [](const Warp& warp, unsigned) { return warp.number; }},
    {"%nwarpid", [](const Warp& warp, unsigned) { return warp.grid.multiprocessors.warps; }},
    {"%lanemask_eq", [](const Warp&, unsigned lane) { return lane_bit(lane); }},
    {"%lanemask_lt", [](const Warp&, unsigned lane) { return lanes_below(lane); }},
    {"%lanemask_le", [](const Warp&, unsigned lane) { return lanes_up_to(lane); }},
    {"%lanemask_gt", [](const Warp&, unsigned lane) { return ~lanes_up_to(lane); }},
    {"%lanemask_ge", [](const Warp&, unsigned lane) { return ~lanes_below(lane); }},
    {"%dynamic_smem_size", [](const Warp& warp, unsigned) { return warp.grid.launch.dynamic_shared; }},
};

/// Time is the work done so far, so that a run repeats exactly and a timed wait ends.
void read_clock(Warp& warp, const Instruction& in, LaneMask lanes) {
    for (const unsigned lane : EachLane{lanes}) warp.write(in.d, lane, warp.grid.work * ticks_per_work);
}

void read_grid_workspace(Warp& warp, const Instruction& in, LaneMask lanes) {
    const Address workspace = find_grid_workspace(warp.grid);
    for (const unsigned lane : EachLane{lanes}) warp.write(in.d, lane, workspace);
}

/// For a register that is not known before the warp starts.
Operand emit_reading(Decoder& decoder, Handler read) {
    const Operand value = decoder.temporary(ptx::b64);
    decoder.emit({.run = read, .d = value});
    return value;
}

}  // namespace

Operand special_register(Decoder& decoder, std::string_view name) {
    for (Word number = 0; number < std::size(special_registers); ++number) {
        const SpecialRegister& special = special_registers[number];
        if (special.name == name) return decoder.builder.preset(special.kind, number, special.read);
    }
    if (name == "%clock" || name == "%clock64" || name == "%globaltimer") return emit_reading(decoder, read_clock);
    if (name == "%envreg1") return emit_reading(decoder, read_grid_workspace).high();
    if (name == "%envreg2") return emit_reading(decoder, read_grid_workspace).low();
    return {};
}

}  // namespace kgrade::emulator
