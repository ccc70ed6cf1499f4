// The registers that a loop keeps from round to round, or for the code round it, are not free for its loads.
#include <algorithm>
#include <set>
#include <vector>

#include "emulator/assembler/assembly.hpp"

namespace kgrade::emulator {
namespace {

/// For what PTX does not show, such as the stack pointer.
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

/// The values from before a loop that it leaves alone, and that are read after it or in the next round of an outer one.
int kept_past_loop(const Dataflow& flow, Pc start, Pc end, const std::vector<Pc>& outer_starts) {
    const auto is_inside = [&](Pc pc) { return pc >= start && pc < end; };
    int kept = 0;
    for (RowId row = 0; row < flow.program.rows; ++row) {
        const std::span<const Pc> readers = flow.readers(row);
        const std::span<const Pc> writers = flow.writers(row);
        if (readers.empty() || writers.empty() || writers.front() >= start) continue;
        const auto reads_it_again = [&](Pc outer) { return writers.front() < outer && readers.back() >= outer; };
        if (readers.back() < end && std::ranges::none_of(outer_starts, reads_it_again)) continue;
        if (std::ranges::any_of(readers, is_inside) || std::ranges::any_of(writers, is_inside)) continue;
        if (takes_register(flow, row)) ++kept;
    }
    return kept;
}

}  // namespace

void count_busy_registers(const Dataflow& flow, Assembly& assembly) {
    for (Assembled& assembled : assembly) assembled.busy_registers = always_busy;
    std::vector<Pc> outer_starts;
    // From the last on, so that an inner loop has the last word.
    for (Pc end = flow.size(); end-- > 0;) {
        if (flow.purpose(end) != Purpose::loop_end || assembly[end].unrolling == Assembled::written_out) continue;
        const Pc start = flow.at(end).target;
        std::erase_if(outer_starts, [&](Pc outer) { return outer > start; });
        const int busy =
            always_busy + kept_through_loop(flow, start, end) + kept_past_loop(flow, start, end, outer_starts);
        outer_starts.push_back(start);
        for (Pc pc = start; pc < end; ++pc) assembly[pc].busy_registers = busy;
    }
}

}  // namespace kgrade::emulator
