// Finds, in the source, the comparison whose values the trace has.
#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/story/source_text.hpp"

namespace kgrade {
namespace {

using clues::Code;

struct WrittenComparison {
    Code whole;
    Code left;
    Code right;

    [[nodiscard]] const clues::Token& relation() const { return right.data()[-1]; }
    [[nodiscard]] bool holds_for(double one, double other) const {
        if (one == other) return relation().is_any({"<=", ">=", "=="});
        return relation().is("!=") || relation().text.starts_with(one < other ? '<' : '>');
    }
};

/// False unless the condition is all comparisons, joined by && and ||.
bool add_comparisons(std::vector<WrittenComparison>& all, Code condition) {
    while (!condition.empty() && condition.front().is("(") && condition.front().length == condition.size())
        condition = clues::inside(condition.front());
    const std::vector<Code> parts = clues::split_at(condition, {"&&", "||"});
    if (parts.size() > 1) return std::ranges::all_of(parts, [&](Code part) { return add_comparisons(all, part); });
    const std::vector<Code> sides = clues::split_at(condition, {"<=", ">=", "==", "!=", "<", ">"});
    if (sides.size() != 2 || sides[0].empty() || sides[1].empty()) return false;
    all.push_back({condition, sides[0], sides[1]});
    return true;
}

/// Whether its value in this thread is known, and is another. An unsigned number wraps round.
bool contradicts(Code side, double value, const clues::Scene& scene) {
    constexpr double values_of_int = 0x1p32;
    const std::optional<std::int64_t> known = scene.value_of(side);
    return known && std::fmod(static_cast<double>(*known) - value, values_of_int) != 0;
}

/// Even without its optimiser, a compiler may turn `i <= N` into `i < N + 1`.
bool may_be_rewritten(const WrittenComparison& one, double right, const clues::Scene& scene) {
    if (!one.relation().is_any({"<=", ">="})) return false;
    const std::optional<std::int64_t> known = scene.value_of(one.right);
    if (known) return std::fabs(static_cast<double>(*known) - right) == 1;
    const clues::Variable* variable = scene.source().variable(one.right.front());
    return variable == nullptr || variable->scope.empty() || clues::has_any(variable->type, {"constexpr"});
}

/// How the condition must come out for a thread to get to the access on that line. Empty if that is not clear.
std::optional<bool> outcome_leading_to(int line, Code condition, const clues::Function& function) {
    std::set<bool> outcomes;
    const auto is_access = [&](const clues::Token& token) {
        return token.line == line && token.is_any({"[", "atomicAdd"}) && !clues::holds(condition, token);
    };
    for (const clues::Test& test : function.tests) {
        if (test.condition.data() == condition.data() && std::ranges::any_of(test.governed, is_access))
            outcomes.insert(test.holds);
    }
    return outcomes.size() == 1 ? std::optional(*outcomes.begin()) : std::nullopt;
}

/// Those on the slip's line that can have decided, with its values.
std::vector<WrittenComparison> comparisons_fitting(const Slip& slip, const Surroundings& around, bool is_passed) {
    const double left = slip.compared.at(0);
    const double right = slip.compared.at(1);
    const int line = slip.deed.where.line;
    std::vector<WrittenComparison> fitting;
    std::set<const clues::Token*> seen;
    for (const clues::Test& test : around.function.tests) {
        if (test.condition.empty() || line < test.condition.front().line || line > test.condition.back().line) continue;
        // Each way out of a test is one of them.
        if (!seen.insert(test.condition.data()).second) continue;
        std::vector<WrittenComparison> parts;
        if (!add_comparisons(parts, test.condition)) return {};
        const std::optional<bool> leading =
            outcome_leading_to(slip.other.value_or(Deed{}).where.line, test.condition, around.function);
        std::ranges::copy_if(parts, std::back_inserter(fitting), [&](const WrittenComparison& one) {
            if (contradicts(one.left, left, around.thread)) return false;
            if (may_be_rewritten(one, right, around.thread)) return true;
            // The comparison that decides comes out as the whole condition does.
            const bool fits_outcome = !leading || (one.holds_for(left, right) == *leading) == is_passed;
            return fits_outcome && !contradicts(one.right, right, around.thread);
        });
    }
    return fitting;
}

}  // namespace

void quote_test(Slip& slip, const Surroundings& around, bool is_passed) {
    if (slip.compared.size() != 2 || !around.flow.is_as_written()) return;
    const std::vector<WrittenComparison> fitting = comparisons_fitting(slip, around, is_passed);
    if (fitting.size() != 1 || may_be_rewritten(fitting[0], slip.compared[1], around.thread)) return;
    const WrittenComparison& test = fitting[0];
    slip.test = clues::text_of(test.whole);
    slip.relation = test.relation().text;
    slip.definition = origin_of_name(test.right, around);
    // As in `lane == 0`, it is then the index that decides.
    const clues::Variable* index = test.relation().is_any({"==", "!="}) ? around.source.variable(test.left) : nullptr;
    if (!slip.definition && index != nullptr && !index->definition().empty()) slip.definition = definition_of(*index);
}

void quote_test_of_thread(Slip& slip, const Surroundings& around) {
    const Code line = around.source.line(slip.deed.where);
    if (line.empty() || !around.function.is_kernel) return;
    const clues::Test* of_thread = nullptr;
    for (const clues::Test* test : around.function.tests_over(line.back())) {
        if (around.source.depends_on(test->condition, "blockIdx")) return;
        const bool picks_threads = !test->is_loop() && around.source.depends_on(test->condition, "threadIdx");
        if (picks_threads && of_thread == nullptr) of_thread = test;
    }
    if (of_thread != nullptr)
        slip.definition = {.code = clues::text_of(of_thread->condition), .where = of_thread->condition.front().place()};
}

}  // namespace kgrade
