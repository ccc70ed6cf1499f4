// Copies between registers, and addresses between state spaces.
#include "emulator/instructions/move.hpp"

#include <string_view>

#include "emulator/instructions/families.hpp"
#include "emulator/instructions/lanewise.hpp"
#include "emulator/instructions/numbers.hpp"
#include "protocol/address_space.hpp"

namespace kgrade::emulator {
namespace {

/// Where in its word a part lies.
struct PartPosition {
    unsigned shift;
};

/// `a` holds the parts below `b`.
Bits append_part(const Instruction& in, Values v) {
    const unsigned shift = in.detail.as<PartPosition>().shift;
    return truncate(v.a, shift) | (v.b << shift);
}

Bits extract_part(const Instruction& in, Values v) {
    return extend(v.a >> in.detail.as<PartPosition>().shift, in.type);
}

Type type_of_part(Type packed, std::size_t parts) {
    Decoder::require(parts == 1 || parts == 2 || parts == 4);
    const auto bits = static_cast<std::uint8_t>(packed.width() / parts);
    Decoder::require(bits >= byte_bits && bits < wide_bits);
    return {Type::untyped, bits};
}

/// `mov d, {a, b}`
void decode_packing(Decoder& decoder, Type type) {
    const auto parts = decoder.items(1);
    const Type part = type_of_part(type, parts.size());
    const Operand packed = decoder.destination(0, type);
    if (type.width() < wide_bits) {
        decoder.emit_move(packed, emit_packing(decoder, parts, part));
        return;
    }
    const Operand low = emit_packing(decoder, parts.first(parts.size() / 2), part);
    const Operand high = emit_packing(decoder, parts.last(parts.size() / 2), part);
    decoder.emit_move(packed.low(), low);
    decoder.emit_move(packed.high(), high);
}

/// `mov {a, b}, d`
void decode_unpacking(Decoder& decoder, Type type) {
    const auto parts = decoder.items(0);
    const Type part = type_of_part(type, parts.size());
    const Operand packed = decoder.source(1, type);
    for (unsigned i = 0; i < parts.size(); ++i) {
        const unsigned position = i * part.bits;
        const Operand word = position < word_bits ? packed.low() : packed.high();
        emit_unpacking(decoder, decoder.destination(parts[i], part), word, part, position % word_bits);
    }
}

void decode_mov(Decoder& decoder) {
    const Type type = decoder.take_type();
    if (decoder.is_list(1)) {
        decode_packing(decoder, type);
    } else if (decoder.is_list(0)) {
        decode_unpacking(decoder, type);
    } else {
        const Operand to = decoder.destination(0, type);
        decoder.emit_move(to, decoder.source(1, type));
    }
}

/// Zero for the spaces whose addresses are generic ones already.
Address window_of(Space space) {
    if (space == Space::shared) return shared_window;
    if (space == Space::local) return local_window;
    return 0;
}

void decode_cvta(Decoder& decoder) {
    const bool from_generic = decoder.take("to");
    const Address window = window_of(decoder.take_space());
    Decoder::require(decoder.take("u64"));
    const Instruction in{.d = decoder.destination(0, ptx::b64),
                         .a = decoder.source(1, ptx::b64),
                         .b = decoder.constant(from_generic ? 0 - window : window, ptx::b64),
                         .formula = wrapping_sum};
    decoder.emit_lanewise(in, "add.u64");
}

Bits is_in_space(const Instruction& in, Values v) {
    if (in.space == Space::global) return in_device_range(v.a);
    return in_window(v.a, window_of(in.space));
}

void decode_isspacep(Decoder& decoder) {
    const Space space = decoder.take_space();
    Decoder::require(space == Space::global || space == Space::shared || space == Space::local);
    decoder.emit_formula({.formula = is_in_space, .space = space}, ptx::pred, {ptx::b64});
}

}  // namespace

Operand emit_packing(Decoder& decoder, std::span<const ptx::Operand> parts, Type type) {
    Operand word = decoder.source(parts[0], type).low();
    for (unsigned i = 1; i < parts.size(); ++i) {
        const Operand joined = decoder.temporary();
        decoder.emit_lanewise({.d = joined,
                               .a = word,
                               .b = decoder.source(parts[i], type),
                               .formula = append_part,
                               .spread = Spread::all,
                               .detail = PartPosition{i * type.width()}});
        word = joined;
    }
    return word;
}

void emit_unpacking(Decoder& decoder, Operand to, Operand word, Type type, unsigned shift) {
    if (type.width() == word_bits && to.kind == Operand::word) {
        decoder.emit_move(to, word);
        return;
    }
    const Type unpaired{type.kind, static_cast<std::uint8_t>(type.width())};
    decoder.emit_lanewise(
        {.d = to, .a = word, .formula = extract_part, .type = unpaired, .detail = PartPosition{shift}});
}

std::optional<unsigned> shift_of_part(const Instruction& in) {
    if (in.formula != append_part && in.formula != extract_part) return std::nullopt;
    return in.detail.as<PartPosition>().shift;
}

bool decode_move(Decoder& decoder) {
    const std::string_view name = decoder.name();
    if (name == "mov") {
        decode_mov(decoder);
    } else if (name == "cvta") {
        decode_cvta(decoder);
    } else if (name == "isspacep") {
        decode_isspacep(decoder);
    } else {
        return false;
    }
    return true;
}

}  // namespace kgrade::emulator
