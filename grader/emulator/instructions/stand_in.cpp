#include "emulator/instructions/stand_in.hpp"

#include <algorithm>

#include "emulator/machine/grid.hpp"

namespace kgrade::emulator {
namespace {

constexpr std::size_t most_registers = 256;

void report(Warp& warp, const Instruction& in, LaneMask lanes) {
    const Unsupported& gap = warp.grid.program.gaps[in.target];
    const SourceLine& where = warp.where(in, first_lane(lanes));
    FindingLog& log = warp.grid.machine.log;
    if (log.repeat(FindingKind::unsupported, Severity::note, where, {}, gap.name, 1)) return;
    Finding finding = unsupported_finding(gap);
    finding.where = where;
    log.add(std::move(finding), gap.name);
}

void run_stop(Warp& warp, const Instruction& in, LaneMask lanes) {
    report(warp, in, lanes);
    throw Halt{};
}

/// `rows` holds `offset` rows of results, then `bytes` predicate results, then the sources. Equal sources give equal
/// made-up bits, so that stores of them collide just when the real ones would.
void run_opaque(Warp& warp, const Instruction& in, LaneMask lanes) {
    report(warp, in, lanes);
    if (in.mode != 0) warp.grid.notify(&Observer::lanes_met, warp, in, lanes, LaneMask{0});
    const std::size_t results = in.offset + in.bytes;
    for (const unsigned lane : EachLane{lanes}) {
        std::uint32_t bits = 1;
        for (std::size_t i = results; i < in.rows.size(); ++i)
            bits = (bits ^ warp.rows[in.rows[i]][lane]) * 0x9E37'79B1;
        for (std::size_t i = 0; i < results; ++i) {
            warp.write({in.rows[i], i < in.offset ? Operand::word : Operand::predicate}, lane, bits, unknowable);
        }
    }
    warp.grid.work += 8 * (in.rows.size() + 1);
}

bool only_changes_registers(const ptx::Statement& statement) {
    // These synchronise, jump or reach memory even without an address among their operands.
    constexpr std::string_view others[] = {".",  "bar",      "br",    "call",    "ret",       "exit",
                                           "cp", "mbarrier", "wgmma", "tcgen05", "tensormap", "stack"};
    const auto starts_opcode = [&](std::string_view prefix) { return statement.opcode.starts_with(prefix); };
    const auto is_address = [](const ptx::Operand& operand) { return operand.bracketed; };
    return statement.error.empty() && std::none_of(std::begin(others), std::end(others), starts_opcode) &&
           std::none_of(statement.operands.begin(), statement.operands.end(), is_address);
}

}  // namespace

Instruction stand_in_for(Linker& linker, const ptx::Statement& statement, std::size_t gap) {
    Instruction stop{.run = run_stop, .flow = Flow::leave, .target = static_cast<std::uint32_t>(gap)};
    if (!only_changes_registers(statement)) return stop;
    if (statement.guard && !linker.find_register(statement.guard->text, statement.scope)) return stop;
    std::vector<RowId> results, flags, sources;
    for (const ptx::Operand& operand : statement.operands) {
        const bool written = &operand == statement.operands.data();
        for (const ptx::Operand& item : operand.items.empty() ? std::span(&operand, 1) : std::span(operand.items)) {
            const Operand found = linker.find_register(item.text, statement.scope).value_or(Operand{});
            if (!found && written && item.kind == ptx::Operand::name && item.text != "_") return stop;
            if (found.kind == Operand::predicate && written) flags.push_back(found.row);
            if (found.kind == Operand::word || found.kind == Operand::wide)
                (written ? results : sources).push_back(found.row);
            if (found.kind == Operand::wide) (written ? results : sources).push_back(found.row + 1);
        }
    }
    if (results.size() + flags.size() + sources.size() >= most_registers) return stop;
    Instruction in{.run = run_opaque, .target = stop.target, .offset = results.size(), .rows = results};
    in.mode = statement.opcode.find(".sync") != std::string::npos ? 1 : 0;
    in.bytes = flags.size();
    in.rows.insert(in.rows.end(), flags.begin(), flags.end());
    in.rows.insert(in.rows.end(), sources.begin(), sources.end());
    return in;
}

Finding unsupported_finding(const Unsupported& gap) {
    constexpr std::size_t longest_name = 80;
    Unsupported shown = gap;
    shown.name = gap.name.substr(0, longest_name);
    return {.cause = Cause::emulator_gap, .evidence = std::move(shown)};
}

}  // namespace kgrade::emulator
