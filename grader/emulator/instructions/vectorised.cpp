// The forms that make up nearly all of a kernel's instructions, as loops over 32 lanes with no branch in them.
#include <cmath>
#include <type_traits>

#include "emulator/instructions/lanewise.hpp"
#include "emulator/machine/grid.hpp"

// Without AVX2 and FMA an x86 processor gains little from these forms, and runs the formulas instead.
#ifdef __x86_64__
#define KGRADE_VECTOR_CODE __attribute__((target("avx2,fma"), flatten))
#else
#define KGRADE_VECTOR_CODE __attribute__((flatten))
#endif

namespace kgrade::emulator {
namespace {

using u32 = std::uint32_t;
using s32 = std::int32_t;
using u64 = std::uint64_t;
using s64 = std::int64_t;

/// A 64-bit value in halves, so that sums stay in 32-bit vector lanes.
struct Halves {
    u32 low, high;
};

bool has_vector_unit() {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
    return true;
#endif
}

template <class T>
constexpr Operand::Kind kind_for = std::is_same_v<T, bool> ? Operand::predicate
                                   : sizeof(T) == 8        ? Operand::wide
                                                           : Operand::word;

template <class T>
struct Source {
    Source(const Warp& warp, Operand operand)
        : row(&warp.rows[operand.row]), mask(std::is_same_v<T, bool> ? warp.mask(operand) : 0) {}

    T operator[](unsigned lane) const {
        if constexpr (std::is_same_v<T, bool>) {
            return (mask & lane_bits[lane]) != 0;
        } else if constexpr (std::is_same_v<T, Halves>) {
            return {row[0][lane], row[1][lane]};
        } else if constexpr (sizeof(T) == 8) {
            return static_cast<T>(row[0][lane] | u64{row[1][lane]} << 32);
        } else {
            return std::bit_cast<T>(row[0][lane]);
        }
    }

    const Row* row;
    LaneMask mask;
};

Halves halves(Halves value) { return value; }
Halves halves(u32 value) { return {value, 0}; }
Halves halves(s32 value) { return {static_cast<u32>(value), 0}; }
Halves halves(u64 value) { return {static_cast<u32>(value), static_cast<u32>(value >> 32)}; }
Halves halves(s64 value) { return halves(static_cast<u64>(value)); }
Halves halves(float value) { return {std::isnan(value) ? 0x7FFF'FFFF : std::bit_cast<u32>(value), 0}; }

void commit(Warp& warp, RowId row, const Row& values, LaneMask lanes) {
    Row& target = warp.rows[row];
    if (lanes == all_lanes) {
        for (unsigned lane = 0; lane < warp_size; ++lane) target[lane] = values[lane];
    } else {
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            const u32 keep = (lanes & lane_bits[lane]) == 0 ? all_lanes : 0;
            target[lane] = (target[lane] & keep) | (values[lane] & ~keep);
        }
    }
    warp.states[row].unset &= ~lanes;
}

using OriginRow = std::array<Origin, warp_size>;

/// The lowest origin among the sources, for `unset` lanes. False if a source is read for the first time since it
/// was left unset, which only `run_lanewise` can record.
KGRADE_VECTOR_CODE __attribute__((noinline)) bool combine_origins(const Warp& warp, const Instruction& in,
                                                                  LaneMask unset, OriginRow& result) {
    std::array<u32, warp_size> lowest;
    lowest.fill(0xFFFF);
    for (const Operand source : {in.a, in.b, in.c}) {
        const LaneMask own = warp.unset(source) & unset;
        if (own == 0) continue;
        if ((own & ~warp.states[source.row].traced) != 0) return false;
        const OriginRow& origins = warp.origins[source.row];
        if (origins[first_lane(own)] == folded_nan) return false;
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            const u32 origin = origins[lane] | ((own & lane_bits[lane]) == 0 ? 0xFFFF : 0);
            lowest[lane] = origin < lowest[lane] ? origin : lowest[lane];
        }
    }
    for (unsigned lane = 0; lane < warp_size; ++lane) result[lane] = lowest[lane];
    warp.grid.work += 3;
    return true;
}

KGRADE_VECTOR_CODE __attribute__((noinline)) void commit_origins(Warp& warp, Operand to, LaneMask unset,
                                                                 OriginRow origins) {
    for (RowId row = to.row; row <= to.row + (to.kind == Operand::wide ? 1 : 0); ++row) {
        OriginRow& target = warp.origins[row];
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            const Origin keep = (unset & lane_bits[lane]) == 0 ? 0xFFFF : 0;
            target[lane] = (target[lane] & keep) | (origins[lane] & ~keep);
        }
        warp.states[row].unset |= unset;
        warp.states[row].traced |= unset;
    }
}

template <class F, class R, class A, class B = u32, class C = u32>
KGRADE_VECTOR_CODE void run_vector(Warp& warp, const Instruction& in, LaneMask lanes) {
    const LaneMask unset = (warp.unset(in.a) | warp.unset(in.b) | warp.unset(in.c)) & lanes;
    OriginRow origins;
    if (unset != 0 && (in.spread != Spread::any || !combine_origins(warp, in, unset, origins))) {
        return run_lanewise(warp, in, lanes);
    }
    const Source<A> a(warp, in.a);
    const Source<B> b(warp, in.b);
    const Source<C> c(warp, in.c);
    const auto at = [&](unsigned lane) {
        if constexpr (std::is_invocable_v<F, A>) {
            return F{}(a[lane]);
        } else if constexpr (std::is_invocable_v<F, A, B>) {
            return F{}(a[lane], b[lane]);
        } else {
            return F{}(a[lane], b[lane], c[lane]);
        }
    };
    if constexpr (std::is_same_v<R, bool>) {
        LaneMask result = 0;
        for (unsigned lane = 0; lane < warp_size; ++lane) result |= lane_bits[lane] & (at(lane) ? all_lanes : 0);
        u32& target = warp.rows[in.d.row][0];
        target = (target & ~lanes) | (result & lanes);
        warp.states[in.d.row].unset &= ~lanes;
    } else {
        Row low, high;
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            const Halves result = halves(at(lane));
            low[lane] = result.low;
            high[lane] = result.high;
        }
        commit(warp, in.d.row, low, lanes);
        if constexpr (sizeof(R) == 8) commit(warp, in.d.row + 1, high, lanes);
    }
    if (unset != 0) commit_origins(warp, in.d, unset, origins);
}

