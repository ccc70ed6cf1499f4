// The forms that make up nearly all of a kernel's instructions, as loops over 32 lanes with no branch in them.
#include <array>
#include <bit>
#include <cmath>
#include <string>
#include <string_view>
#include <type_traits>

#include "emulator/instructions/lanewise.hpp"
#include "emulator/instructions/numbers.hpp"
#include "emulator/machine/grid.hpp"

// Without AVX2 and FMA an x86 processor gains little from these forms, and runs the formulas instead.
#ifdef __x86_64__
#define KGRADE_VECTOR_CODE __attribute__((target("avx2,fma"), flatten))
#else
#define KGRADE_VECTOR_CODE __attribute__((flatten))
#endif

namespace kgrade::emulator {
namespace {

// PTX's names for the types, as in the table below.
using u32 = std::uint32_t;
using s32 = std::int32_t;
using u64 = std::uint64_t;
using s64 = std::int64_t;

/// A 64-bit value in halves, so that sums stay in 32-bit vector lanes.
struct Halves {
    Word low;
    Word high;
};

constexpr std::uint64_t work_per_combined_origins = 3;

bool has_vector_unit() {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
    return true;
#endif
}

template <class T>
constexpr Operand::Kind kind_for() {
    if (std::is_same_v<T, bool>) return Operand::predicate;
    return sizeof(T) > word_bytes ? Operand::wide : Operand::word;
}

/// An operand, with each lane's value as a `T`.
template <class T>
struct Source {
    Source(const Warp& warp, Operand operand) : row(&warp.rows[operand.row]) {
        if constexpr (std::is_same_v<T, bool>) mask = warp.mask(operand);
    }

    T operator[](unsigned lane) const {
        if constexpr (std::is_same_v<T, bool>) {
            return (mask & lane_bits[lane]) != 0;
        } else if constexpr (std::is_same_v<T, Halves>) {
            return {row[0][lane], row[1][lane]};
        } else if constexpr (kind_for<T>() == Operand::wide) {
            return static_cast<T>(join_words(row[0][lane], row[1][lane]));
        } else {
            return std::bit_cast<T>(row[0][lane]);
        }
    }

    const Row* row;
    LaneMask mask = 0;
};

Halves halves(Halves value) { return value; }
Halves halves(u32 value) { return {value, 0}; }
Halves halves(s32 value) { return {static_cast<u32>(value), 0}; }
Halves halves(u64 value) { return {low_word(value), high_word(value)}; }
Halves halves(s64 value) { return halves(static_cast<u64>(value)); }
Halves halves(float value) { return {std::isnan(value) ? canonical_float_nan : std::bit_cast<u32>(value), 0}; }

void commit(Warp& warp, RowId row, const Row& values, LaneMask lanes) {
    Row& target = warp.rows[row];
    if (lanes == all_lanes) {
        for (unsigned lane = 0; lane < warp_size; ++lane) target[lane] = values[lane];
    } else {
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            const Word keep = ones_if((lanes & lane_bits[lane]) == 0);
            target[lane] = (target[lane] & keep) | (values[lane] & ~keep);
        }
    }
    warp.states[row].unset &= ~lanes;
}

void commit_predicate(Warp& warp, RowId row, LaneMask holds, LaneMask lanes) {
    LaneMask& target = warp.rows[row][0];
    target = (target & ~lanes) | (holds & lanes);
    warp.states[row].unset &= ~lanes;
}

/// The lowest origin among the sources, for `unset` lanes. False if a source is read for the first time since it
/// was left unset, which only `run_lanewise` can record.
KGRADE_VECTOR_CODE __attribute__((noinline)) bool combine_origins(const Warp& warp, const Instruction& in,
                                                                  LaneMask unset, OriginRow& result) {
    std::array<u32, warp_size> lowest;
    lowest.fill(last_origin);
    for (const Operand source : {in.a, in.b, in.c}) {
        const LaneMask own = warp.unset(source) & unset;
        if (own == 0) continue;
        if (!has_all(warp.states[source.row].traced, own)) return false;
        const OriginRow& origins = warp.origins[source.row];
        if (origins[first_lane(own)] == folded_nan) return false;
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            // The last origin is all ones, and never the lower.
            const u32 origin = origins[lane] | ((own & lane_bits[lane]) == 0 ? last_origin : 0);
            lowest[lane] = origin < lowest[lane] ? origin : lowest[lane];
        }
    }
    for (unsigned lane = 0; lane < warp_size; ++lane) result[lane] = lowest[lane];
    warp.grid.work += work_per_combined_origins;
    return true;
}

KGRADE_VECTOR_CODE __attribute__((noinline)) void commit_origins(Warp& warp, Operand to, LaneMask unset,
                                                                 OriginRow origins) {
    for (RowId row = to.row; row <= to.last_row(); ++row) {
        OriginRow& target = warp.origins[row];
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            const Origin keep = (unset & lane_bits[lane]) == 0 ? last_origin : 0;
            target[lane] = (target[lane] & keep) | (origins[lane] & ~keep);
        }
        warp.states[row].unset |= unset;
        warp.states[row].traced |= unset;
    }
}

