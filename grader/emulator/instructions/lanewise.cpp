#include "emulator/instructions/lanewise.hpp"

#include "emulator/instructions/numbers.hpp"
#include "emulator/machine/grid.hpp"

namespace kgrade::emulator {
namespace {

Origin result_origin(Warp& warp, const Instruction& in, unsigned lane, const Values& values) {
    const auto of = [&](Operand operand) { return warp.origin(operand, lane, in); };
    const Origin a = of(in.a), b = of(in.b), c = of(in.c);
    const auto decides = [&](std::uint64_t bits) {
        return (a == is_set && truncate(values.a ^ bits, in.type.bits) == 0) ||
               (b == is_set && truncate(values.b ^ bits, in.type.bits) == 0);
    };
    switch (in.spread) {
        case Spread::chosen: return c != is_set ? c : values.c != 0 ? a : b;
        case Spread::all: return b == is_set ? is_set : a;
        case Spread::unless_zero:
        case Spread::unless_ones:
            if (decides(in.spread == Spread::unless_zero ? 0 : ~std::uint64_t{0})) return is_set;
            break;
        case Spread::any: break;
    }
    // The lowest origin wins, so that what is unknowable stays so.
    Origin result = is_set;
    for (const Origin origin : {a, b, c, of(in.e)}) {
        if (origin != is_set && (result == is_set || origin < result)) result = origin;
    }
    return result;
}

}  // namespace

void run_lanewise(Warp& warp, const Instruction& in, LaneMask lanes) {
    const LaneMask unset = warp.unset(in.a) | warp.unset(in.b) | warp.unset(in.c) | warp.unset(in.e);
    for (const unsigned lane : EachLane{lanes}) {
        const Values values{warp.read(in.a, lane), warp.read(in.b, lane), warp.read(in.c, lane), warp.read(in.e, lane)};
        const Origin origin = (unset & lane_bit(lane)) != 0 ? result_origin(warp, in, lane, values) : is_set;
        warp.write(in.d, lane, in.formula(in, values), origin);
        warp.grid.work += in.type.is_float() ? 2 : 1;
    }
}

}  // namespace kgrade::emulator
