#include "emulator/program/special_registers.hpp"

#include "emulator/machine/grid.hpp"
#include "emulator/program/linker.hpp"

namespace kgrade::emulator {
namespace {

struct SpecialRegister {
    std::string_view name;
    decltype(Preset::read) read;
    Preset::Kind kind = Preset::thread_register;
};

using W = const Warp&;

constexpr SpecialRegister special_registers[] = {
    {"%tid.x", [](W warp, unsigned lane) { return warp.grid.thread_index(warp.thread(lane)).x; }},
    {"%tid.y", [](W warp, unsigned lane) { return warp.grid.thread_index(warp.thread(lane)).y; }},
    {"%tid.z", [](W warp, unsigned lane) { return warp.grid.thread_index(warp.thread(lane)).z; }},
    {"%ntid.x", [](W warp, unsigned) { return warp.grid.launch.block.x; }},
    {"%ntid.y", [](W warp, unsigned) { return warp.grid.launch.block.y; }},
    {"%ntid.z", [](W warp, unsigned) { return warp.grid.launch.block.z; }},
    {"%nctaid.x", [](W warp, unsigned) { return warp.grid.launch.grid.x; }},
    {"%nctaid.y", [](W warp, unsigned) { return warp.grid.launch.grid.y; }},
    {"%nctaid.z", [](W warp, unsigned) { return warp.grid.launch.grid.z; }},
    {"%ctaid.x", [](W warp, unsigned) { return warp.block.index.x; }, Preset::block_register},
    {"%ctaid.y", [](W warp, unsigned) { return warp.block.index.y; }, Preset::block_register},
    {"%ctaid.z", [](W warp, unsigned) { return warp.block.index.z; }, Preset::block_register},
    {"%smid", [](W warp, unsigned) { return warp.block.serial % warp.grid.multiprocessors; }, Preset::block_register},
    {"%nsmid", [](W warp, unsigned) { return warp.grid.multiprocessors; }},
    {"%laneid", [](W, unsigned lane) { return lane; }},
    {"%warpid", [](W warp, unsigned) { return warp.number; }},
    {"%nwarpid", [](W, unsigned) { return 64U; }},
    {"%lanemask_eq", [](W, unsigned lane) { return lane_bit(lane); }},
    {"%lanemask_lt", [](W, unsigned lane) { return lane_bit(lane) - 1; }},
    {"%lanemask_le", [](W, unsigned lane) { return lane_bit(lane) * 2 - 1; }},
    {"%lanemask_gt", [](W, unsigned lane) { return ~(lane_bit(lane) * 2 - 1); }},
    {"%lanemask_ge", [](W, unsigned lane) { return ~(lane_bit(lane) - 1); }},
    {"%dynamic_smem_size", [](W warp, unsigned) { return warp.grid.launch.dynamic_shared; }},
};

/// Time is the work done so far, so that a run repeats exactly and a timed wait ends.
void read_clock(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    for (const unsigned lane : EachLane{lanes}) warp.write(instruction.d, lane, warp.grid.work * 16);
}

}  // namespace

std::optional<Operand> special_register(Decoder& decoder, std::string_view name) {
    for (std::uint32_t i = 0; i < std::size(special_registers); ++i) {
        const SpecialRegister& special = special_registers[i];
        if (special.name == name) return decoder.linker.preset(special.kind, i, special.read);
    }
    if (name != "%clock" && name != "%clock64" && name != "%globaltimer") return std::nullopt;
    const Operand time = decoder.temporary(ptx::b64);
    decoder.emit({.run = read_clock, .d = time});
    return time;
}

}  // namespace kgrade::emulator