/// `F` is a lambda from up to three sources to an `R`. It is applied to all lanes, and kept for the active ones.
template <class F, class R, class A, class B = u32, class C = u32>
KGRADE_VECTOR_CODE void run_vector(Warp& warp, const Instruction& in, LaneMask lanes) {
    const LaneMask unset = (warp.unset(in.a) | warp.unset(in.b) | warp.unset(in.c)) & lanes;
    OriginRow origins;
    if (unset != 0) {
        const bool combined = in.spread == Spread::any && combine_origins(warp, in, unset, origins);
        if (!combined) {
            run_lanewise(warp, in, lanes);
            return;
        }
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
        LaneMask holds = 0;
        for (unsigned lane = 0; lane < warp_size; ++lane) holds |= lane_bit_if(at(lane), lane);
        commit_predicate(warp, in.d.row, holds, lanes);
    } else {
        Row low;
        Row high;
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            const Halves result = halves(at(lane));
            low[lane] = result.low;
            high[lane] = result.high;
        }
        commit(warp, in.d.row, low, lanes);
        if constexpr (kind_for<R>() == Operand::wide) commit(warp, in.d.row + 1, high, lanes);
    }
    if (unset != 0) commit_origins(warp, in.d, unset, origins);
}

/// For logic on predicates, whose lanes are the bits of one word.
template <class F>
void run_on_masks(Warp& warp, const Instruction& in, LaneMask lanes) {
    const LaneMask unset = (warp.unset(in.a) | warp.unset(in.b)) & lanes;
    if (unset != 0) {
        run_lanewise(warp, in, lanes);
    } else {
        commit_predicate(warp, in.d.row, F{}(warp.mask(in.a), warp.mask(in.b)), lanes);
    }
}

struct Form {
    std::string_view name;
    Handler run;
    std::array<Operand::Kind, 4> kinds;  ///< Of d, a, b and c.
};

template <class F, class R, class... Sources>
constexpr Form form_of(std::string_view name, R (F::*)(Sources...) const) {
    return {name, run_vector<F, R, Sources...>, {kind_for<R>(), kind_for<Sources>()...}};
}

/// The lambda's own types say which kinds of operand it is for.
template <class F>
constexpr Form form(std::string_view name, F) {
    return form_of(name, &F::operator());
}

template <class F>
constexpr Form mask_form(std::string_view name, F) {
    return {name, run_on_masks<F>, {Operand::predicate, Operand::predicate, Operand::predicate}};
}

template <class F>
constexpr Form unary_mask_form(std::string_view name, F) {
    return {name, run_on_masks<F>, {Operand::predicate, Operand::predicate}};
}

constexpr Form forms[] = {
    form("mov", [](u32 a) { return a; }),
    form("mov", [](Halves a) { return a; }),
    form("selp", [](u32 a, u32 b, bool c) { return b ^ ((a ^ b) & ones_if(c)); }),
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
             const u32 carry = low < a.low;
             return Halves{low, a.high + b.high + carry};
         }),
    form("sub.64", [](u64 a, u64 b) { return a - b; }),
    form("mul.lo.64", [](u64 a, u64 b) { return a * b; }),
    form("mad.lo.64", [](u64 a, u64 b, u64 c) { return a * b + c; }),
    form("widen.s32",
         [](s32 a) {
             return Halves{static_cast<u32>(a), ones_if(a < 0)};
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
    // In PTX a shift by the width or more leaves zero or the sign, where in C++ it is undefined.
    form("shl.32", [](u32 a, u32 b) { return (a << (b % word_bits)) & ones_if(b < word_bits); }),
    form("shr.u32", [](u32 a, u32 b) { return (a >> (b % word_bits)) & ones_if(b < word_bits); }),
    form("shr.s32", [](s32 a, u32 b) { return a >> (b < word_bits - 1 ? b : word_bits - 1); }),
    form("shl.64", [](u64 a, u32 b) { return (a << (b % wide_bits)) & (b < wide_bits ? all_bits : 0); }),
    mask_form("and.1", [](u32 a, u32 b) { return a & b; }),
    mask_form("or.1", [](u32 a, u32 b) { return a | b; }),
    mask_form("xor.1", [](u32 a, u32 b) { return a ^ b; }),
    unary_mask_form("not.1", [](u32 a, u32) { return ~a; }),
    unary_mask_form("mov", [](u32 a, u32) { return a; }),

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

/// "add.32" for "add.s32": the name of a form that is the same for either sign.
std::string without_sign(std::string_view name) {
    std::string signless(name);
    const std::size_t dot = name.rfind('.');
    if (dot != std::string_view::npos && name[dot + 1] != 'f') signless.erase(dot + 1, 1);
    return signless;
}

char letter_of(Type type) {
    if (type.is_float()) return 'f';
    return type.is_signed() ? 's' : 'u';
}

}  // namespace

Handler lanewise_handler(std::string_view name, const Instruction& in) {
    if (name.empty() || !has_vector_unit()) return run_lanewise;
    const std::string signless = without_sign(name);
    const std::array kinds{in.d.kind, in.a.kind, in.b.kind, in.c.kind};
    for (const Form& candidate : forms) {
        if (candidate.kinds == kinds && (candidate.name == name || candidate.name == signless)) return candidate.run;
    }
    return run_lanewise;
}

std::string form_name(std::string_view operation, Type type) {
    std::string name = std::string(operation) + '.' + letter_of(type) + std::to_string(type.bits);
    if (type.pair) name += "x2";
    return name;
}

}  // namespace kgrade::emulator
