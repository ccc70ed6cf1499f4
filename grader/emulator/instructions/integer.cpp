#include <algorithm>
#include <limits>

#include "emulator/instructions/families.hpp"
#include "emulator/instructions/lanewise.hpp"
#include "emulator/instructions/numbers.hpp"
#include "emulator/program/linker.hpp"

namespace kgrade::emulator {
namespace {

using u64 = std::uint64_t;
using In = const Instruction&;

enum Part : std::uint8_t { low, high, wide };

u64 clamp_to_int(std::int64_t value) {
    return std::clamp<std::int64_t>(value, std::numeric_limits<int>::min(), std::numeric_limits<int>::max());
}

u64 product(In in, Values v) {
    const u64 a = extend(v.a, in.type), b = extend(v.b, in.type);
    if (in.mode != high) return a * b;
    if (in.type.bits < 64) return a * b >> in.type.bits;
    __extension__ using u128 = unsigned __int128;
    const auto upper = static_cast<u64>(u128{a} * b >> 64);
    return in.type.is_signed() ? upper - (a >> 63) * b - (b >> 63) * a : upper;
}

u64 product24(In in, Values v) {
    const Type factor{in.type.kind, 24};
    return extend(v.a, factor) * extend(v.b, factor) >> (in.mode == high ? 16 : 0);
}

/// Dividing by zero does not trap on a card.
u64 quotient(In in, Values v) {
    const u64 a = extend(v.a, in.type), b = extend(v.b, in.type);
    if (b == 0) return ~u64{0};
    if (!in.type.is_signed()) return a / b;
    return b == ~u64{0} ? 0 - a : static_cast<u64>(static_cast<std::int64_t>(a) / static_cast<std::int64_t>(b));
}

u64 remainder(In in, Values v) { return truncate(v.b, in.type.bits) == 0 ? ~u64{0} : v.a - quotient(in, v) * v.b; }

/// `dp4a`, and `dp2a`, whose `mode` picks two of b's bytes.
template <unsigned Terms>
u64 dot_product(In in, Values v) {
    constexpr unsigned a_bits = 32 / Terms;
    for (unsigned i = 0; i < Terms; ++i) {
        v.c += extend(v.a >> (a_bits * i), {in.type.kind, a_bits}) *
               extend(v.b >> (8 * i + 16 * in.mode), {in.from.kind, 8});
    }
    return v.c;
}

struct Simple {
    std::string_view name;
    unsigned sources;
    Formula formula;
};

constexpr Simple simple[] = {
    {"add", 2,
     [](In in, Values v) {
         return in.saturate ? clamp_to_int(sign_extend(v.a, 32) + sign_extend(v.b, 32)) : v.a + v.b;
     }},
    {"sub", 2,
     [](In in, Values v) {
         return in.saturate ? clamp_to_int(sign_extend(v.a, 32) - sign_extend(v.b, 32)) : v.a - v.b;
     }},
    {"div", 2, quotient},
    {"rem", 2, remainder},
    {"min", 2, [](In in, Values v) { return is_less(v.a, v.b, in.type) ? v.a : v.b; }},
    {"max", 2, [](In in, Values v) { return is_less(v.a, v.b, in.type) ? v.b : v.a; }},
    {"neg", 1, [](In, Values v) { return 0 - v.a; }},
    {"abs", 1, [](In in, Values v) { return sign_extend(v.a, in.type.bits) < 0 ? 0 - v.a : v.a; }},
    {"sad", 3, [](In in, Values v) { return v.c + (is_less(v.a, v.b, in.type) ? v.b - v.a : v.a - v.b); }},
};

/// `mode` is 1 for a subtraction, and `c` is the incoming carry or borrow.
u64 carried_sum(In in, Values v) { return in.mode != 0 ? v.a - v.b - v.c : v.a + v.b + v.c; }

u64 carry_out(In in, Values v) {
    const u64 a = truncate(v.a, in.type.bits), b = truncate(v.b, in.type.bits);
    const u64 left = in.mode != 0 ? a : truncate(~a, in.type.bits);
    return left < b || (left == b && v.c != 0);
}

/// The multi-word forms: `add.cc`, `subc`, `madc` and their kin.
void decode_carrying(Decoder& decoder, bool carry_in, bool carries_out) {
    Instruction sum{.formula = carried_sum, .type = decoder.take_type(), .mode = decoder.name().starts_with("sub")};
    const Type type = sum.type;
    sum.a = decoder.source(1, type);
    sum.b = decoder.source(2, type);
    if (decoder.name().starts_with("mad")) {
        Instruction multiply{.d = decoder.temporary(type), .a = sum.a, .b = sum.b, .formula = product, .type = type};
        multiply.mode = decoder.require_one_of({"lo", "hi"});
        decoder.emit_lanewise(multiply);
        sum.a = multiply.d;
        sum.b = decoder.source(3, type);
    }
    if (carry_in) sum.c = decoder.linker.carry_flag();
    const Operand result = sum.d = decoder.temporary(type);
    decoder.emit_lanewise(sum);
    if (carries_out) {
        sum.d = decoder.linker.carry_flag();
        sum.formula = carry_out;
        decoder.emit_lanewise(sum);
    }
    decoder.emit_move(decoder.destination(0, type), result);
}

void decode_product(Decoder& decoder) {
    const std::string_view name = decoder.name();
    const bool narrow = name.ends_with("24");
    Instruction in{.type = decoder.take_type()};
    in.mode = decoder.require_one_of({"lo", "hi", "wide"});
    Decoder::require(in.mode != wide || in.type.bits < 64);
    const Type result{in.type.kind, static_cast<std::uint8_t>(in.type.bits * (in.mode == wide ? 2 : 1))};
    const std::string fast = form_name(std::string(name) + std::array{".lo", ".hi", ".wide"}.at(in.mode), in.type);
    if (name.starts_with("mul")) {
        in.formula = narrow ? product24 : product;
        return decoder.emit_formula(in, result, {in.type, in.type}, fast);
    }
    in.formula = [](In self, Values v) { return product(self, v) + v.c; };
    if (narrow) in.formula = [](In self, Values v) { return product24(self, v) + v.c; };
    decoder.emit_formula(in, result, {in.type, in.type, result}, fast);
}

}  // namespace

bool decode_integer(Decoder& decoder) {
    const std::string_view name = decoder.name();
    const bool carry_in = name == "addc" || name == "subc" || name == "madc";
    if (const bool out = (carry_in || name == "add" || name == "sub" || name == "mad") && decoder.take("cc");
        carry_in || out) {
        decode_carrying(decoder, carry_in, out);
        return true;
    }
    if (name == "mul" || name == "mad" || name == "mul24" || name == "mad24") {
        decode_product(decoder);
        return true;
    }
    if (name == "dp4a" || name == "dp2a") {
        Instruction in{.formula = name == "dp4a" ? dot_product<4> : dot_product<2>};
        if (name == "dp2a") in.mode = decoder.require_one_of({"lo", "hi"});
        in.type = decoder.take_type();
        in.from = decoder.take_type();
        decoder.emit_formula(in, ptx::b32, {ptx::b32, ptx::b32, ptx::b32});
        return true;
    }
    for (const Simple& known : simple) {
        if (known.name != name) continue;
        const Type type = decoder.take_type();
        const Instruction in{.formula = known.formula, .type = type, .saturate = decoder.take("sat")};
        const std::string fast = in.saturate ? "" : form_name(name, type);
        if (known.sources == 1) decoder.emit_formula(in, type, {type}, fast);
        if (known.sources == 2) decoder.emit_formula(in, type, {type, type}, fast);
        if (known.sources == 3) decoder.emit_formula(in, type, {type, type, type});
        return true;
    }
    return false;
}

}  // namespace kgrade::emulator
