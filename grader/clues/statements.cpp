// Statements that compile without a word, and do not do what they seem to.
#include <algorithm>
#include <array>
#include <set>

#include "clues/searches.hpp"
#include "system/text.hpp"

namespace kgrade::clues {
namespace {

using Names = std::vector<std::string>;

/// Only the names that are out of place, if they are the same ones in another order.
std::optional<Clue> other_order(Sign sign, const Token& at, const Names& given, const Names& wanted) {
    Names moved;
    Names displaced;
    for (std::size_t place = 0; place < given.size(); ++place) {
        if (given[place] == wanted[place] || std::ranges::count(wanted, given[place]) == 0) continue;
        moved.push_back(given[place]);
        displaced.push_back(wanted[place]);
    }
    if (moved.empty() || !std::ranges::is_permutation(moved, displaced)) return std::nullopt;
    return Clue{sign, at.place(), std::string(at.text), join(moved, ", "), join(displaced, ", ")};
}

Names names_of(const std::vector<const Variable*>& parameters) {
    Names names;
    for (const Variable* parameter : parameters) names.emplace_back(parameter == nullptr ? "" : parameter->name->text);
    return names;
}

/// As `rows * cols` is, where the function has no other use for the two.
bool are_only_multiplied(const Names& names, const Function& function) {
    const auto is_one = [&](const Token& token) { return std::ranges::count(names, token.text) > 0; };
    const auto is_in_product = [&](const Token& token) {
        return std::ranges::any_of(std::array{-1, 1}, [&](int side) {
            return (&token)[side].is("*") && is_one((&token)[2 * side]) && !(&token)[2 * side].is(token.text);
        });
    };
    return names.size() == 2 && std::ranges::any_of(function.body, is_one) &&
           std::ranges::all_of(function.body,
                               [&](const Token& token) { return !is_one(token) || is_in_product(token); });
}

/// Inputs of one shape may well be interchangeable, as in a sum.
bool are_like_inputs(const Names& names, const Assignment& assignment) {
    std::vector<Argument> inputs = assignment.arguments;
    std::erase_if(inputs, [&](const Argument& one) {
        return !one.is_array() || one.is_output() || std::ranges::count(names, one.name) == 0;
    });
    return inputs.size() == names.size() &&
           std::ranges::all_of(inputs, [&](const Argument& one) { return one.shape == inputs[0].shape; });
}

/// Whether it matters, in this case, which of these names is which.
bool could_matter(const Clue& order, const Scene& scene) {
    Names names;
    for (const std::string_view name : split(order.code, ',')) names.emplace_back(trim(name));
    const Function* function = scene.source().function_named(order.name);
    if (function != nullptr && are_only_multiplied(names, *function)) return false;
    if (scene.assignment() != nullptr && are_like_inputs(names, *scene.assignment())) return false;
    std::set<std::int64_t> values;
    for (const std::string& name : names) {
        if (!scene.sizes().contains(name)) return true;
        values.insert(scene.sizes().at(name));
    }
    return values.size() > 1;
}

void add_orders(std::vector<Slip>& slips, const Scene& scene) {
    const Outline& source = scene.source();
    std::vector<std::optional<Clue>> orders;
    const Function* entry = source.entry();
    if (entry != nullptr &&
        std::ranges::any_of(entry->parameters, [&](auto* one) { return scene.argument_for(one); })) {
        Names wanted;
        for (const Argument& argument : scene.assignment()->arguments) wanted.push_back(argument.name);
        orders.push_back(
            other_order(Sign::parameters_in_other_order, *entry->name, names_of(entry->parameters), wanted));
    }
    for (const Function* kernel : source.used_functions()) {
        // Several launches may well swap their arguments.
        const std::vector<const Call*> launches = source.launches_of(*kernel);
        if (launches.size() != 1) continue;
        Names given;
        for (const Code argument : launches[0]->arguments) given.push_back(text_of(argument));
        orders.push_back(
            other_order(Sign::arguments_in_other_order, *launches[0]->name, given, names_of(kernel->parameters)));
    }
    std::erase(orders, std::nullopt);
    // Two such changes may undo each other.
    if (orders.size() == 1 && could_matter(*orders[0], scene)) slips.push_back({*orders[0], Reach::all});
}

void add_extern_arrays(std::vector<Slip>& slips, const Function& kernel, const Outline& source) {
    const Variable* first = nullptr;
    for (const Token& token : kernel.body) {
        const Variable* array = source.variable(token);
        if (array == nullptr || !array->is_shared() || !has_any(array->type, {"extern"})) continue;
        if (array->name == &token || !(&token)[1].is("[")) continue;
        if (first == nullptr) first = array;
        if (array == first) continue;
        slips.push_back({{.sign = Sign::extern_arrays_overlap,
                          .where = array->name->place(),
                          .name = std::string(array->name->text),
                          .other = std::string(first->name->text)},
                         Reach::onwards});
        return;
    }
}

/// nvcc takes a launch with one figure for one with blocks of a single thread.
void add_short_launches(std::vector<Slip>& slips, const Function& kernel, const Outline& source) {
    const auto is_extern_array = [&](const Token& token) {
        const Variable* array = source.variable(token);
        return array != nullptr && array->name != &token && array->is_shared() && has_any(array->type, {"extern"});
    };
    const auto could_be_several = [&](Code figure) {
        if (figure.empty() || !source.is_macro(figure.front().text)) return false;
        return split_at(source.macro(figure.front().text), {","}).size() != 1;
    };
    const std::vector<const Call*> launches = source.launches_of(kernel);
    const auto array = std::ranges::find_if(kernel.body, is_extern_array);
    for (const Call* launch : launches) {
        Clue clue{.where = launch->name->place(), .name = std::string(launch->name->text)};
        if (std::ranges::any_of(launch->configuration, could_be_several)) continue;
        if (launch->configuration.size() == 1) {
            clue.sign = Sign::launch_without_block;
            slips.push_back({clue, Reach::all});
        } else if (launch->configuration.size() == 2 && array != kernel.body.end() && launches.size() == 1) {
            clue.sign = Sign::launch_without_bytes;
            clue.other = array->text;
            slips.push_back({clue, Reach::all});
        }
    }
}

void add_empty_bodies(std::vector<Slip>& slips, const Function& function) {
    for (const Test& test : function.tests) {
        const Code code = test.governed;
        if (!test.holds || test.form == Test::Form::choice || code.size() != code.front().length + 1) continue;
        const Token& keyword = code.data()[-1];
        const Token& next = code.data()[code.size()];
        const bool seems_governed = next.is("{") || next.line == keyword.line || next.indent > keyword.indent;
        if (!code.back().is(";") || keyword.is("while") || next.is_any({"else", "}"}) || !seems_governed) continue;
        slips.push_back({{.sign = Sign::empty_body, .where = code.back().place(), .name = std::string(keyword.text)},
                         Reach::onwards});
    }
}

/// The statement after a body without braces is indented as that is.
void add_missing_braces(std::vector<Slip>& slips, const Function& function) {
    for (const Test& test : function.tests) {
        const Code code = test.governed;
        const bool is_whole_statement = test.holds && (test.form == Test::Form::branch || test.is_loop());
        if (!is_whole_statement || code.size() <= code.front().length + 1 || !code.back().is(";")) continue;
        const Token& keyword = code.data()[-1];
        const Token& body = code[code.front().length];
        const Token& next = code.data()[code.size()];
        if (body.is_any({"if", "for", "while"}) || next.is_any({"else", "}"}) || body.line == (&body)[-1].line)
            continue;
        // Nothing can be meant to follow an exit, and a barrier under the test would be a new fault.
        if (body.is_any({"return", "continue", "break"}) || (!test.is_loop() && next.is("__syncthreads"))) continue;
        if (next.line == code.back().line || next.indent != body.indent || body.indent <= keyword.indent) continue;
        slips.push_back({{.sign = Sign::missing_braces,
                          .where = next.place(),
                          .name = std::string(keyword.text),
                          .value = keyword.line},
                         Reach::onwards});
    }
}

/// A thread's place in the grid, with CUDA's own coordinates in each other's places.
void add_grid_indices(std::vector<Slip>& slips, const Function& function, const Outline& source) {
    for (const Code statement : function.statements) {
        const std::vector<Code> sides = split_at(statement, {"="});
        const Code index = sides.size() == 2 ? bare(sides[1]) : Code{};
        std::set<Names> terms;
        for (const Code term : split_at(index, {"+"})) {
            Names factors;
            for (const Code factor : split_at(bare(term), {"*"})) factors.push_back(text_of(source.resolved(factor)));
            std::ranges::sort(factors);
            terms.insert(factors);
        }
        for (const std::string axis : {"x", "y", "z"}) {
            const std::string thread = "threadIdx." + axis;
            const std::string block = "blockIdx." + axis;
            const std::string threads = "blockDim." + axis;
            const std::set<Names> mistaken[] = {
                {Names{block, "gridDim." + axis}, Names{thread}},
                {Names{threads, thread}, Names{block}},
                {Names{block, thread}, Names{threads}},
                {Names{block}, Names{threads}, Names{thread}},
                {Names{block, thread}},
                {Names{threads, block, thread}},
            };
            if (std::ranges::count(mistaken, terms) == 0) continue;
            slips.push_back({{Sign::blocks_misplaced, index.front().place(), axis, text_of(index)}});
        }
    }
}

/// Whether it is a running total or a bound that only ever moves one way. Any other use might set it.
bool only_accumulates(const Variable& symbol, const Outline& source) {
    bool accumulates = false;
    for (const Function* function : source.used_functions()) {
        for (const Token& token : function->body) {
            if (!token.is(symbol.name->text) || source.variable(token) != &symbol) continue;
            const Use use = use_at(token, *function, source);
            const bool is_address = use.name[-1].is("&");
            const Token* opening = use.name - (is_address ? 2 : 1);
            const bool is_atomics = opening->is("(") && opening[-1].is_any({"atomicAdd", "atomicMax", "atomicMin"});
            const bool is_read_back = has_any(use.statement, {"cudaMemcpyFromSymbol", "cudaMemcpyFromSymbolAsync"});
            const auto is_cudas = [](const Token& one) { return one.text.starts_with("cuda"); };
            const bool is_handed_on = is_address || use.subscripts.size() < symbol.extents.size() ||
                                      std::ranges::any_of(use.statement, is_cudas) ||
                                      (opening->is_any({"(", ","}) && use.name[1].is_any({")", ","}));
            const auto negates = [](const Token& one, const Token& next) {
                return one.is_any({",", "+="}) && next.is("-");
            };
            const bool could_count_down = (is_atomics || use.is_updated) &&
                                          (has_any(use.statement, {"-=", "--"}) ||
                                           std::ranges::adjacent_find(use.statement, negates) != use.statement.end());
            if (use.is_assigned || could_count_down || (is_handed_on && !is_atomics && !is_read_back)) {
                return false;
            }
            accumulates = accumulates || is_atomics || use.is_updated;
        }
    }
    return accumulates;
}

/// An assignment's function is called many times in one process.
void add_stale_symbols(std::vector<Slip>& slips, const Scene& scene) {
    if (scene.assignment() == nullptr || scene.source().entry() == nullptr) return;
    for (const Variable& symbol : scene.source().variables()) {
        const bool is_symbol = symbol.scope.empty() && symbol.stars == 0 && has_any(symbol.type, {"__device__"});
        if (!is_symbol || !only_accumulates(symbol, scene.source())) continue;
        slips.push_back(
            {{Sign::symbol_never_reset, symbol.name->place(), std::string(symbol.name->text)}, Reach::values});
    }
}

}  // namespace

std::vector<Slip> slips_in_statements(const Scene& scene) {
    std::vector<Slip> slips;
    add_orders(slips, scene);
    for (const Function* function : scene.source().used_functions()) {
        add_extern_arrays(slips, *function, scene.source());
        if (function->is_kernel) add_short_launches(slips, *function, scene.source());
        add_empty_bodies(slips, *function);
        add_missing_braces(slips, *function);
        add_grid_indices(slips, *function, scene.source());
    }
    add_stale_symbols(slips, scene);
    return slips;
}

}  // namespace kgrade::clues
