// The registers that a loop keeps from round to round are not free for its loads.
#include <set>

#include "emulator/assembler/assembly.hpp"

namespace kgrade::emulator {
namespace {

/// For what is needed only afterwards, such as the place of a result.
constexpr int always_busy = 4;

/// Literals, parameters and constants are operands, and take no register.
bool takes_register(const Dataflow& flow, RowId row) {
    if (flow.writers(row).empty()) return false;
    const Instruction& writer = flow.at(flow.writers(row).front());
    const bool is_parameter = name_of(writer) == "cvta" ||
                              (name_of(writer) == "ld" && (writer.bytes == 0 || writer.space == Space::constant));
    return writer.d.kind != Operand::predicate && !is_parameter;
}

int kept_through_loop(const Dataflow& flow, Pc start, Pc end) {
    std::set<RowId> seen;
    int kept = 0;
    for (Pc pc = start; pc < end; ++pc) {
        for (const RowId row : flow.reads(pc)) {
            if (seen.insert(row).second && takes_register(flow, row)) ++kept;
        }
        seen.insert(flow.writes(pc).begin(), flow.writes(pc).end());
    }
    return kept;
}

}  // namespace

void count_busy_registers(const Dataflow& flow, Assembly& assembly) {
    for (Assembled& assembled : assembly) assembled.busy_registers = always_busy;
    // From the last on, so that an inner loop has the last word.
    for (Pc end = flow.size(); end-- > 0;) {
        if (flow.purpose(end) != Purpose::loop_end || assembly[end].unrolling == Assembled::written_out) continue;
        const Pc start = flow.at(end).target;
        const int busy = always_busy + kept_through_loop(flow, start, end);
        for (Pc pc = start; pc < end; ++pc) assembly[pc].busy_registers = busy;
    }
}

}  // namespace kgrade::emulator
