#include "emulator/assembler/assembly.hpp"

namespace kgrade::emulator {

void Cost::add(const Cost& other, float times) {
    instructions += times * other.instructions;
    float32 += times * other.float32;
    logic += times * other.logic;
    float64 += times * other.float64;
    special += times * other.special;
    tensor_products += times * other.tensor_products;
    division_instructions += times * other.division_instructions;
}

Assembly assemble(const Dataflow& flow) {
    Assembly assembly;
    for (Pc pc = 0; pc < flow.size(); ++pc) assembly.push_back(select_instructions(flow.at(pc), flow.purpose(pc)));
    fold_operations(flow, assembly);
    predicate_short_branches(flow, assembly);
    unroll_small_loops(flow, assembly);
    merge_shared_accesses(flow, assembly);
    count_busy_registers(flow, assembly);
    return assembly;
}

}  // namespace kgrade::emulator
