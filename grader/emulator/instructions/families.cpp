#include "emulator/instructions/families.hpp"

#include <array>

namespace kgrade::emulator {

void decode_instruction(Decoder& decoder) {
    // The packed and floating-point families go before the integer one, which takes `add` and its like whatever their
    // type.
    constexpr std::array families{decode_load_store, decode_move,       decode_packed,     decode_floating,
                                  decode_integer,    decode_bits,       decode_compare,    decode_convert,
                                  decode_control,    decode_barrier,    decode_collective, decode_atomic,
                                  decode_call,       decode_async_copy, decode_mbarrier,   decode_matrix};
    for (const auto family : families) {
        if (!family(decoder)) continue;
        Decoder::require(!decoder.has_modifiers());
        return;
    }
    throw Unsupported{};
}

}  // namespace kgrade::emulator
