// nvcc unrolls a small loop four times, and ptxas then four times more. Of a short loop whose rounds are known, it
// leaves nothing. Either spreads the cost of counting, and lets the loads of several rounds be in flight together.
#include <algorithm>
#include <cstdint>
#include <optional>

#include "emulator/assembler/assembly.hpp"

namespace kgrade::emulator {
namespace {

constexpr unsigned rounds_unrolled = 4;
constexpr float largest_unrolled_loop = 42;
// Where the rounds are known.
constexpr float largest_unrolled_known_loop = 70;
constexpr float most_instructions_written_out = 400;
constexpr std::int64_t few_rounds = 6;
constexpr float largest_loop_of_few_rounds = 150;

/// A loop whose only branch is the test at its end, and whose rounds can be counted beforehand.
struct CountedLoop {
    Pc start = 0;
    Pc step = 0;  ///< Of its counter.
    Pc comparison = 0;
    Pc test = 0;
    float instructions = 0;
    bool has_predicated_code = false;
};

std::optional<CountedLoop> counted_loop(const Dataflow& flow, const Assembly& assembly, Pc start, Pc test) {
    if (flow.purpose(test) != Purpose::branch) return std::nullopt;
    CountedLoop loop{.start = start, .test = test};
    for (Pc pc = start; pc < test; ++pc) {
        const Instruction& in = flow.at(pc);
        if (assembly[pc].ends_region || (in.statement != nullptr && in.statement->keeps_loop_rolled))
            return std::nullopt;
        if (in.flow == Flow::branch) loop.has_predicated_code = true;
        loop.instructions += assembly[pc].cost.instructions;
    }
    const std::optional<Pc> comparison = flow.source_of(flow.at(test).guard);
    if (!comparison) return std::nullopt;
    loop.comparison = *comparison;
    for (const Pc writer : flow.writers(flow.at(*comparison).a.row)) {
        if (writer < start || writer >= test || !flow.steps_by_constant(writer)) continue;
        loop.step = writer;
        return loop;
    }
    return std::nullopt;
}

/// Of a literal, or a register that is only ever given one.
std::optional<std::int32_t> literal_in(const Dataflow& flow, Operand operand) {
    const std::optional<Pc> source = flow.source_of(operand);
    const bool is_moved = source && name_of(flow.at(*source)) == "mov";
    const std::optional<Word> value = flow.constant(is_moved ? flow.at(*source).a : operand);
    if (!value) return std::nullopt;
    return static_cast<std::int32_t>(*value);
}

std::optional<std::int64_t> known_rounds(const Dataflow& flow, const CountedLoop& loop) {
    const Instruction& step = flow.at(loop.step);
    const std::span<const Pc> writers = flow.writers(step.d.row);
    if (writers.size() != 2 || name_of(flow.at(writers.front())) != "mov") return std::nullopt;
    const std::optional<std::int32_t> first = literal_in(flow, flow.at(writers.front()).a);
    const std::optional<std::int32_t> last = literal_in(flow, flow.at(loop.comparison).b);
    const std::int64_t pace = literal_in(flow, step.b).value_or(0);
    if (!first || !last || pace == 0) return std::nullopt;
    return (std::int64_t{*last} - *first) / pace;
}

unsigned unrolling_of(const Dataflow& flow, const CountedLoop& loop) {
    const std::optional<std::int64_t> rounds = known_rounds(flow, loop);
    if (rounds && *rounds <= few_rounds && loop.instructions <= largest_loop_of_few_rounds)
        return Assembled::written_out;
    const float largest = rounds ? largest_unrolled_known_loop : largest_unrolled_loop;
    if (loop.has_predicated_code || loop.instructions > largest) return 1;
    if (rounds && static_cast<float>(*rounds) * loop.instructions <= most_instructions_written_out)
        return Assembled::written_out;
    return rounds_unrolled;
}

/// Keeps that share of the instructions that count the rounds.
void thin_out_counting(const Dataflow& flow, const CountedLoop& loop, float share, Assembly& assembly) {
    for (Pc pc = loop.start; pc <= loop.test; ++pc) {
        if (pc != loop.test && pc != loop.comparison && !flow.steps_by_constant(pc)) continue;
        Cost spread;
        spread.add(assembly[pc].cost, share);
        assembly[pc] = {.cost = spread};
    }
}

}  // namespace

void unroll_small_loops(const Dataflow& flow, Assembly& assembly) {
    for (Pc end = 1; end < flow.size(); ++end) {
        if (flow.purpose(end) != Purpose::loop_end) continue;
        const Pc test = end - 1;
        assembly[end].ends_region = true;
        // The two are one branch on a card.
        if (flow.purpose(test) == Purpose::branch) assembly[test].ends_region = false;
        const std::optional<CountedLoop> loop = counted_loop(flow, assembly, flow.at(end).target, test);
        if (!loop) continue;

        const unsigned unrolling = unrolling_of(flow, *loop);
        assembly[end].unrolling = unrolling;
        if (unrolling == Assembled::written_out) {
            thin_out_counting(flow, *loop, 0, assembly);
        } else if (unrolling > 1) {
            thin_out_counting(flow, *loop, 1 / static_cast<float>(unrolling), assembly);
        }
    }
}

}  // namespace kgrade::emulator
