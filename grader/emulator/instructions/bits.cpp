// Logic, shifts and bit fields.
#include <algorithm>

#include "emulator/instructions/families.hpp"
#include "emulator/instructions/lanewise.hpp"
#include "emulator/instructions/numbers.hpp"

namespace kgrade::emulator {
namespace {

using u64 = std::uint64_t;
using In = const Instruction&;

u64 shift_right(In in, Values v) {
    const u64 count = truncate(v.b, 32);
    if (in.type.is_signed()) return sign_extend(v.a, in.type.bits) >> std::min<u64>(count, 63);
    return count < 64 ? truncate(v.a, in.type.bits) >> count : 0;
}

u64 reverse(In in, Values v) {
    u64 result = 0;
    for (unsigned i = 0; i < in.type.bits; ++i) result = result << 1 | (v.a >> i & 1);
    return result;
}

u64 find_top_bit(In in, Values v) {
    const u64 value = extend(v.a, in.type);
    const u64 width = std::bit_width(in.type.is_signed() && value >> 63 != 0 ? ~value : value);
    return width == 0 ? ~u64{0} : in.mode != 0 ? in.type.bits - width : width - 1;
}

u64 extract_field(In in, Values v) {
    const u64 start = v.b & 0xFF, length = v.c & 0xFF, top = in.type.bits - 1;
    const u64 fill = in.type.is_signed() && length != 0 ? v.a >> std::min(start + length - 1, top) & 1 : 0;
    const u64 kept = start > top ? 0 : std::min(length, top + 1 - start);
    const u64 mask = truncate(~u64{0}, kept);
    return (v.a >> (start & 63) & mask) | ((0 - fill) & ~mask);
}

u64 insert_field(In in, Values v) {
    const u64 start = v.c & 0xFF;
    if (start >= in.type.bits) return v.b;
    const u64 mask = truncate(~u64{0}, v.e & 0xFF) << start;
    return (v.b & ~mask) | (v.a << start & mask);
}

u64 permute(In, Values v) {
    const u64 bytes = truncate(v.a, 32) | v.b << 32;
    u64 result = 0;
    for (unsigned i = 0; i < 4; ++i) {
        const u64 selector = v.c >> (4 * i);
        const u64 byte = bytes >> (8 * (selector & 7)) & 0xFF;
        result |= ((selector & 8) == 0 ? byte : (byte >> 7) * 0xFF) << (8 * i);
    }
    return result;
}

u64 look_up(In, Values v) {
    u64 result = 0;
    for (unsigned row = 0; row < 8; ++row) {
        if ((v.e >> row & 1) == 0) continue;
        result |= ((row & 4) != 0 ? v.a : ~v.a) & ((row & 2) != 0 ? v.b : ~v.b) & ((row & 1) != 0 ? v.c : ~v.c);
    }
    return result;
}

/// `mode` is 1 for a shift to the right, and `saturate` means `.clamp`.
u64 funnel_shift(In in, Values v) {
    const u64 count = in.saturate ? std::min<u64>(truncate(v.c, 32), 32) : v.c & 31;
    const u64 both = truncate(v.a, 32) | v.b << 32;
    return in.mode != 0 ? both >> count : both << count >> 32;
}

u64 find_nth_set(In, Values v) {
    std::int64_t left = sign_extend(v.c, 32);
    const u64 base = v.b & 31;
    if (left == 0) return (v.a >> base & 1) != 0 ? base : ~u64{0};
    const int step = left > 0 ? 1 : -1;
    for (u64 bit = base; bit < 32; bit += step) {
        if ((v.a >> bit & 1) != 0 && (left -= step) == 0) return bit;
    }
    return ~u64{0};
}

u64 make_mask(In in, Values v) {
    const auto limit = [&](u64 value) { return in.saturate ? std::min<u64>(truncate(value, 32), 32) : value & 31; };
    return truncate(~u64{0}, limit(v.b)) << limit(v.a);
}

u64 extend_field(In in, Values v) {
    const u64 bits = in.saturate ? std::min<u64>(truncate(v.b, 32), 32) : v.b & 31;
    return bits == 0 ? 0 : extend(v.a, {in.type.kind, static_cast<std::uint8_t>(bits)});
}

struct BitOperation {
    std::string_view name;
    std::string_view shape;  ///< The result, then the sources: `t` for the instruction's type, `w` for 32 bits.
    Formula formula;
    Spread spread = Spread::any;
};

constexpr BitOperation operations[] = {
    {"and", "ttt", [](In, Values v) { return v.a & v.b; }, Spread::unless_zero},
    {"or", "ttt", [](In, Values v) { return v.a | v.b; }, Spread::unless_ones},
    {"xor", "ttt", [](In, Values v) { return v.a ^ v.b; }},
    {"not", "tt", [](In, Values v) { return ~v.a; }},
    {"cnot", "tt", [](In in, Values v) -> u64 { return truncate(v.a, in.type.bits) == 0; }},
    {"shl", "ttw", [](In, Values v) { return truncate(v.b, 32) < 64 ? v.a << (v.b & 63) : 0; }},
    {"shr", "ttw", shift_right},
    {"popc", "wt", [](In in, Values v) -> u64 { return std::popcount(truncate(v.a, in.type.bits)); }},
    {"clz", "wt", [](In in, Values v) -> u64 { return in.type.bits - std::bit_width(truncate(v.a, in.type.bits)); }},
    {"brev", "tt", reverse},
    {"bfind", "wt", find_top_bit},
    {"bfe", "ttww", extract_field},
    {"bfi", "tttww", insert_field, Spread::all},
    {"prmt", "tttt", permute, Spread::all},
    {"lop3", "ttttw", look_up},
    {"shf", "tttw", funnel_shift},
    {"fns", "tttt", find_nth_set},
    {"bmsk", "ttt", make_mask},
    {"szext", "ttt", extend_field},
};

}  // namespace

bool decode_bits(Decoder& decoder) {
    const std::string_view name = decoder.name();
    const auto* known = std::find_if(std::begin(operations), std::end(operations),
                                     [&](const BitOperation& operation) { return operation.name == name; });
    if (known == std::end(operations)) return false;
    Instruction in{.formula = known->formula, .type = decoder.take_type(), .spread = known->spread};
    if (name == "or" && in.type.bits == 64) in.spread = Spread::all;  // It joins the halves.
    if (name == "bfind") in.mode = decoder.take("shiftamt");
    if (name == "shf") in.mode = decoder.require_one_of({"l", "r"});
    if (name == "shf" || name == "bmsk" || name == "szext")
        in.saturate = decoder.require_one_of({"wrap", "clamp"}) == 1;
    Decoder::require(decoder.count() == known->shape.size());
    const auto type_at = [&](std::size_t i) { return known->shape[i] == 't' ? in.type : ptx::b32; };
    in.d = decoder.destination(0, type_at(0));
    const std::array sources{&in.a, &in.b, &in.c, &in.e};
    for (std::size_t i = 1; i < decoder.count(); ++i) *sources.at(i - 1) = decoder.source(i, type_at(i));
    decoder.emit_lanewise(in, form_name(name, in.type));
    return true;
}

}  // namespace kgrade::emulator
