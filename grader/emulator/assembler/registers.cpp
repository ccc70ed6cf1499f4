// The registers that a loop keeps from round to round, or for the code round it, are not free for its loads.
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "emulator/assembler/assembly.hpp"

namespace kgrade::emulator {
namespace {

/// For what PTX does not show, such as the stack pointer.
constexpr float always_busy = 4;
/// A warp has other registers for integers that are the same in all its lanes, but ptxas uses them only for some.
constexpr float for_uniform_value = 0.5;

/// Whether its result is a thread's own whatever its operands are.
bool gives_own_value(const Dataflow& flow, Pc pc) {
    const Instruction& in = flow.at(pc);
    if (name_of(in) == "ld") return in.bytes != 0 && in.space != Space::constant;
    if (name_of(in) == "mov") {
        const std::string& source = in.statement->operands.at(1).text;
        if (source.starts_with("%tid") || source.starts_with("%lane")) return true;
    }
    return flow.purpose(pc) != Purpose::arithmetic || in.type.is_float();
}

std::vector<bool> rows_with_own_values(const Dataflow& flow) {
    std::vector<bool> is_own(flow.program.rows);
    std::vector<Pc> waiting;
    for (Pc pc = 0; pc < flow.size(); ++pc) {
        if (gives_own_value(flow, pc)) waiting.push_back(pc);
    }
    while (!waiting.empty()) {
        const Pc pc = waiting.back();
        waiting.pop_back();
        for (const RowId row : flow.writes(pc)) {
            if (is_own[row]) continue;
            is_own[row] = true;
            waiting.insert(waiting.end(), flow.readers(row).begin(), flow.readers(row).end());
        }
    }
    return is_own;
}

/// Literals, parameters and constants are operands, and take no register. Nor does a pointer that has become an offset.
bool takes_register(const Dataflow& flow, const Assembly& assembly, RowId row) {
    if (flow.writers(row).empty()) return false;
    const Pc first = flow.writers(row).front();
    const Instruction& writer = flow.at(first);
    const bool is_folded = assembly[first].cost.instructions == 0 && !assembly[first].predicated;
    if (name_of(writer) == "add" && is_folded) return false;
    const bool is_parameter = name_of(writer) == "cvta" ||
                              (name_of(writer) == "ld" && (writer.bytes == 0 || writer.space == Space::constant));
    return writer.d.kind != Operand::predicate && !is_parameter;
}

/// How much of a register each row takes.
std::vector<float> room_by_row(const Dataflow& flow, const Assembly& assembly) {
    const std::vector<bool> is_own = rows_with_own_values(flow);
    std::vector<float> room(flow.program.rows);
    for (RowId row = 0; row < flow.program.rows; ++row) {
        if (takes_register(flow, assembly, row)) room[row] = is_own[row] ? 1 : for_uniform_value;
    }
    return room;
}

float kept_through_loop(const Dataflow& flow, const std::vector<float>& room, Pc start, Pc end) {
    std::set<RowId> seen;
    float kept = 0;
    for (Pc pc = start; pc < end; ++pc) {
        for (const RowId row : flow.reads(pc)) {
            if (seen.insert(row).second) kept += room[row];
        }
        seen.insert(flow.writes(pc).begin(), flow.writes(pc).end());
    }
    return kept;
}

/// The last instruction that still needs the row, if only for the next round of a loop that began after it was set.
Pc last_need_of(const Dataflow& flow, RowId row) {
    Pc last = flow.readers(row).back();
    for (std::optional<Pc> end = flow.enclosing_loop(last); end; end = flow.enclosing_loop(*end)) {
        if (flow.at(*end).target > flow.writers(row).front()) last = *end;
    }
    return last;
}

/// The values that have been set and are still needed.
class HeldValues {
public:
    HeldValues(const Dataflow& flow, const std::vector<float>& room)
        : flow_(flow), room_(room), last_needs_(flow.program.rows), room_at_(flow.size() + 1) {
        for (RowId row = 0; row < flow.program.rows; ++row) {
            if (flow.readers(row).empty() || flow.writers(row).empty()) continue;
            last_needs_[row] = last_need_of(flow, row);
            if (last_needs_[row] <= flow.writers(row).front()) continue;
            room_at_[flow.writers(row).front() + 1] += room[row];
            room_at_[last_needs_[row] + 1] -= room[row];
        }
        std::partial_sum(room_at_.begin(), room_at_.end(), room_at_.begin());
    }

    /// The room of those from before a loop that it leaves alone.
    [[nodiscard]] float kept_past_loop(Pc start, Pc end) const {
        std::set<RowId> used;
        for (Pc pc = start; pc < end; ++pc) {
            used.insert(flow_.reads(pc).begin(), flow_.reads(pc).end());
            used.insert(flow_.writes(pc).begin(), flow_.writes(pc).end());
        }
        float kept = room_at_[start];
        for (const RowId row : used) {
            if (room_[row] > 0 && flow_.writers(row).front() < start && start <= last_needs_[row]) kept -= room_[row];
        }
        return kept;
    }

private:
    const Dataflow& flow_;
    const std::vector<float>& room_;
    std::vector<Pc> last_needs_;  ///< By row.
    std::vector<float> room_at_;  ///< By instruction.
};

}  // namespace

void count_busy_registers(const Dataflow& flow, Assembly& assembly) {
    for (Assembled& assembled : assembly) assembled.busy_registers = always_busy;
    const std::vector<float> room = room_by_row(flow, assembly);
    const HeldValues held(flow, room);
    // From the last on, so that an inner loop has the last word.
    for (Pc end = flow.size(); end-- > 0;) {
        if (flow.purpose(end) != Purpose::loop_end || assembly[end].unrolling == Assembled::written_out) continue;
        const Pc start = flow.at(end).target;
        const float busy = always_busy + kept_through_loop(flow, room, start, end) + held.kept_past_loop(start, end);
        for (Pc pc = start; pc < end; ++pc) assembly[pc].busy_registers = busy;
    }
}

}  // namespace kgrade::emulator
