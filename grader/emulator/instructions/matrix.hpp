#pragma once

#include "emulator/instructions/fragment.hpp"
#include "emulator/program/instruction.hpp"

namespace kgrade::emulator {

/// `mma` or `wmma.mma`. Moving fragments about uses no tensor core.
bool is_matrix_product(const Instruction& instruction);

/// Of D = A B + C. Its `rows` hold them in this order.
struct ProductFragments {
    Fragment a;
    Fragment b;
    Fragment c;
    Fragment d;
};

ProductFragments fragments_of_product(const Instruction& instruction);

}  // namespace kgrade::emulator
