// What an instruction does to the values that are followed.
#pragma once

#include <optional>

#include "device/trace.hpp"
#include "emulator/program/program.hpp"

namespace kgrade::emulator {

struct Meaning {
    enum Form : std::uint8_t {
        unfollowed,  ///< Whatever it writes is unknown.
        move,
        arithmetic,  ///< Of `kind`.
        selection,
        access,
        atomic,  ///< Of `kind`: a `store` for an exchange.
        shuffle,
        combination,  ///< Of all lanes' values, by `kind`.
        matrix_product,
    };

    Form form = unfollowed;
    TraceKind kind = TraceKind::other;
    std::uint32_t within = 0;  ///< Of a `part` or a `pair`.
    Indices indices = 0;       ///< That it reads from special registers.
    NumberForm result;
    NumberForm operands;
};

Meaning meaning_of(const Instruction& in);

/// For messages: a 64-bit integer may be rounded.
double number_in(Bits bits, Type type);

}  // namespace kgrade::emulator
