// Floating-point arithmetic, bit for bit as on a card. The approximate instructions give the correctly rounded
// result, which lies within their documented error.
#include <algorithm>
#include <cfenv>
#include <cmath>

#include "emulator/instructions/families.hpp"
#include "emulator/instructions/lanewise.hpp"
#include "emulator/instructions/numbers.hpp"

namespace kgrade::emulator {
namespace {

enum FloatOperation : std::uint8_t {
    add,
    sub,
    mul,
    fma,
    div,
    rcp,
    sqrt,  // Rounded as the instruction asks.
    rsqrt,
    sin,
    cos,
    lg2,
    ex2,
    tanh,
    min,
    max,
    abs,
    neg,
    copysign,
    min_or_nan,
    max_or_nan,
    fast_div,
    coarse_rcp,
    coarse_rsqrt,
};

constexpr std::string_view names[] = {"add", "sub", "mul", "fma",  "div", "rcp", "sqrt", "rsqrt", "sin",
                                      "cos", "lg2", "ex2", "tanh", "min", "max", "abs",  "neg",   "copysign"};

constexpr std::uint64_t generated_nan = 0xFFF8'0000'0000'0000;
constexpr std::uint64_t coarse_nan = 0x7FFF'FFFF'0000'0000;
constexpr std::uint64_t quiet_bit = std::uint64_t{1} << 51;

/// The volatiles keep the compiler from moving the arithmetic past the changes of mode.
template <class T>
T rounded(FloatOperation operation, Rounding rounding, T first, T second, T third) {
    constexpr int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    const volatile T a = first, b = second, c = third;
    if (rounding != Rounding::nearest) std::fesetround(modes[static_cast<int>(rounding)]);
    volatile T result = 0;
    switch (operation) {
        case add: result = a + b; break;
        case sub: result = a - b; break;
        case mul: result = a * b; break;
        case fma: result = std::fma(a, b, c); break;
        case div: result = a / b; break;
        case rcp: result = 1 / a; break;
        default: result = std::sqrt(a);
    }
    if (rounding != Rounding::nearest) std::fesetround(FE_TONEAREST);
    return result;
}

/// A number beats NaN, and -0 is less than +0.
double extreme(bool least, double a, double b) {
    if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? b : a;
    return (a < b || (a == b && std::signbit(a))) == least ? a : b;
}

double upper_word(double value) { return std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) >> 32 << 32); }

double evaluate(const Instruction& in, double a, double b, double c) {
    const auto operation = static_cast<FloatOperation>(in.mode);
    if (operation <= sqrt) {
        if (in.type.bits == 64) return rounded<double>(operation, in.rounding, a, b, c);
        if (in.type.bits == 32) return rounded<float>(operation, in.rounding, a, b, c);
        return operation == fma   ? round_to_odd(a * b, c)
               : operation == mul ? a * b
                                  : round_to_odd(a, operation == sub ? -b : b);
    }
    switch (operation) {
        case rsqrt: return 1 / std::sqrt(a);
        case sin: return std::sin(a);
        case cos: return std::cos(a);
        case lg2: return std::log2(a);
        case ex2: return std::exp2(a);
        case tanh: return std::tanh(a);
        case min:
        case max: return extreme(operation == min, a, b);
        case min_or_nan:
        case max_or_nan: return std::isunordered(a, b) ? a + b : extreme(operation == min_or_nan, a, b);
        case abs: return std::fabs(a);
        case neg: return -a;
        case fast_div: return std::fabs(b) > 0x1p126 && std::isfinite(b) ? a * std::copysign(0.0, b) : a / b;
        case coarse_rcp: return upper_word(1 / upper_word(a));
        default: return upper_word(1 / std::sqrt(upper_word(a)));
    }
}

/// A double keeps the payload of a NaN operand.
std::uint64_t double_nan(const Instruction& in, const Values& v) {
    for (const std::uint64_t bits : {in.mode == div ? v.a : v.b, v.b, v.c, v.a}) {
        if (std::isnan(std::bit_cast<double>(bits))) return bits | quiet_bit;
    }
    return generated_nan;
}

