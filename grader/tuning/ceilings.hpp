#pragma once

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

}  // namespace kgrade
