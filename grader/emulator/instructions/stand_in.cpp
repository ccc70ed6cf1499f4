#include "emulator/instructions/stand_in.hpp"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/machine/grid.hpp"

namespace kgrade::emulator {
namespace {

constexpr std::size_t most_stand_in_rows = 255;
constexpr std::uint64_t work_per_stand_in_row = 8;

/// `rows` holds the words that it writes, then the predicates that it writes, then the words that it reads.
struct StandIn {
    std::uint32_t gap = 0;  ///< Into `Program::gaps`.
    std::uint8_t written_words = 0;
    std::uint8_t written_predicates = 0;
    bool synchronises = false;
};

struct UsedRows {
    std::vector<RowId> written_words;
    std::vector<RowId> written_predicates;
    std::vector<RowId> read_words;
};

void report_gap(Warp& warp, const Instruction& in, LaneMask lanes) {
    const Unsupported& gap = warp.grid.program.gaps[in.detail.as<StandIn>().gap];
    const SourceLine& where = warp.where(in, first_lane(lanes));
    const Topic topic{.feature = gap.feature, .name = gap.name};
    FindingLog& log = warp.grid.machine.log;
    if (log.count_repeat(Cause::emulator_gap, where, topic)) return;
    Finding finding = gap_finding(gap);
    finding.where = where;
    log.add(std::move(finding), topic);
}

void run_stop(Warp& warp, const Instruction& in, LaneMask lanes) {
    report_gap(warp, in, lanes);
    throw Halt{};
}

/// Equal sources give equal bits, so that stores of them collide just when the real ones would.
Word made_up_result(const Warp& warp, std::span<const RowId> sources, unsigned lane) {
    constexpr Word scrambler = 0x9E37'79B1;
    Word bits = 1;
    for (const RowId row : sources) bits = (bits ^ warp.rows[row][lane]) * scrambler;
    return bits;
}

void run_opaque(Warp& warp, const Instruction& in, LaneMask lanes) {
    report_gap(warp, in, lanes);
    const auto stand_in = in.detail.as<StandIn>();
    if (stand_in.synchronises) warp.grid.notify(&Observer::lanes_met, warp, in, lanes, LaneMask{0});

    const std::span<const RowId> rows = in.rows;
    const auto words = rows.first(stand_in.written_words);
    const auto predicates = rows.subspan(words.size(), stand_in.written_predicates);
    const auto sources = rows.subspan(words.size() + predicates.size());
    for (const unsigned lane : EachLane{lanes}) {
        const Word bits = made_up_result(warp, sources, lane);
        for (const RowId row : words) warp.write(word_in(row), lane, bits, unknowable);
        for (const RowId row : predicates) warp.write({row, Operand::predicate}, lane, bits, unknowable);
    }
    warp.grid.work += work_per_stand_in_row * (rows.size() + 1);
}

bool only_changes_registers(const ptx::Statement& statement) {
    if (!statement.error.empty()) return false;
    // These synchronise, jump or reach memory even without an address among their operands.
    constexpr std::string_view far_reaching[] = {".",  "bar",      "br",    "call",    "ret",       "exit",
                                                 "cp", "mbarrier", "wgmma", "tcgen05", "tensormap", "stack"};
    for (const std::string_view prefix : far_reaching) {
        if (statement.opcode.starts_with(prefix)) return false;
    }
    for (const ptx::Operand& operand : statement.operands) {
        if (operand.bracketed) return false;
    }
    return true;
}

void add_words(std::vector<RowId>& rows, Operand operand) {
    if (operand.kind == Operand::word || operand.kind == Operand::wide) rows.push_back(operand.row);
    if (operand.kind == Operand::wide) rows.push_back(operand.last_row());
}

/// The first operand is taken for the destination. Empty if that names something other than a register.
std::optional<UsedRows> used_rows(ProgramBuilder& builder, const ptx::Statement& statement) {
    UsedRows used;
    for (std::size_t i = 0; i < statement.operands.size(); ++i) {
        const ptx::Operand& operand = statement.operands[i];
        std::span<const ptx::Operand> items = operand.items;
        if (items.empty()) items = {&operand, 1};
        for (const ptx::Operand& item : items) {
            const Operand found = builder.find_register(item.text, statement.scope);
            if (i > 0) {
                add_words(used.read_words, found);
            } else if (found.kind == Operand::predicate) {
                used.written_predicates.push_back(found.row);
            } else if (found) {
                add_words(used.written_words, found);
            } else if (item.kind == ptx::Operand::name && item.text != "_") {
                return std::nullopt;
            }
        }
    }
    return used;
}

}  // namespace

Instruction stand_in_for(ProgramBuilder& builder, const ptx::Statement& statement, Unsupported gap) {
    StandIn stand_in{.gap = static_cast<std::uint32_t>(builder.program.gaps.size())};
    builder.program.gaps.push_back(std::move(gap));
    Instruction stop{.run = run_stop, .flow = Flow::leave, .detail = stand_in};
    if (!only_changes_registers(statement)) return stop;
    if (statement.guard && !builder.find_register(statement.guard->text, statement.scope)) return stop;
    const std::optional<UsedRows> used = used_rows(builder, statement);
    if (!used) return stop;

    std::vector<RowId> rows = used->written_words;
    for (const RowId row : used->written_predicates) rows.push_back(row);
    for (const RowId row : used->read_words) rows.push_back(row);
    if (rows.size() > most_stand_in_rows) return stop;
    stand_in.written_words = used->written_words.size();
    stand_in.written_predicates = used->written_predicates.size();
    stand_in.synchronises = statement.opcode.find(".sync") != std::string::npos;
    return {.run = run_opaque, .detail = stand_in, .rows = std::move(rows)};
}

}  // namespace kgrade::emulator
