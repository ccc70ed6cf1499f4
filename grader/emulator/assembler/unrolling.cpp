// nvcc unrolls a small loop four times, and ptxas then four times more. That spreads the cost of counting, and lets the
// loads of several rounds be in flight together.
#include <algorithm>

#include "emulator/assembler/assembly.hpp"

namespace kgrade::emulator {
namespace {

constexpr unsigned rounds_unrolled = 4;
constexpr float largest_unrolled_loop = 42;

/// `i += 4`
bool steps_by_constant(const Dataflow& flow, Pc pc) {
    const Instruction& in = flow.at(pc);
    return name_of(in) == "add" && !in.type.is_float() && in.d.row == in.a.row && flow.constant(in.b);
}

/// Its only branch is the test at its end, and its rounds can be counted beforehand.
bool is_small_counted_loop(const Dataflow& flow, const Assembly& assembly, Pc start, Pc test) {
    if (flow.purpose(test) != Purpose::branch) return false;
    float instructions = 0;
    for (Pc pc = start; pc < test; ++pc) {
        const Instruction& in = flow.at(pc);
        if (in.flow == Flow::branch || assembly[pc].ends_region) return false;
        if (in.statement != nullptr && in.statement->keeps_loop_rolled) return false;
        instructions += assembly[pc].cost.instructions;
    }
    const std::optional<Pc> comparison = flow.source_of(flow.at(test).guard);
    if (!comparison || instructions > largest_unrolled_loop) return false;
    const auto counts = [&](Pc writer) { return writer >= start && writer < test && steps_by_constant(flow, writer); };
    return std::ranges::any_of(flow.writers(flow.at(*comparison).a.row), counts);
}

}  // namespace

void unroll_small_loops(const Dataflow& flow, Assembly& assembly) {
    for (Pc end = 1; end < flow.size(); ++end) {
        if (flow.purpose(end) != Purpose::loop_end) continue;
        const Pc start = flow.at(end).target;
        const Pc test = end - 1;
        assembly[end].ends_region = true;
        if (flow.purpose(test) == Purpose::branch)
            assembly[test].ends_region = false;  // The two are one branch on a card.
        if (!is_small_counted_loop(flow, assembly, start, test)) continue;

        assembly[end].unrolling = rounds_unrolled;
        const std::optional<Pc> comparison = flow.source_of(flow.at(test).guard);
        for (Pc pc = start; pc <= test; ++pc) {
            if (pc != test && pc != comparison && !steps_by_constant(flow, pc)) continue;
            Cost spread;
            spread.add(assembly[pc].cost, 1.0F / rounds_unrolled);
            assembly[pc] = {.cost = spread};
        }
    }
}

}  // namespace kgrade::emulator
