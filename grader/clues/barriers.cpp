// What keeps threads from a barrier, or lanes from a call that their whole warp must make.
#include <algorithm>
#include <set>

#include "clues/passes.hpp"
#include "clues/searches.hpp"

namespace kgrade::clues {
namespace {

std::optional<Clue> test_over_barrier(const SourceLine& where, const Outline& source) {
    const Function* function = source.function_at(where);
    const Code line = source.line(where);
    const auto barrier = std::ranges::find(line, "__syncthreads", &Token::text);
    if (function == nullptr || barrier == line.end()) return std::nullopt;
    std::vector<const Test*> tests = function->tests_over(*barrier);
    std::erase_if(tests, [&](const Test* test) { return !source.depends_on(test->condition, "threadIdx"); });
    if (tests.empty()) return std::nullopt;
    const Code condition = tests.front()->condition;
    const Sign sign =
        tests.front()->form == Test::Form::early_exit ? Sign::exit_before_barrier : Sign::barrier_under_test;
    return Clue{.sign = sign, .where = condition.front().place(), .code = text_of(condition), .value = where.line};
}

/// Whether the two threads make different numbers of passes.
bool ends_unevenly(const Test& loop, const Function& function, const Scene& one, const Scene& other) {
    const std::optional<Counter> counter = counter_of(loop, function, one.source());
    if (!counter) return false;
    const auto passes_of = [&](const Scene& thread) {
        int passes = 0;
        const bool is_known = holds_in_every_pass(thread, {*counter}, [&](const Scene&) { return ++passes > 0; });
        return is_known ? std::optional(passes) : std::nullopt;
    };
    const std::optional<int> passes[] = {passes_of(one), passes_of(other)};
    return passes[0] && passes[1] && passes[0] != passes[1];
}

std::optional<Clue> test_that_parts_warp(const SourceLine& where, const KernelLaunch& launch, const Actor& actor,
                                         const Scene& scene) {
    constexpr std::uint32_t lanes = lanes_of_warp;
    const Outline& source = scene.source();
    const Function* function = source.function_at(where);
    const Code line = source.line(where);
    const auto call = std::ranges::find_if(line, [](const Token& token) { return token.text.ends_with("_sync"); });
    if (function == nullptr || call == line.end()) return std::nullopt;
    const Scene thread = scene.in_thread(*function, source.launches_of(*function), launch, actor);
    const Dim3 size = launch.block;
    const std::uint32_t first_lane =
        ((actor.thread.z * size.y + actor.thread.y) * size.x + actor.thread.x) / lanes * lanes;
    const std::uint32_t last_lane = std::min<std::uint32_t>(first_lane + lanes, size.volume()) - 1;
    for (const Test* test : function->tests_over(*call)) {
        const auto parts_warp = [&](const Scene& pass) {
            std::set<std::optional<bool>> outcomes;
            for (const std::uint32_t lane : {first_lane, last_lane}) {
                outcomes.insert(pass.with_thread(thread_numbered(lane, size)).truth_of(test->condition));
            }
            return outcomes.contains(true) && outcomes.contains(false);
        };
        if (!first_pass(thread, counters_behind({test->condition}, function->tests_over(*call), source), parts_warp) &&
            !ends_unevenly(*test, *function, thread.with_thread(thread_numbered(first_lane, size)),
                           thread.with_thread(thread_numbered(last_lane, size))))
            continue;
        return Clue{Sign::warp_call_under_test, test->condition[0].place(), std::string(call->text),
                    text_of(test->condition)};
    }
    return std::nullopt;
}

}  // namespace

std::optional<Clue> clue_to_warp_call(const Finding& finding, const Scene& scene) {
    const bool reads_absent_lane = evidence_of<UnsetValue>(finding).kind == UnsetKind::absent_lane;
    const std::optional<KernelLaunch>& launch = finding.subject.launch;
    if (!launch || (!reads_absent_lane && finding.cause != Cause::absent_lane_in_mask)) return std::nullopt;
    const SourceLine& where = reads_absent_lane ? evidence_of<UnsetValue>(finding).where : finding.where;
    const Actor actor = finding.subject.actor.value_or(Actor{{0, 0, 0}, {0, 0, 0}});
    if (auto clue = test_that_parts_warp(where, *launch, actor, scene)) return clue;
    const auto threads = static_cast<std::int64_t>(launch->block.volume());
    if (threads % lanes_of_warp == 0) return std::nullopt;
    return Clue{.sign = Sign::block_of_part_warp, .where = where, .value = threads};
}

std::optional<Clue> clue_to_barrier(const Finding& finding, const Scene& scene) {
    if (finding.kind != FindingKind::barrier_divergence) return std::nullopt;
    if (auto clue = test_over_barrier(finding.where, scene.source())) return clue;
    return test_over_barrier(finding.related, scene.source());
}

}  // namespace kgrade::clues
