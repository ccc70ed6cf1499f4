#pragma once

#include "device/card.hpp"
#include "estimate/card_description.hpp"
#include "tuning/native_code.hpp"

namespace kgrade {

class NativeCard;

/// Measured, per second.
struct Ceilings {
    double read_bytes = 0;
    double copy_bytes = 0;  ///< Read and written.
    double flops = 0;       ///< In float32.
};

/// Of ceilings.cu.
NativeCode build_ceilings(const Toolchain& toolchain, int architecture);

Ceilings measure_ceilings(NativeCard& card, const NativeCode& code);

/// Measures all that an estimate needs to know of the card. Like any NativeCard, it comes after the submissions.
CardDescription calibrate(const Toolchain& toolchain, const Card& card);

}  // namespace kgrade
