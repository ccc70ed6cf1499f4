// A variable of each thread's own, used as if the block had one between them.
#include <algorithm>

#include "clues/searches.hpp"

namespace kgrade::clues {
namespace {

/// As `threadIdx.x == 0` does, or `tid == blockDim.x - 1`.
bool admits_one_thread(const Test& test, const Outline& source) {
    if (test.form != Test::Form::branch || !test.holds || has_any(test.condition, {"||"})) return false;
    return std::ranges::any_of(split_at(bare(test.condition), {"&&"}), [&](Code part) {
        const std::vector<Code> sides = split_at(bare(part), {"=="});
        return sides.size() == 2 && text_of(source.resolved(sides[0])) == "threadIdx.x" &&
               !source.depends_on(sides[1], "threadIdx");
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
    const auto is_for_one = [&](const Test* test) { return admits_one_thread(*test, source); };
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
        if (is_argument) return std::nullopt;
        if (read_by_all == nullptr && std::ranges::none_of(function.tests_over(token), is_for_one))
            read_by_all = &token;
    }
    if (read_by_all == nullptr) return std::nullopt;
    return Clue{.sign = Sign::set_for_one_thread,
                .where = variable.name->place(),
                .name = std::string(variable.name->text),
                .code = text_of((*test)->condition),
                .value = store.line,
                .bound = read_by_all->line};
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
        }
    }
    return slips;
}

}  // namespace kgrade::clues
