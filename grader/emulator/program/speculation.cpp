#include "emulator/program/speculation.hpp"

#include <algorithm>
#include <map>
#include <span>

namespace kgrade::emulator {
namespace {

constexpr std::size_t farthest_look = 200;

/// `code` starts with the load.
bool may_be_speculative(std::span<const Instruction> code) {
    // The rows that hold the value or something computed from it, and whether a later instruction has taken each.
    std::map<RowId, bool> derived;
    for (const RowId row : code[0].rows) derived[row] = true;
    const auto takes = [&](RowId row) {
        const auto found = derived.find(row);
        return found != derived.end() && (found->second = true);
    };
    for (const Instruction& in : code.subspan(1, std::min(code.size() - 1, farthest_look))) {
        const bool takes_data = takes(in.a.row) + takes(in.b.row) > 0,
                   takes_more = takes(in.c.row) + takes(in.e.row) > 0;
        if (takes(in.guard.row) || std::any_of(in.rows.begin(), in.rows.end(), takes)) return false;
        if (in.flow == Flow::branch || in.flow == Flow::leave) break;
        if (!takes_more && (!takes_data || in.spread == Spread::chosen)) continue;
        if (in.formula == nullptr) return false;
        derived[in.d.row] = false;
    }
    return std::all_of(derived.begin(), derived.end(), [](const auto& entry) { return entry.second; });
}

}  // namespace

void narrow_speculative_loads(std::vector<Instruction>& code) {
    for (std::size_t pc = 0; pc < code.size(); ++pc) {
        if (code[pc].speculative) code[pc].speculative = may_be_speculative(std::span(code).subspan(pc));
    }
}

}  // namespace kgrade::emulator
