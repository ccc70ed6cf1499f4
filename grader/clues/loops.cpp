// Why a loop does not end, or never begins.
#include <algorithm>
#include <cstdint>

#include "clues/comparisons.hpp"
#include "clues/passes.hpp"
#include "clues/searches.hpp"
#include "system/text.hpp"

namespace kgrade::clues {
namespace {

/// The `while` that ends a `do` seems to have no body.
bool could_be_left(const Test& loop) {
    return has_any(loop.governed, {"break", "return", "goto"}) || loop.governed.size() == loop.governed[0].length + 1;
}

std::optional<Clue> condition_never_changes(const Test& loop, const Outline& source) {
    const Variable* first = nullptr;
    const auto is_in_loop = [&](const Token* change) {
        return change >= loop.condition.data() && holds(loop.governed, *change);
    };
    for (const Token& token : loop.condition) {
        if (token.is_name() && (&token)[1].is_any({"(", "."})) return std::nullopt;
        const Variable* variable = source.variable(token);
        const bool is_unknown =
            variable == nullptr && token.is_name() && !contains(token.text, ".") && !source.is_macro(token.text);
        if (is_unknown || (variable != nullptr && !variable->is_scalar())) return std::nullopt;
        if (variable == nullptr || has_any(variable->type, {"const", "constexpr"})) continue;
        if (variable->is_shared() || variable->scope.empty()) return std::nullopt;
        if (variable->name[-1].is("&") || std::ranges::any_of(variable->changes, is_in_loop)) return std::nullopt;
        if (first == nullptr || first->is_parameter) first = variable;
    }
    const auto could_hide_a_step = [&](const Token& token) {
        return source.is_macro(token.text) && (&token)[1].is_any({"(", ";"}) && source.macro(token.text).size() != 1;
    };
    if (first == nullptr || std::ranges::any_of(loop.governed, could_hide_a_step)) return std::nullopt;
    return Clue{Sign::condition_never_changes, loop.condition[0].place(), std::string(first->name->text),
                text_of(loop.condition)};
}

bool holds_for_every_byte(const Counter& counter, Scene scene) {
    const bool is_signed = !has_any(counter.variable->type, {"unsigned", "uint8_t"});
    const std::int64_t lowest = is_signed ? INT8_MIN : 0;
    for (std::int64_t value = lowest; value <= lowest + UINT8_MAX; ++value) {
        scene.set(counter.variable, value);
        // How a negative one compares is not known, but it passes any upper bound.
        const bool has_upper_bound = value < 0 && has_any(counter.loop->condition, {"<", "<="});
        if (!scene.truth_of(counter.loop->condition).value_or(has_upper_bound)) return false;
    }
    return true;
}

std::optional<Clue> counter_never_arrives(const Counter& counter, Scene scene) {
    // Enough to halve any number down to 0.
    constexpr int most_passes = 64;
    const Code condition = counter.loop->condition;
    Clue clue{Sign::counter_stuck, condition[0].place(), std::string(counter.variable->name->text), text_of(condition),
              text_of(counter.step)};
    if (counter.variable->element_bytes() == 1) {
        clue.sign = Sign::counter_too_narrow;
        return holds_for_every_byte(counter, scene) ? std::optional(clue) : std::nullopt;
    }
    std::optional<std::int64_t> value = scene.value_of(counter.start);
    for (int pass = 0; value && pass < most_passes; ++pass) {
        scene.set(counter.variable, *value);
        if (scene.truth_of(condition) != true) break;
        clue.value = *value;
        value = counter.next_in(scene);
        if (value == clue.value) return clue;
    }
    return std::nullopt;
}

std::optional<Clue> endless_loop_in(const Function& function, const Scene& scene) {
    for (const Test& loop : function.tests) {
        if (!loop.is_loop() || loop.condition.empty() || could_be_left(loop)) continue;
        if (!may_pass(function.tests_over(loop.governed.front()), scene)) continue;
        if (auto clue = condition_never_changes(loop, scene.source())) return clue;
        const std::optional<Counter> counter = counter_of(loop, function, scene.source());
        if (!counter || has_any(counter->variable->type, {"float", "double"})) continue;
        if (auto clue = counter_never_arrives(*counter, scene)) return clue;
    }
    return std::nullopt;
}

/// 1 if it counts up, -1 if down, and 0 if that is not known.
int direction_of(const Counter& counter, const Scene& scene) {
    if (counter.step.size() == 2) return has_any(counter.step, {"++"}) ? 1 : -1;
    if (!counter.step[1].is_any({"+=", "-="}) || scene.value_of(counter.step.subspan(2)).value_or(0) <= 0) return 0;
    return counter.step[1].is("+=") ? 1 : -1;
}

std::optional<Clue> counter_moves_away(const Counter& counter, const Scene& scene) {
    const Test& loop = *counter.loop;
    const int direction = direction_of(counter, scene);
    const std::vector<Comparison> ends = comparisons_in({&loop}, scene.source());
    // An unsigned one may be meant to end by wrapping round.
    if (direction == 0 || ends.size() != 1 || counter.variable->is_unsigned() || could_be_left(loop))
        return std::nullopt;
    // With the counter on both sides, the end moves too.
    if (ends[0].written.size() != loop.condition.size() ||
        std::ranges::count(loop.condition, counter.variable->name->text, &Token::text) > 1)
        return std::nullopt;
    if (scene.source().variable(direction > 0 ? ends[0].high : ends[0].low) != counter.variable) return std::nullopt;
    return Clue{Sign::counter_moves_away, loop.condition[0].place(), std::string(counter.variable->name->text),
                text_of(loop.condition), text_of(counter.step)};
}

/// In the grid's first thread the counter starts below 0, and is compared as an unsigned number, so no pass is made.
std::optional<Clue> start_wraps(const Counter& counter, const Function& kernel, const Scene& scene) {
    const Outline& source = scene.source();
    const std::vector<Comparison> ends = comparisons_in({counter.loop}, source);
    if (ends.size() != 1 || source.variable(ends[0].low) != counter.variable) return std::nullopt;
    const auto is_unsigned = [&](const Token& token) {
        const Variable* variable = source.variable(token);
        return variable != nullptr
                   ? variable->is_unsigned() && variable->element_bytes() != 1 && variable->element_bytes() != 2
                   : token.text.starts_with("threadIdx.") || token.text.starts_with("blockDim.");
    };
    if (has_any(ends[0].written, {"(", "["}) || std::ranges::none_of(ends[0].written, is_unsigned)) return std::nullopt;
    // A signed long holds every unsigned int, so the two are compared as signed.
    if (!counter.variable->is_unsigned() && counter.variable->element_bytes() != sizeof(int)) return std::nullopt;
    const auto first_thread_of = [&](std::uint32_t side) {
        const Dim3 size{side, side, side};
        return scene.in_thread(kernel, source.launches_of(kernel), {.grid = size, .block = size},
                               {{0, 0, 0}, {0, 0, 0}});
    };
    // The launch's sizes are not known, so the start must not depend on them.
    const Scene first = first_thread_of(most_block_threads);
    const std::int64_t start = first.value_of(counter.start).value_or(0);
    if (start >= 0 || start != first_thread_of(1).value_of(counter.start)) return std::nullopt;
    const bool end_wraps_too = first.value_of(ends[0].high).value_or(0) < 0;
    if (end_wraps_too || !may_pass(kernel.tests_over(counter.start.front()), first)) return std::nullopt;
    return Clue{Sign::start_wraps,
                counter.start.front().place(),
                std::string(counter.variable->name->text),
                text_of(counter.loop->condition),
                text_of(counter.start),
                start};
}

}  // namespace

std::optional<Clue> clue_to_loop(const Finding& finding, const Scene& scene) {
    const Outline& source = scene.source();
    const Subject& subject = finding.subject;
    if (finding.cause == Cause::host_time_limit || finding.cause == Cause::operation_limit) {
        return source.entry() == nullptr ? std::nullopt : endless_loop_in(*source.entry(), scene);
    }
    if (finding.cause != Cause::endless_loop && finding.cause != Cause::instruction_limit) return std::nullopt;
    const Function* kernel = subject.launch ? scene.kernel_of(*subject.launch) : nullptr;
    if (kernel == nullptr || !subject.actor) return std::nullopt;
    const Scene thread = scene.in_thread(*kernel, source.launches_of(*kernel), *subject.launch, *subject.actor);
    // The compiler may give a loop's jump the line of what follows it.
    const Function* function = source.function_at(finding.where);
    return endless_loop_in(function == nullptr ? *kernel : *function, thread);
}

std::vector<Slip> slips_in_loops(const Scene& scene) {
    std::vector<Slip> slips;
    for (const Function* function : scene.source().used_functions()) {
        for (const Test& loop : function->tests) {
            const std::optional<Counter> counter = counter_of(loop, *function, scene.source());
            if (!counter) continue;
            std::optional<Clue> clue = counter_moves_away(*counter, scene);
            if (!clue && function->is_kernel) clue = start_wraps(*counter, *function, scene);
            if (clue) slips.push_back({*clue, Reach::onwards});
        }
    }
    return slips;
}

}  // namespace kgrade::clues
