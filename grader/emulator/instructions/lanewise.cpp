#include "emulator/instructions/lanewise.hpp"

#include "emulator/instructions/numbers.hpp"
#include "emulator/machine/grid.hpp"

namespace kgrade::emulator {
namespace {

constexpr std::uint64_t work_per_integer_lane = 1;
constexpr std::uint64_t work_per_float_lane = 2;

[[gnu::noinline]] Origin result_origin(Warp& warp, const Instruction& in, unsigned lane, const Values& values) {
    const Origin a = warp.origin(in.a, lane, in);
    const Origin b = warp.origin(in.b, lane, in);
    const Origin c = warp.origin(in.c, lane, in);
    const auto either_is_set_to = [&](Bits bits) {
        return (a == is_set && truncate(values.a ^ bits, in.type.bits) == 0) ||
               (b == is_set && truncate(values.b ^ bits, in.type.bits) == 0);
    };
    switch (in.spread) {
        case Spread::chosen:
            if (c != is_set) return c;
            return values.c != 0 ? a : b;
        case Spread::all: return b == is_set ? is_set : a;
        case Spread::unless_zero:
            if (either_is_set_to(0)) return is_set;
            break;
        case Spread::unless_ones:
            if (either_is_set_to(all_bits)) return is_set;
            break;
        case Spread::any: break;
    }

    // The lowest origin wins, so that what is unknowable stays so.
    Origin lowest = is_set;
    for (const Origin origin : {a, b, c, warp.origin(in.e, lane, in)}) {
        if (origin == is_set) continue;
        if (lowest == is_set || origin < lowest) lowest = origin;
    }
    return lowest;
}

}  // namespace

// Flattened, or else the compiler makes a call of each lane's write.
[[gnu::flatten]] void run_lanewise(Warp& warp, const Instruction& in, LaneMask lanes) {
    const LaneMask unset = warp.unset(in.a) | warp.unset(in.b) | warp.unset(in.c) | warp.unset(in.e);
    const std::uint64_t work_per_lane = in.type.is_float() ? work_per_float_lane : work_per_integer_lane;
    for (const unsigned lane : EachLane{lanes}) {
        const Values values{.a = warp.read(in.a, lane),
                            .b = warp.read(in.b, lane),
                            .c = warp.read(in.c, lane),
                            .e = warp.read(in.e, lane)};
        Origin origin = is_set;
        if (has_lane(unset, lane)) origin = result_origin(warp, in, lane, values);
        warp.write(in.d, lane, in.formula(in, values), origin);
        warp.grid.work += work_per_lane;
    }
}

}  // namespace kgrade::emulator
