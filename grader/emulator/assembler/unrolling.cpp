// nvcc unrolls a small loop four times, and ptxas then four times more. Of a short loop whose rounds are known, it
// leaves nothing. Either spreads the cost of counting, and lets the loads of several rounds be in flight together.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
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
    bool counter_is_left = true;  ///< Of the comparison, as it was decoded: `a > b` has become `b < a`.
    Pc test = 0;
    float instructions = 0;
    bool has_predicated_code = false;
};

std::optional<Pc> step_of(const Dataflow& flow, const Assembly& assembly, Operand counter, Pc end) {
    for (const Pc writer : flow.writers(counter.row)) {
        if (steps_in_each_round(flow, assembly, writer, end)) return writer;
    }
    return std::nullopt;
}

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
    const std::optional<Pc> left_step = step_of(flow, assembly, flow.at(*comparison).a, test + 1);
    const std::optional<Pc> step = left_step ? left_step : step_of(flow, assembly, flow.at(*comparison).b, test + 1);
    // ptxas does not count the rounds of a loop that compares before it steps.
    if (!step || *step > *comparison) return std::nullopt;
    loop.step = *step;
    loop.counter_is_left = left_step.has_value();
    return loop;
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
    const Instruction& comparison = flow.at(loop.comparison);
    const std::optional<std::int32_t> last = literal_in(flow, loop.counter_is_left ? comparison.b : comparison.a);
    const std::int64_t pace = literal_in(flow, step.b).value_or(0);
    if (!first || !last || pace == 0) return std::nullopt;

    // The test may ask whether to go on or whether to leave: a rising `i <= 4` and `4 < i` both run the round for 4.
    const bool is_strict = has_modifier(comparison, "lt") || has_modifier(comparison, "gt");
    const bool is_loose = has_modifier(comparison, "le") || has_modifier(comparison, "ge");
    const bool runs_at_last = loop.counter_is_left == (pace > 0) ? is_loose : is_strict;
    const std::int64_t distance = (std::int64_t{*last} - *first) * (pace > 0 ? 1 : -1) + (runs_at_last ? 1 : 0);
    if (distance <= 0) return std::nullopt;
    return (distance - 1) / std::abs(pace) + 1;
}

unsigned unrolling_of(const CountedLoop& loop, std::optional<std::int64_t> rounds) {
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
        const bool is_step = steps_in_each_round(flow, assembly, pc, loop.test + 1);
        if (pc != loop.test && pc != loop.comparison && !is_step) continue;
        Cost spread;
        spread.add(assembly[pc].cost, share);
        assembly[pc] = {.cost = spread};
    }
}

}  // namespace

bool steps_in_each_round(const Dataflow& flow, const Assembly& assembly, Pc pc, Pc end) {
    return flow.enclosing_loop(pc) == end && flow.steps_by_constant(pc) && !flow.at(pc).guard &&
           !assembly[pc].predicated;
}

void unroll_small_loops(const Dataflow& flow, Assembly& assembly) {
    for (Pc end = 1; end < flow.size(); ++end) {
        if (flow.purpose(end) != Purpose::loop_end) continue;
        const Pc test = end - 1;
        assembly[end].ends_region = true;
        // The two are one branch on a card.
        if (flow.purpose(test) == Purpose::branch) assembly[test].ends_region = false;
        const std::optional<CountedLoop> loop = counted_loop(flow, assembly, flow.at(end).target, test);
        if (!loop) continue;

        const std::optional<std::int64_t> rounds = known_rounds(flow, *loop);
        const unsigned unrolling = unrolling_of(*loop, rounds);
        assembly[end].unrolling = unrolling;
        if (rounds && unrolling == Assembled::written_out) {
            assembly[end].rounds_in_line = static_cast<unsigned>(*rounds);
            thin_out_counting(flow, *loop, 0, assembly);
        } else if (unrolling > 1) {
            assembly[end].rounds_in_line = unrolling;
            thin_out_counting(flow, *loop, 1 / static_cast<float>(unrolling), assembly);
        }
    }
}

}  // namespace kgrade::emulator
