// Floating-point arithmetic, bit for bit as on a card. The approximate instructions give the correctly rounded
// result, which lies within their documented error.
#include <bit>
#include <cfenv>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/instructions/families.hpp"
#include "emulator/instructions/lanewise.hpp"
#include "emulator/instructions/numbers.hpp"

namespace kgrade::emulator {
namespace {

enum class FloatOperation : std::uint8_t {
    // Rounded as the instruction asks.
    add,
    sub,
    mul,
    fma,
    div,
    rcp,
    sqrt,
    // Approximate or exact.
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
    // What modifiers make of those.
    min_or_nan,
    max_or_nan,
    fast_div,
    coarse_rcp,  ///< Of a double's high word alone.
    coarse_rsqrt,
};

struct NamedFloatOperation {
    std::string_view name;
    FloatOperation operation;
};

constexpr NamedFloatOperation float_operations[] = {
    {"add", FloatOperation::add},   {"sub", FloatOperation::sub},     {"mul", FloatOperation::mul},
    {"fma", FloatOperation::fma},   {"div", FloatOperation::div},     {"rcp", FloatOperation::rcp},
    {"sqrt", FloatOperation::sqrt}, {"rsqrt", FloatOperation::rsqrt}, {"sin", FloatOperation::sin},
    {"cos", FloatOperation::cos},   {"lg2", FloatOperation::lg2},     {"ex2", FloatOperation::ex2},
    {"tanh", FloatOperation::tanh}, {"min", FloatOperation::min},     {"max", FloatOperation::max},
    {"abs", FloatOperation::abs},   {"neg", FloatOperation::neg},
};

enum class FloatTest : std::uint8_t { finite, infinite, number, not_a_number, normal, subnormal };

// The doubles that a card gives for a NaN that no operand brought, and for any from a coarse operation.
constexpr Bits generated_nan = 0xFFF8'0000'0000'0000;
constexpr Bits coarse_nan = 0x7FFF'FFFF'0000'0000;

bool is_extreme(FloatOperation operation) {
    return operation == FloatOperation::min || operation == FloatOperation::max ||
           operation == FloatOperation::min_or_nan || operation == FloatOperation::max_or_nan;
}

int host_rounding(Rounding rounding) {
    if (rounding == Rounding::zero) return FE_TOWARDZERO;
    return rounding == Rounding::down ? FE_DOWNWARD : FE_UPWARD;
}

/// The volatiles keep the compiler from moving the arithmetic past the changes of mode.
template <class T>
T rounded_by_host(FloatOperation operation, Rounding rounding, T first, T second, T third) {
    const volatile T a = first;
    const volatile T b = second;
    const volatile T c = third;
    if (rounding != Rounding::nearest) std::fesetround(host_rounding(rounding));
    volatile T result = 0;
    switch (operation) {
        case FloatOperation::add: result = a + b; break;
        case FloatOperation::sub: result = a - b; break;
        case FloatOperation::mul: result = a * b; break;
        case FloatOperation::fma: result = std::fma(a, b, c); break;
        case FloatOperation::div: result = a / b; break;
        case FloatOperation::rcp: result = 1 / a; break;
        default: result = std::sqrt(a);
    }
    if (rounding != Rounding::nearest) std::fesetround(FE_TONEAREST);
    return result;
}

double rounded_as_asked(const Instruction& in, FloatOperation operation, double a, double b, double c) {
    if (in.type.bits == wide_bits) return rounded_by_host<double>(operation, in.rounding, a, b, c);
    if (in.type.bits == word_bits) return rounded_by_host<float>(operation, in.rounding, a, b, c);
    // The host has no 16-bit arithmetic. These types have only four operations, and their products are exact here.
    switch (operation) {
        case FloatOperation::mul: return a * b;
        case FloatOperation::fma: return sum_rounded_to_odd(a * b, c);
        case FloatOperation::sub: return sum_rounded_to_odd(a, -b);
        default: return sum_rounded_to_odd(a, b);
    }
}

/// Here -0 comes before +0.
bool comes_first(double a, double b) { return a < b || (a == b && std::signbit(a)); }

// In both, a number beats NaN.
double float_minimum(double a, double b) {
    if (std::isnan(a)) return b;
    return std::isnan(b) || comes_first(a, b) ? a : b;
}

double float_maximum(double a, double b) {
    if (std::isnan(a)) return b;
    return comes_first(a, b) ? b : a;
}

/// A card multiplies by the reciprocal, which for a huge divisor is flushed to zero.
double fast_quotient(double a, double b) {
    constexpr double largest_divisor = 0x1p126;
    if (std::isfinite(b) && std::fabs(b) > largest_divisor) return a * std::copysign(0.0, b);
    return a / b;
}

double without_low_word(double value) {
    return std::bit_cast<double>(join_words(0, high_word(std::bit_cast<Bits>(value))));
}

double evaluate(const Instruction& in, double a, double b, double c) {
    const auto operation = in.detail.as<FloatOperation>();
    switch (operation) {
        case FloatOperation::rsqrt: return 1 / std::sqrt(a);
        case FloatOperation::sin: return std::sin(a);
        case FloatOperation::cos: return std::cos(a);
        case FloatOperation::lg2: return std::log2(a);
        case FloatOperation::ex2: return std::exp2(a);
        case FloatOperation::tanh: return std::tanh(a);
        case FloatOperation::min: return float_minimum(a, b);
        case FloatOperation::max: return float_maximum(a, b);
        case FloatOperation::min_or_nan: return std::isunordered(a, b) ? a + b : float_minimum(a, b);
        case FloatOperation::max_or_nan: return std::isunordered(a, b) ? a + b : float_maximum(a, b);
        case FloatOperation::abs: return std::fabs(a);
        case FloatOperation::neg: return -a;
        case FloatOperation::fast_div: return fast_quotient(a, b);
        case FloatOperation::coarse_rcp: return without_low_word(1 / without_low_word(a));
        case FloatOperation::coarse_rsqrt: return without_low_word(1 / std::sqrt(without_low_word(a)));
        default: return rounded_as_asked(in, operation, a, b, c);
    }
}

/// A double keeps the payload of a NaN operand.
Bits double_nan(FloatOperation operation, const Values& v) {
    if (operation == FloatOperation::coarse_rcp || operation == FloatOperation::coarse_rsqrt) return coarse_nan;
    const Bits preferred = operation == FloatOperation::div ? v.a : v.b;
    for (const Bits bits : {preferred, v.b, v.c, v.a}) {
        if (std::isnan(std::bit_cast<double>(bits))) return bits | double_format.quiet_bit();
    }
    return generated_nan;
}

double float_operand(const Instruction& in, Bits bits) {
    if (in.flush) bits = flush_subnormal(bits, in.type);
    return to_double(bits, in.type);
}

/// A product that reaches the least normal number only through a subnormal's coarser rounding is flushed too.
Bits flush_product(const Instruction& in, Bits bits, double a, double b, double c) {
    const double value = to_double(bits, in.type);
    const Bits next_smaller = flush_subnormal(bits - 1, in.type);
    const bool at_the_edge = value != 0 && to_double(next_smaller, in.type) == 0;
    if (at_the_edge) {
        // Twice the result is normal, and so is rounded at full precision.
        const double doubled = to_double(from_double(evaluate(in, 2 * a, b, 2 * c), in.type), in.type);
        if (std::fabs(doubled / 2) < std::fabs(value)) return next_smaller;
    }
    return flush_subnormal(bits, in.type);
}

/// The result for a lone value, or for the low half of a pair.
Bits one_result(const Instruction& in, Values v) {
    const auto operation = in.detail.as<FloatOperation>();
    const double a = float_operand(in, v.a);
    const double b = float_operand(in, v.b);
    const double c = float_operand(in, v.c);
    double result = evaluate(in, a, b, c);
    if (in.c && is_extreme(operation)) result = evaluate(in, result, c, 0);
    if (in.type.bits == wide_bits && std::isnan(result)) return double_nan(operation, v);

    const Bits bits = from_double(clamped(in, result), in.type);
    if (!in.flush) return bits;
    if (operation == FloatOperation::mul || operation == FloatOperation::fma) return flush_product(in, bits, a, b, c);
    return flush_subnormal(bits, in.type);
}

Bits float_arithmetic(const Instruction& in, Values v) {
    const Bits low = one_result(in, v);
    if (!in.type.pair) return low;
    const unsigned shift = in.type.bits;
    const Bits high = one_result(in, {.a = v.a >> shift, .b = v.b >> shift, .c = v.c >> shift});
    return low | (high << shift);
}

Bits copy_sign(const Instruction& in, Values v) { return (v.a & sign_bit(in.type)) | truncate(v.b, in.type.bits - 1); }

Bits test_float(const Instruction& in, Values v) {
    int kind = std::fpclassify(std::bit_cast<float>(low_word(v.a)));
    if (in.type.bits == wide_bits) kind = std::fpclassify(std::bit_cast<double>(v.a));
    switch (in.detail.as<FloatTest>()) {
        case FloatTest::finite: return kind != FP_INFINITE && kind != FP_NAN;
        case FloatTest::infinite: return kind == FP_INFINITE;
        case FloatTest::number: return kind != FP_NAN;
        case FloatTest::not_a_number: return kind == FP_NAN;
        case FloatTest::normal: return kind == FP_NORMAL || kind == FP_ZERO;
        case FloatTest::subnormal: break;
    }
    return kind == FP_SUBNORMAL;
}

void decode_testp(Decoder& decoder) {
    Instruction in{.formula = test_float, .type = decoder.take_type()};
    in.detail = decoder.require_choice<FloatTest>({{"finite", FloatTest::finite},
                                                   {"infinite", FloatTest::infinite},
                                                   {"number", FloatTest::number},
                                                   {"notanumber", FloatTest::not_a_number},
                                                   {"normal", FloatTest::normal},
                                                   {"subnormal", FloatTest::subnormal}});
    decoder.emit_formula(in, ptx::pred, {in.type});
}

void decode_copysign(Decoder& decoder) {
    const Type type = decoder.take_type();
    decoder.emit_formula({.formula = copy_sign, .type = type}, type, {type, type});
}

/// Takes the modifiers that make it another operation.
FloatOperation take_variant(Decoder& decoder, const Instruction& in, FloatOperation operation) {
    if (decoder.take("approx")) {
        if (in.type.bits == wide_bits && in.flush) {
            return operation == FloatOperation::rcp ? FloatOperation::coarse_rcp : FloatOperation::coarse_rsqrt;
        }
        if (operation == FloatOperation::div) return FloatOperation::fast_div;
    }
    if (operation == FloatOperation::div) decoder.drop({"full"});
    if (operation == FloatOperation::min && decoder.take("NaN")) return FloatOperation::min_or_nan;
    if (operation == FloatOperation::max && decoder.take("NaN")) return FloatOperation::max_or_nan;
    return operation;
}

void decode_float_arithmetic(Decoder& decoder, const NamedFloatOperation& named) {
    const Type type = decoder.take_type();
    Instruction in{.formula = float_arithmetic,
                   .type = type,
                   .rounding = decoder.take_rounding(),
                   .flush = decoder.take("ftz"),
                   .saturate = decoder.take("sat"),
                   .relu = decoder.take("relu")};
    in.detail = take_variant(decoder, in, named.operation);
    Decoder::require(type.is_float());
    Decoder::require(type.bits != half_word_bits || in.rounding == Rounding::nearest);

    std::string form;
    const bool plain = in.rounding == Rounding::nearest && !in.flush && !in.saturate && !in.relu;
    if (plain) form = form_name(named.name, type);
    const std::size_t sources = decoder.count() - 1;
    Decoder::require(sources >= 1 && sources <= 3);
    decoder.emit_formula(in, type, std::vector<Type>(sources, type), form);
}

}  // namespace

bool decode_floating(Decoder& decoder) {
    std::string_view name = decoder.name();
    if (name == "testp") {
        decode_testp(decoder);
        return true;
    }
    if (!decoder.has_float_type()) return false;
    if (name == "copysign") {
        decode_copysign(decoder);
        return true;
    }
    if (name == "mad") name = "fma";
    for (const NamedFloatOperation& named : float_operations) {
        if (named.name != name) continue;
        decode_float_arithmetic(decoder, named);
        return true;
    }
    return false;
}

}  // namespace kgrade::emulator
