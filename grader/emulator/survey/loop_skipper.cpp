#include "emulator/survey/loop_skipper.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <set>
#include <utility>

#include "emulator/machine/grid.hpp"

namespace kgrade::emulator {
namespace {

/// Three values give two steps, which must be equal.
constexpr unsigned rounds_to_watch = 3;
/// After the first jump, one round fills the cache again. After the second, one ends the loop.
constexpr unsigned rounds_beside_stretch = 2;
/// A thread that walks along a row of floats crosses a cache line in the longest stretch, and a sector in the usual
/// one.
constexpr std::uint64_t longest_stretch = 32;
constexpr std::uint64_t usual_stretch = 8;
constexpr std::uint64_t shortest_stretch = 2;
constexpr std::uint64_t effort_of_long_stretch = 160'000;
constexpr std::uint64_t effort_of_usual_stretch = 800'000;
/// Warps whose loops differ by a round or two still jump to the same place.
constexpr std::uint64_t jump_unit = 8;
constexpr int deepest_condition = 4;

void add_tests(const Dataflow& flow, Operand predicate, int depth, Loop& loop) {
    const std::optional<Pc> source = flow.source_of(predicate);
    if (!source || depth > deepest_condition) return;
    const Instruction& in = flow.at(*source);
    if (name_of(in) == "setp" && !in.type.is_float()) {
        loop.watched.insert(loop.watched.end(), {in.a, in.b});
        ++loop.tests;
    }
    for (const Operand operand : {in.a, in.b, in.c}) {
        if (operand.kind == Operand::predicate) add_tests(flow, operand, depth + 1, loop);
    }
}

Loop describe_loop(const Dataflow& flow, const Program& skeleton, Pc end) {
    Loop loop;
    const Pc start = flow.at(end).target;
    for (Pc pc = start; pc < end; ++pc) {
        if (flow.purpose(pc) != Purpose::branch) continue;
        // Either way out of it may be the one that leaves.
        const bool falls_into_exit = flow.purpose(pc + 1) == Purpose::branch && flow.at(pc + 1).target > end;
        if (flow.at(pc).target > end || falls_into_exit) add_tests(flow, flow.at(pc).guard, 0, loop);
    }

    std::set<RowId> read;
    std::set<RowId> written;
    for (Pc pc = start; pc < end; ++pc) {
        read.insert(flow.reads(pc).begin(), flow.reads(pc).end());
        const Operand result = skeleton.code[pc].d;
        if (!result || result.kind == Operand::predicate) continue;
        if (written.insert(result.row).second && read.contains(result.row)) loop.watched.push_back(result);
    }
    return loop;
}

unsigned stretch_for(std::uint64_t effort_of_round) {
    if (effort_of_round * usual_stretch > effort_of_usual_stretch) return shortest_stretch;
    return std::bit_floor(std::clamp(effort_of_long_stretch / (1 + effort_of_round), usual_stretch, longest_stretch));
}

/// As wide as the operand, with its sign.
std::int64_t difference_of(Operand operand, Bits left, Bits right) {
    if (operand.kind == Operand::wide) return static_cast<std::int64_t>(left - right);
    return static_cast<std::int32_t>(low_word(left - right));
}

std::uint64_t magnitude_of(std::int64_t value) { return value < 0 ? 0 - static_cast<Bits>(value) : value; }

}  // namespace

Loops find_loops(const Dataflow& flow, const Program& skeleton) {
    Loops loops;
    for (Pc pc = 0; pc < flow.size(); ++pc) {
        if (flow.purpose(pc) == Purpose::loop_end) loops[pc] = describe_loop(flow, skeleton, pc);
    }
    return loops;
}

void shorten_stretches(Loops& loops) {
    for (auto& [end, loop] : loops) loop.stretch = shortest_stretch;
}

double LoopSkipper::weight() const {
    double product = 1;
    for (const Visit& visit : visits_) product *= visit.weight;
    return product;
}

void LoopSkipper::end_round(Warp& warp, LaneMask lanes, Pc end, Loop& loop, std::uint64_t effort) {
    move_to(end);
    if (visits_.empty() || visits_.back().end != end) visits_.push_back({.end = end});
    Visit& visit = visits_.back();
    ++visit.rounds;
    if (visit.rounds_stood_for == 0) {
        watch(warp, lanes, loop, visit, effort - std::exchange(visit.effort, effort));
    } else if (visit.rounds == 1) {
        visit.weight = static_cast<double>(visit.rounds_stood_for) / loop.stretch;
    } else if (visit.rounds == 1 + loop.stretch) {
        jump(warp, lanes, loop, visit, visit.second_jump);
        visit = {.end = end};
    }
}

void LoopSkipper::watch(Warp& warp, LaneMask lanes, Loop& loop, Visit& visit, std::uint64_t effort_of_round) {
    // A loop that is too short or uneven now is looked at again only when it has run twice as long.
    const unsigned next_look = std::max(std::bit_ceil(visit.rounds + 1) - 1, rounds_to_watch);
    if (loop.tests == 0 || next_look - visit.rounds >= rounds_to_watch) return;
    warp.grid.work += loop.watched.size() * warp_size / 2;

    visit.values.resize(loop.watched.size());
    visit.steps.resize(loop.watched.size());
    std::vector<bool> is_even(loop.watched.size(), true);
    for (std::size_t i = 0; i < loop.watched.size(); ++i) {
        for (const unsigned lane : EachLane{lanes}) {
            const Bits value = warp.read(loop.watched[i], lane);
            const Bits step = difference_of(loop.watched[i], value, std::exchange(visit.values[i][lane], value));
            if (std::exchange(visit.steps[i][lane], step) != step) is_even[i] = false;
        }
    }
    if (visit.rounds != next_look) return;

    std::optional<std::uint64_t> left;
    for (std::size_t a = 0; a < 2 * loop.tests; a += 2) {
        if (!is_even[a] || !is_even[a + 1]) continue;
        for (const unsigned lane : EachLane{lanes}) {
            const std::int64_t gap = difference_of(loop.watched[a], visit.values[a + 1][lane], visit.values[a][lane]);
            const std::int64_t pace = difference_of(loop.watched[a], visit.steps[a][lane], visit.steps[a + 1][lane]);
            if (pace == 0 || (gap != 0 && (gap < 0) != (pace < 0))) continue;
            left = std::min(left.value_or(UINT64_MAX), magnitude_of(gap) / magnitude_of(pace));
        }
    }
    if (loop.stretch == 0) loop.stretch = stretch_for(effort_of_round * warp.block.warps.size());
    if (!left || *left < 2 * loop.stretch + rounds_beside_stretch) return;

    // What moves unevenly, such as the number of a buffer, stays as it is.
    for (std::size_t i = 0; i < loop.watched.size(); ++i) {
        if (!is_even[i]) visit.steps[i] = {};
    }
    visit.rounds = 0;
    visit.rounds_stood_for = *left - rounds_beside_stretch;
    const std::uint64_t left_out = visit.rounds_stood_for - loop.stretch;
    const std::uint64_t first_jump = left_out / 2 / jump_unit * jump_unit;
    visit.second_jump = left_out - first_jump;
    jump(warp, lanes, loop, visit, first_jump);
}

void LoopSkipper::jump(Warp& warp, LaneMask lanes, const Loop& loop, const Visit& visit, std::uint64_t rounds) {
    ++jumps_;
    for (std::size_t i = 2 * loop.tests; i < loop.watched.size(); ++i) {
        const Operand operand = loop.watched[i];
        for (const unsigned lane : EachLane{lanes & ~warp.unset(operand)}) {
            warp.write(operand, lane, warp.read(operand, lane) + rounds * visit.steps[i][lane]);
        }
    }
}

}  // namespace kgrade::emulator
