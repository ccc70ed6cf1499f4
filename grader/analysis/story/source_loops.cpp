// Finds, in the source, the loop round a line, and what each of its rounds does to a sum.
#include <algorithm>

#include "analysis/story/source_text.hpp"

namespace kgrade {
namespace {

using clues::Code;

/// The innermost first.
std::vector<const clues::Test*> loops_round(const SourceLine& where, const Surroundings& around) {
    const Code line = around.source.line(where);
    std::vector<const clues::Test*> loops;
    if (!line.empty()) loops = around.function.tests_over(line.back());
    std::erase_if(loops, [](const clues::Test* test) { return !test->is_loop(); });
    return loops;
}

/// The name that the statement starts with, or that it passes first to a function of that name. Null for any other.
const clues::Token* target_of(Code statement, clues::Words signs, std::string_view function) {
    const auto call = std::ranges::find(statement, function, &clues::Token::text);
    if (call != statement.end()) return call + 2 < statement.end() ? &call[2] : nullptr;
    const std::size_t sign = clues::find_outside_brackets(statement, signs);
    return sign == 1 && statement.size() > 2 ? &statement.front() : nullptr;
}

/// The name of the variable that the line adds to, if there is just one.
const clues::Token* sum_on(int line, const Surroundings& around) {
    std::vector<const clues::Token*> sums;
    for (const Code statement : around.function.statements) {
        const clues::Token* name = target_of(statement, {"+=", "="}, "mma_sync");
        if (name == nullptr || name->line != line) continue;
        if (!name[1].is("=") || clues::has_any(statement.subspan(2), {name->text})) sums.push_back(name);
    }
    return sums.size() == 1 ? sums[0] : nullptr;
}

/// The statement of the loop that gives the sum a constant in every round. Empty if the loop does anything with the
/// sum but that, and to add to it on that line.
Code restart_in(const clues::Test& loop, const clues::Token& sum, int line, const Surroundings& around) {
    Code restart;
    for (const Code statement : around.function.statements) {
        const auto is_sum = [&](const clues::Token& token) { return token.is(sum.text); };
        if (!clues::holds(loop.governed, statement.front()) || std::ranges::none_of(statement, is_sum)) continue;
        const clues::Token* name = target_of(statement, {"="}, "fill_fragment");
        const bool restarts = name != nullptr && is_sum(*name) && name[2].is_number() && name[3].is_any({";", ")"});
        if (restarts) restart = statement;
        if (!restarts && statement.front().line != line) return {};
    }
    if (restart.empty()) return {};
    const std::vector<const clues::Test*> over = around.function.tests_over(restart.front());
    const auto is_within = [&](const clues::Test* test) {
        return test != &loop && clues::holds(loop.governed, test->governed.front()) &&
               around.thread.truth_of(test->condition) != test->holds;
    };
    return std::ranges::none_of(over, is_within) ? restart : Code{};
}

}  // namespace

void point_at_loop(Slip& slip, const Surroundings& around) {
    const std::vector<const clues::Test*> loops = loops_round(slip.deed.where, around);
    const auto counter = loops.empty() ? std::nullopt : clues::counter_of(*loops[0], around.function, around.source);
    if (!counter) return;
    slip.loops = {definition_of(*counter)};
    move_blame(slip, slip.loops[0].where);
}

void blame_restart(Slip& slip, const Surroundings& around) {
    const int line = slip.deed.where.line;
    const clues::Token* sum = sum_on(line, around);
    if (sum == nullptr) return;
    for (const clues::Test* loop : loops_round(slip.deed.where, around)) {
        const Code restart = restart_in(*loop, *sum, line, around);
        if (restart.empty()) continue;
        slip.kind = Slip::Kind::sum_restarted;
        slip.definition = {.name = std::string(sum->text), .where = restart.front().place()};
        slip.loops = {{.where = loop->governed.front().place()}};
        move_blame(slip, restart.front().place());
        return;
    }
}

}  // namespace kgrade
