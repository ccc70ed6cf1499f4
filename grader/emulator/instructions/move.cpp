// Copies between registers, and addresses between state spaces.
#include "emulator/instructions/move.hpp"

#include "emulator/instructions/families.hpp"
#include "emulator/instructions/numbers.hpp"
#include "protocol/address_space.hpp"

namespace kgrade::emulator {
namespace {

using u64 = std::uint64_t;
using In = const Instruction&;

Type part_of(Type whole, std::size_t parts) {
    Decoder::require((parts == 1 || parts == 2 || parts == 4) && whole.width() / parts >= 8);
    return {Type::untyped, static_cast<std::uint8_t>(whole.width() / parts)};
}

void decode_mov(Decoder& decoder) {
    const Type type = decoder.take_type();
    if (decoder.at(1).kind == ptx::Operand::list) {
        const auto parts = decoder.items(1);
        const Type part = part_of(type, parts.size());
        const Operand whole = decoder.destination(0, type);
        if (type.width() < 64) return decoder.emit_move(whole, emit_packing(decoder, parts, part));
        Decoder::require(parts.size() > 1);
        const Operand low = emit_packing(decoder, parts.first(parts.size() / 2), part);
        const Operand high = emit_packing(decoder, parts.last(parts.size() / 2), part);
        decoder.emit_move(whole.low(), low);
        decoder.emit_move(whole.high(), high);
    } else if (decoder.at(0).kind == ptx::Operand::list) {
        const auto parts = decoder.items(0);
        const Type part = part_of(type, parts.size());
        Decoder::require(part.bits < 64);
        const Operand whole = decoder.source(1, type);
        for (unsigned i = 0, bit = 0; i < parts.size(); ++i, bit += part.bits) {
            emit_unpacking(decoder, decoder.destination(parts[i], part), bit < 32 ? whole.low() : whole.high(), part,
                           bit % 32);
        }
    } else {
        const Operand to = decoder.destination(0, type), from = decoder.source(1, type);
        decoder.emit_move(to, from);
    }
}

/// Global and constant addresses are generic ones already.
Address window_of(Space space) {
    return space == Space::shared ? shared_window : space == Space::local ? local_window : 0;
}

u64 is_in_space(In in, Values v) {
    if (in.space == Space::global) return in_device_range(v.a);
    return v.a >> 32 == window_of(in.space) >> 32;
}

}  // namespace

Operand emit_packing(Decoder& decoder, std::span<const ptx::Operand> parts, Type type) {
    Operand word = decoder.source(parts[0], type).low();
    for (unsigned i = 1; i < parts.size(); ++i) {
        const Operand joined = decoder.temporary();
        decoder.emit_lanewise({.d = joined,
                               .a = word,
                               .b = decoder.source(parts[i], type),
                               .formula = [](In in, Values v) { return truncate(v.a, in.mode) | v.b << in.mode; },
                               .spread = Spread::all,
                               .mode = static_cast<std::uint8_t>(i * type.width())});
        word = joined;
    }
    return word;
}

void emit_unpacking(Decoder& decoder, Operand to, Operand word, Type type, unsigned shift) {
    if (type.width() == 32 && to.kind == Operand::word) return decoder.emit_move(to, word);
    decoder.emit_lanewise({.d = to,
                           .a = word,
                           .formula = [](In in, Values v) { return extend(v.a >> in.mode, in.type); },
                           .type = {type.kind, static_cast<std::uint8_t>(type.width())},
                           .mode = static_cast<std::uint8_t>(shift)});
}

bool decode_move(Decoder& decoder) {
    const std::string_view name = decoder.name();
    if (name == "mov") {
        decode_mov(decoder);
    } else if (name == "cvta") {
        const bool to_space = decoder.take("to");
        const Address window = window_of(decoder.take_space());
        Decoder::require(decoder.take("u64"));
        decoder.emit_lanewise({.d = decoder.destination(0, ptx::b64),
                               .a = decoder.source(1, ptx::b64),
                               .b = decoder.constant(to_space ? 0 - window : window, ptx::b64),
                               .formula = [](In, Values v) { return v.a + v.b; }},
                              "add.u64");
    } else if (name == "isspacep") {
        const Space space = decoder.take_space();
        Decoder::require(space == Space::global || window_of(space) != 0);
        decoder.emit_formula({.formula = is_in_space, .space = space}, ptx::pred, {ptx::b64});
    } else {
        return false;
    }
    return true;
}

}  // namespace kgrade::emulator