std::uint64_t one_value(const Instruction& in, Values v) {
    const auto operand = [&](std::uint64_t bits) {
        return decode(in.flush ? flush_subnormal(bits, in.type) : bits, in.type);
    };
    double result = evaluate(in, operand(v.a), operand(v.b), operand(v.c));
    if (in.c && (in.mode == min || in.mode == max || in.mode == min_or_nan || in.mode == max_or_nan)) {
        result = evaluate(in, result, operand(v.c), 0);
    }
    if (in.type.bits == 64 && std::isnan(result)) return in.mode < coarse_rcp ? double_nan(in, v) : coarse_nan;
    if (in.saturate) result = result > 0 ? std::min(result, 1.0) : 0;
    if (in.relu && result <= 0) result = 0;
    const std::uint64_t bits = encode(result, in.type, Rounding::nearest);
    if (!in.flush) return bits;
    const std::uint64_t below = flush_subnormal(bits - 1, in.type);
    if ((in.mode == mul || in.mode == fma) && decode(bits, in.type) != 0 && decode(below, in.type) == 0) {
        // A product that reaches the least normal number only through a subnormal's coarser rounding is flushed too.
        const double doubled = evaluate(in, 2 * operand(v.a), operand(v.b), 2 * operand(v.c));
        const double exact = decode(encode(doubled, in.type, Rounding::nearest), in.type) / 2;
        if (std::fabs(exact) < std::fabs(decode(bits, in.type))) return below;
    }
    return flush_subnormal(bits, in.type);
}

std::uint64_t arithmetic(const Instruction& in, Values v) {
    const std::uint64_t low = one_value(in, v);
    if (!in.type.pair) return low;
    const unsigned shift = in.type.bits;
    return low | one_value(in, {v.a >> shift, v.b >> shift, v.c >> shift, 0}) << shift;
}

std::uint64_t copy_sign(const Instruction& in, Values v) {
    const std::uint64_t sign = std::uint64_t{1} << (in.type.bits - 1);
    return (v.a & sign) | (v.b & (sign - 1));
}

std::uint64_t classify(const Instruction& in, Values v) {
    const int kind = in.type.bits == 64 ? std::fpclassify(std::bit_cast<double>(v.a))
                                        : std::fpclassify(std::bit_cast<float>(static_cast<std::uint32_t>(v.a)));
    const bool answers[] = {kind != FP_INFINITE && kind != FP_NAN, kind == FP_INFINITE, kind != FP_NAN, kind == FP_NAN,
                            kind == FP_NORMAL || kind == FP_ZERO,  kind == FP_SUBNORMAL};
    return answers[in.mode];
}

}  // namespace

bool decode_floating(Decoder& decoder) {
    const std::string_view name = decoder.name() == "mad" ? "fma" : decoder.name();
    if (name == "testp") {
        Instruction in{.formula = classify, .type = decoder.take_type()};
        in.mode = decoder.require_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
        decoder.emit_formula(in, ptx::pred, {in.type});
        return true;
    }
    const auto* known = std::find(std::begin(names), std::end(names), name);
    if (known == std::end(names) || !decoder.has_float_type()) return false;
    auto operation = static_cast<FloatOperation>(known - std::begin(names));
    const Type type = decoder.take_type();
    Instruction in{.formula = operation == copysign ? copy_sign : arithmetic, .type = type};
    in.rounding = take_rounding(decoder).value_or(Rounding::nearest);
    in.flush = decoder.take("ftz");
    in.saturate = decoder.take("sat");
    in.relu = decoder.take("relu");
    Decoder::require(type.is_float() && (type.bits != 16 || in.rounding == Rounding::nearest));
    if (decoder.take("approx")) {
        if (operation == div) operation = fast_div;
        if (type.bits == 64 && in.flush) operation = operation == rcp ? coarse_rcp : coarse_rsqrt;
    }
    if (operation == div) decoder.take("full");
    if ((operation == min || operation == max) && decoder.take("NaN")) {
        operation = operation == min ? min_or_nan : max_or_nan;
    }
    in.mode = operation;
    const bool plain = in.rounding == Rounding::nearest && !in.flush && !in.saturate && !in.relu;
    const std::string fast = plain ? form_name(name, type) : "";
    if (decoder.count() == 4) {
        decoder.emit_formula(in, type, {type, type, type}, fast);
    } else if (decoder.count() == 3) {
        decoder.emit_formula(in, type, {type, type}, fast);
    } else {
        decoder.emit_formula(in, type, {type});
    }
    return true;
}

}  // namespace kgrade::emulator
