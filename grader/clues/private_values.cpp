// Values that never leave a variable: one of a thread's own, of an inner block, or of a helper.
#include <algorithm>

#include "clues/searches.hpp"

namespace kgrade::clues {
namespace {

/// As `threadIdx.x == 0` does, or `tid == blockDim.x - 1`, or a return where `tid != 0`.
bool admits_one_thread(const Test& test, const Outline& source) {
    if (test.is_loop() || has_any(test.condition, {test.holds ? "||" : "&&"})) return false;
    return std::ranges::any_of(split_at(bare(test.condition), {test.holds ? "&&" : "||"}), [&](Code part) {
        const std::vector<Code> sides = split_at(bare(part), {test.holds ? "==" : "!="});
        return sides.size() == 2 && text_of(source.resolved(sides[0])) == "threadIdx.x" &&
               !source.depends_on(sides[1], "threadIdx");
    });
}

/// Under such a test, or as a further part of it.
bool is_for_one_thread(const Token& token, const Function& function, const Outline& source) {
    return std::ranges::any_of(function.tests, [&](const Test& test) {
        return (holds(test.governed, token) || holds(test.condition, token)) && admits_one_thread(test, source);
    });
}

/// Whether the others wait for that thread, though it leaves them nothing in shared memory.
bool is_awaited_for_nothing(const Test& test, const Function& function, const Outline& source) {
    const auto stores_in_shared = [&](const Token& token) {
        const Variable* variable = source.variable(token);
        if (variable == nullptr || !variable->is_shared()) return false;
        const Use use = use_at(token, function, source);
        return use.is_assigned || use.is_updated;
    };
    return test.governed.data()[test.governed.size()].is("__syncthreads") &&
           std::ranges::none_of(test.governed, stores_in_shared);
}

std::optional<Clue> set_for_one_thread(const Variable& variable, const Function& function, const Outline& source) {
    if (variable.is_shared() || variable.is_parameter || !variable.is_scalar() || variable.changes.size() != 1 ||
        variable.is_changed || source.depends_on(variable.initial, "threadIdx"))
        return std::nullopt;
    const Token& store = *variable.changes[0];
    const auto is_for_one = [&](const Test* test) {
        return test->form == Test::Form::branch && test->holds && admits_one_thread(*test, source);
    };
    const std::vector<const Test*> tests = function.tests_over(store);
    const auto test = std::ranges::find_if(tests, is_for_one);
    if (test == tests.end()) return std::nullopt;
    const bool reserves_places = has_any(use_at(store, function, source).statement, {"atomicAdd"});
    if (!reserves_places && !is_awaited_for_nothing(**test, function, source)) return std::nullopt;

    const Token* read_by_all = nullptr;
    for (const Token& token : function.body) {
        if (&token <= &store || source.variable(token) != &variable) continue;
        // A shuffle or a helper may hand it round.
        const bool is_argument = (&token)[-1].is_any({"(", ","}) && (&token)[1].is_any({")", ","});
        if (is_argument || has_any(use_at(token, function, source).statement, {"__shfl_sync", "shfl"}))
            return std::nullopt;
        if (read_by_all == nullptr && !is_for_one_thread(token, function, source)) read_by_all = &token;
    }
    if (read_by_all == nullptr) return std::nullopt;
    return Clue{.sign = Sign::set_for_one_thread,
                .where = variable.name->place(),
                .name = std::string(variable.name->text),
                .code = text_of((*test)->condition),
                .value = store.line,
                .bound = read_by_all->line};
}

/// No pointer or reference, and no struct or alias, which may hold one.
bool is_own_number(const Variable* one) {
    return one != nullptr && one->is_scalar() && one->element_bytes() != 0 && !one->name[-1].is("&");
}

/// All that goes into it stays there, while another of its name is read afterwards, and never changed.
std::optional<Clue> hides_outer(const Variable& inner, const Function& function, const Outline& source) {
    if (!is_own_number(&inner)) return std::nullopt;
    const Variable* outer = nullptr;
    for (const Token& token : function.body) {
        if (&token <= inner.name || !token.is(inner.name->text)) continue;
        const Variable* named = source.variable(token);
        if (named != &inner && outer == nullptr) outer = named;
        if (named != &inner || holds(inner.initial, token)) continue;
        const Code statement = use_at(token, function, source).statement;
        const bool only_feeds_itself = statement.size() > 1 && source.variable(statement.front()) == &inner &&
                                       statement[1].is_any({"=", "+=", "++"});
        if (!only_feeds_itself) return std::nullopt;
    }
    if (outer == nullptr || outer->name > inner.name || outer->is_parameter || outer->scope.empty() ||
        !outer->is_scalar() || has_any(outer->type, {"const", "constexpr"}) || !outer->changes.empty())
        return std::nullopt;
    return Clue{.sign = Sign::hides_outer,
                .where = inner.name->place(),
                .name = std::string(inner.name->text),
                .value = outer->name->line};
}

/// A counter has the name of a parameter, and stands twice in one test or index, as in `k < k` or `row * k + k`.
std::optional<Clue> hides_parameter(const Variable& inner, const Function& function, const Outline& source) {
    const auto is_hidden = [&](const Variable* one) { return one != nullptr && one->name->is(inner.name->text); };
    if (!inner.is_changed || std::ranges::none_of(function.parameters, is_hidden)) return std::nullopt;
    std::vector<Code> places;
    for (const Test& test : function.tests) {
        for (const Code part : split_at(test.condition, {"&&", "||"})) places.push_back(part);
    }
    for (const Token& token : inner.scope) {
        if (token.is("[")) places.push_back(inside(token));
    }
    for (const Code place : places) {
        if (std::ranges::count_if(place, [&](const Token& one) { return source.variable(one) == &inner; }) < 2)
            continue;
        return Clue{Sign::hides_parameter, inner.name->place(), std::string(inner.name->text), text_of(place)};
    }
    return std::nullopt;
}

/// The parameter that the helper changes, if it can change nothing but its own variables.
const Variable* copy_changed_by(const Function& helper, const Outline& source) {
    const auto reaches_further = [&](const Token& token) {
        const Variable* variable = source.variable(token);
        return token.is("asm") ||
               (variable != nullptr && (!is_own_number(variable) || variable->scope.empty() || variable->is_shared()));
    };
    const auto has_no_effect = [](const Call& call) {
        return call.name->text.starts_with("__shfl") ||
               call.name->is_any({"for", "while", "if", "min", "max", "fminf", "fmaxf"});
    };
    if (helper.is_kernel || !std::ranges::all_of(helper.parameters, is_own_number) ||
        std::ranges::any_of(helper.body, reaches_further) || !std::ranges::all_of(helper.calls, has_no_effect))
        return nullptr;
    const auto changed = std::ranges::find_if(helper.parameters, [](auto* one) { return !one->changes.empty(); });
    return changed == helper.parameters.end() ? nullptr : *changed;
}

/// The statement is no more than a call of such a helper.
std::optional<Clue> helper_changes_copy(Code statement, const Outline& source) {
    if (statement.size() < 3 || !statement[1].is("(") || statement.size() > statement[1].length + 2)
        return std::nullopt;
    const Function* helper = source.function_named(statement[0].text);
    const Variable* copy = helper == nullptr ? nullptr : copy_changed_by(*helper, source);
    if (copy == nullptr) return std::nullopt;
    return Clue{.sign = Sign::helper_changes_copy,
                .where = statement[0].place(),
                .name = std::string(statement[0].text),
                .other = std::string(copy->name->text),
                .value = has_any(helper->body, {"return"}) ? 1 : 0};
}

/// A loop has no use for a variable but to replace it with another lane's, at a distance that changes.
std::optional<Clue> shuffle_replaces(Code statement, const Function& function, const Outline& source) {
    const std::vector<Code> sides = split_at(statement, {"="});
    if (sides.size() != 2 || sides[1].size() < 3 || !sides[1][0].is_any({"__shfl_down_sync", "__shfl_xor_sync"}) ||
        sides[1].size() > sides[1][1].length + 2)
        return std::nullopt;
    const std::vector<Code> arguments = split_at(inside(sides[1][1]), {","});
    const Variable* value = source.variable(sides[0]);
    if (value == nullptr || arguments.size() < 3 || source.variable(arguments[1]) != value) return std::nullopt;
    const Variable* distance = source.variable(arguments[2]);
    const auto is_used_elsewhere = [&](const Token& token) {
        return source.variable(token) == value && !holds(statement, token);
    };
    if (distance == nullptr || !distance->is_changed || !holds(function.body, *distance->name) ||
        std::ranges::any_of(distance->scope, is_used_elsewhere))
        return std::nullopt;
    return Clue{Sign::shuffle_replaces, statement[0].place(), text_of(sides[0])};
}

}  // namespace

std::vector<Slip> slips_in_private_values(const Scene& scene) {
    const Outline& source = scene.source();
    std::vector<Slip> slips;
    for (const Function* function : source.used_functions()) {
        for (const Token& token : function->body) {
            const Variable* variable = source.variable(token);
            if (variable == nullptr || variable->name != &token) continue;
            if (auto clue = set_for_one_thread(*variable, *function, source)) slips.push_back({*clue, Reach::onwards});
            if (auto clue = hides_parameter(*variable, *function, source)) slips.push_back({*clue, Reach::onwards});
            if (auto clue = hides_outer(*variable, *function, source)) slips.push_back({*clue});
        }
        for (const Code statement : function->statements) {
            if (auto clue = helper_changes_copy(statement, source)) slips.push_back({*clue});
            if (auto clue = shuffle_replaces(statement, *function, source)) slips.push_back({*clue});
        }
    }
    return slips;
}

}  // namespace kgrade::clues
