// What ptxas makes of a program, as far as that bears on its time. Users have no disassembler, so the assembler's
// habits are imitated, one to a file. The result says what each PTX instruction costs when a warp reaches it.
#pragma once

#include <vector>

#include "emulator/assembler/dataflow.hpp"

namespace kgrade::emulator {

/// In machine instructions. The fields mean what they do in a `Workload`.
struct Cost {
    float instructions = 0;
    float float32 = 0;
    float logic = 0;
    float float64 = 0;
    float special = 0;
    float tensor_products = 0;
    float division_instructions = 0;

    void add(const Cost& other, float times = 1);
};

struct Assembled {
    /// The `unrolling` of a loop of which nothing is left.
    static constexpr unsigned written_out = ~0U;

    Cost cost;
    float latency = 0;         ///< Cycles until its result can be used, unless that comes from memory.
    bool ends_region = false;  ///< A real branch. No instruction is moved across it.
    bool predicated = false;   ///< It runs under a predicate, in place of a branch round it.
    bool reads_only = false;   ///< A load of memory that the kernel never writes, which may pass any store.
    bool passes_l1_by = false;
    /// Of a shared access: its width once neighbours are merged into it, or zero if it was merged into another.
    unsigned bytes = 0;
    float rounds_served = 1;   ///< By one such access, in a loop that is unrolled.
    float busy_registers = 0;  ///< Those that hold other values while it runs.

    // Of the branch that closes a loop.
    unsigned unrolling = 1;
    unsigned rounds_in_line = 1;  ///< With no branch between them: all of them, if it is written out.
};

/// By instruction.
using Assembly = std::vector<Assembled>;

Assembly assemble(const Dataflow& flow);

/// Whether it is like `i += 4`, and no round of the loop that ends at `end` passes it by.
bool steps_in_each_round(const Dataflow& flow, const Assembly& assembly, Pc pc, Pc end);

// The steps, in their order.
Assembled select_instructions(const Instruction& instruction, Purpose purpose);
void fold_operations(const Dataflow& flow, Assembly& assembly);
void predicate_short_branches(const Dataflow& flow, Assembly& assembly);
void unroll_small_loops(const Dataflow& flow, Assembly& assembly);
void merge_shared_accesses(const Dataflow& flow, Assembly& assembly);
void count_busy_registers(const Dataflow& flow, Assembly& assembly);

}  // namespace kgrade::emulator