template <class F>
void run_on_masks(Warp& warp, const Instruction& in, LaneMask lanes) {
    if (((warp.unset(in.a) | warp.unset(in.b)) & lanes) != 0) return run_lanewise(warp, in, lanes);
    u32& target = warp.rows[in.d.row][0];
    target = (target & ~lanes) | (F{}(warp.mask(in.a), warp.mask(in.b)) & lanes);
    warp.states[in.d.row].unset &= ~lanes;
}

struct Form {
    std::string_view name;
    Handler run;
    std::array<Operand::Kind, 4> kinds;  ///< Of d, a, b and c.
};

template <class F, class R, class... Sources>
constexpr Form form_of(std::string_view name, R (F::*)(Sources...) const) {
    return {name, run_vector<F, R, Sources...>, {kind_for<R>, kind_for<Sources>...}};
}

template <class F>
constexpr Form form(std::string_view name, F) {
    return form_of(name, &F::operator());
}

template <class F>
constexpr Form mask_form(std::string_view name, F, Operand::Kind second = Operand::predicate) {
    return {name, run_on_masks<F>, {Operand::predicate, Operand::predicate, second}};
}

constexpr Form forms[] = {
    form("mov", [](u32 a) { return a; }),
    form("mov", [](Halves a) { return a; }),
    form("selp", [](u32 a, u32 b, bool c) { return b ^ ((a ^ b) & (c ? all_lanes : 0)); }),
    form("selp", [](u64 a, u64 b, bool c) { return c ? a : b; }),

    form("add.f32", [](float a, float b) { return a + b; }),
    form("sub.f32", [](float a, float b) { return a - b; }),
    form("mul.f32", [](float a, float b) { return a * b; }),
    form("fma.f32", [](float a, float b, float c) { return __builtin_fmaf(a, b, c); }),

    form("add.32", [](u32 a, u32 b) { return a + b; }),
    form("sub.32", [](u32 a, u32 b) { return a - b; }),
    form("neg.32", [](u32 a) { return 0 - a; }),
    form("mul.lo.32", [](u32 a, u32 b) { return a * b; }),
    form("mad.lo.32", [](u32 a, u32 b, u32 c) { return a * b + c; }),
    form("min.s32", [](s32 a, s32 b) { return a < b ? a : b; }),
    form("max.s32", [](s32 a, s32 b) { return a > b ? a : b; }),
    form("mul.wide.s32", [](s32 a, s32 b) { return s64{a} * b; }),
    form("mul.wide.u32", [](u32 a, u32 b) { return u64{a} * b; }),
    form("mad.wide.s32", [](s32 a, s32 b, u64 c) { return static_cast<u64>(s64{a} * b) + c; }),
    form("mad.wide.u32", [](u32 a, u32 b, u64 c) { return u64{a} * b + c; }),
    form("add.64",
         [](Halves a, Halves b) {
             const u32 low = a.low + b.low;
             return Halves{low, a.high + b.high + (low < a.low ? 1 : 0)};
         }),
    form("sub.64", [](u64 a, u64 b) { return a - b; }),
    form("mul.lo.64", [](u64 a, u64 b) { return a * b; }),
    form("mad.lo.64", [](u64 a, u64 b, u64 c) { return a * b + c; }),
    form("widen.s32",
         [](s32 a) {
             return Halves{static_cast<u32>(a), static_cast<u32>(a >> 31)};
         }),
    form("widen.u32",
         [](u32 a) {
             return Halves{a, 0};
         }),

    form("and.32", [](u32 a, u32 b) { return a & b; }),
    form("or.32", [](u32 a, u32 b) { return a | b; }),
    form("xor.32", [](u32 a, u32 b) { return a ^ b; }),
    form("not.32", [](u32 a) { return ~a; }),
    form("and.64", [](u64 a, u64 b) { return a & b; }),
    form("or.64", [](u64 a, u64 b) { return a | b; }),
    form("shl.32", [](u32 a, u32 b) { return a << (b & 31) & (b < 32 ? all_lanes : 0); }),
    form("shr.u32", [](u32 a, u32 b) { return a >> (b & 31) & (b < 32 ? all_lanes : 0); }),
    form("shr.s32", [](s32 a, u32 b) { return a >> (b < 31 ? b : 31); }),
    form("shl.64", [](u64 a, u32 b) { return (a << (b & 63)) & (b < 64 ? ~u64{0} : 0); }),
    mask_form("and.1", [](u32 a, u32 b) { return a & b; }),
    mask_form("or.1", [](u32 a, u32 b) { return a | b; }),
    mask_form("xor.1", [](u32 a, u32 b) { return a ^ b; }),
    mask_form(
        "not.1", [](u32 a, u32) { return ~a; }, Operand::absent),
    mask_form(
        "mov", [](u32 a, u32) { return a; }, Operand::absent),

    form("eq.32", [](u32 a, u32 b) { return a == b; }),
    form("ne.32", [](u32 a, u32 b) { return a != b; }),
    form("lt.s32", [](s32 a, s32 b) { return a < b; }),
    form("le.s32", [](s32 a, s32 b) { return a <= b; }),
    form("lt.u32", [](u32 a, u32 b) { return a < b; }),
    form("le.u32", [](u32 a, u32 b) { return a <= b; }),
    form("eq.64", [](u64 a, u64 b) { return a == b; }),
    form("ne.64", [](u64 a, u64 b) { return a != b; }),
    form("lt.s64", [](s64 a, s64 b) { return a < b; }),
    form("le.s64", [](s64 a, s64 b) { return a <= b; }),
    form("lt.u64", [](u64 a, u64 b) { return a < b; }),
    form("le.u64", [](u64 a, u64 b) { return a <= b; }),
};

}  // namespace

Handler vectorised_handler(std::string_view name, const Instruction& in) {
    if (!has_vector_unit()) return nullptr;
    // A name such as "add.s32" also finds "add.32", the form that is the same for either sign.
    std::string signless(name);
    if (const std::size_t dot = name.rfind('.'); dot != std::string_view::npos && name[dot + 1] != 'f') {
        signless.erase(dot + 1, 1);
    }
    const std::array kinds{in.d.kind, in.a.kind, in.b.kind, in.c.kind};
    for (const Form& candidate : forms) {
        if (candidate.kinds == kinds && (candidate.name == name || candidate.name == signless)) return candidate.run;
    }
    return nullptr;
}

std::string form_name(std::string_view operation, Type type) {
    const char letter = type.is_float() ? 'f' : type.is_signed() ? 's' : 'u';
    return std::string(operation) + '.' + letter + std::to_string(type.bits) + (type.pair ? "x2" : "");
}

}  // namespace kgrade::emulator
