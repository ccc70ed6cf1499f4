// Integers packed two or four to a word: the SIMD video instructions behind __vsadu4 and its kin, and the forms of
// `add`, `min` and `max` that stand for some of them from sm_90 on. No operand may pick out parts of its own.
#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string_view>

#include "emulator/instructions/families.hpp"
#include "emulator/instructions/numbers.hpp"

namespace kgrade::emulator {
namespace {

enum class PackedOperation : std::uint8_t { add, subtract, average, distance, min, max, eq, ne, lt, le, gt, ge };

struct PackedForm {
    PackedOperation operation = PackedOperation::add;
    std::uint8_t bits = half_word_bits;  ///< Of each part.
    bool signed_result = false;
    bool signed_a = false;
    bool signed_b = false;
    bool accumulates = false;  ///< The result is `c` plus all the parts.
};

std::int64_t packed_part(PackedOperation operation, std::int64_t a, std::int64_t b) {
    switch (operation) {
        case PackedOperation::add: return a + b;
        case PackedOperation::subtract: return a - b;
        case PackedOperation::average: return a + b >= 0 ? (a + b + 1) >> 1 : (a + b) >> 1;
        case PackedOperation::distance: return std::abs(a - b);
        case PackedOperation::min: return std::min(a, b);
        case PackedOperation::max: return std::max(a, b);
        case PackedOperation::eq: return a == b;
        case PackedOperation::ne: return a != b;
        case PackedOperation::lt: return a < b;
        case PackedOperation::le: return a <= b;
        case PackedOperation::gt: return a > b;
        case PackedOperation::ge: break;
    }
    return a >= b;
}

Bits packed_result(const Instruction& in, Values v) {
    const auto form = in.detail.as<PackedForm>();
    const auto part_of = [&](Bits word, bool is_signed) {
        return is_signed ? sign_extend(word, form.bits) : static_cast<std::int64_t>(truncate(word, form.bits));
    };
    const auto greatest = static_cast<std::int64_t>(low_ones(form.signed_result ? form.bits - 1 : form.bits));
    const std::int64_t least = form.signed_result && !in.relu ? -greatest - 1 : 0;

    Bits result = form.accumulates ? v.c : 0;
    for (unsigned shift = 0; shift < word_bits; shift += form.bits) {
        std::int64_t part =
            packed_part(form.operation, part_of(v.a >> shift, form.signed_a), part_of(v.b >> shift, form.signed_b));
        if (in.saturate || in.relu) part = std::clamp(part, least, greatest);
        result += form.accumulates ? part : truncate(part, form.bits) << shift;
    }
    return result;
}

std::optional<PackedOperation> packed_operation_named(std::string_view name) {
    constexpr Choice<PackedOperation> operations[] = {
        {"add", PackedOperation::add},          {"sub", PackedOperation::subtract}, {"avrg", PackedOperation::average},
        {"absdiff", PackedOperation::distance}, {"min", PackedOperation::min},      {"max", PackedOperation::max}};
    for (const auto& [known, operation] : operations) {
        if (name == known) return operation;
    }
    return std::nullopt;
}

/// `add.s16x2 d, a, b`
bool decode_short_pair(Decoder& decoder) {
    if (!decoder.is_one_of({"add", "min", "max"})) return false;
    const std::optional<bool> is_signed = decoder.take_choice<bool>({{"s16x2", true}, {"u16x2", false}});
    if (!is_signed) return false;
    const PackedForm form{.operation = packed_operation_named(decoder.name()).value_or(PackedOperation::add),
                          .signed_result = *is_signed,
                          .signed_a = *is_signed,
                          .signed_b = *is_signed};
    const Instruction in{.formula = packed_result, .relu = decoder.take("relu"), .detail = form};
    decoder.emit_formula(in, ptx::b32, {ptx::b32, ptx::b32});
    return true;
}

/// `vabsdiff4.u32.u32.u32.add d, a, b, c` or `vset2.s32.s32.lt d, a, b, c`
bool decode_video(Decoder& decoder) {
    const std::string_view name = decoder.name();
    if (!name.starts_with('v') || !(name.ends_with('2') || name.ends_with('4'))) return false;
    const std::string_view stem = name.substr(1, name.size() - 2);
    PackedForm form;
    if (name.ends_with('4')) form.bits = byte_bits;
    if (stem == "set") {
        using enum PackedOperation;
        form.operation = decoder.require_choice<PackedOperation>(
            {{"eq", eq}, {"ne", ne}, {"lt", lt}, {"le", le}, {"gt", gt}, {"ge", ge}});
    } else if (const std::optional<PackedOperation> operation = packed_operation_named(stem)) {
        form.operation = *operation;
        form.signed_result = decoder.take_type().is_signed();
    } else {
        return false;
    }
    form.signed_a = decoder.take_type().is_signed();
    form.signed_b = decoder.take_type().is_signed();
    form.accumulates = decoder.take("add");

    Instruction in{.formula = packed_result, .saturate = decoder.take("sat"), .detail = form};
    in.d = decoder.destination(0, ptx::b32);
    in.a = decoder.source(1, ptx::b32);
    in.b = decoder.source(2, ptx::b32);
    if (form.accumulates) in.c = decoder.source(3, ptx::b32);
    decoder.emit_lanewise(in);
    return true;
}

}  // namespace

bool decode_packed(Decoder& decoder) { return decode_short_pair(decoder) || decode_video(decoder); }

}  // namespace kgrade::emulator
