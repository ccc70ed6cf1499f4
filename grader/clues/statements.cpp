// Code that compiles without a word, and does not do what it seems to.
#include <algorithm>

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

/// Whether it matters, in this case, which of these names is which.
bool could_matter(const Clue& order, const Scene& scene) {
    std::vector<std::int64_t> values;
    for (const std::string_view name : split(order.code, ',')) {
        const auto size = scene.sizes().find(std::string(trim(name)));
        if (size == scene.sizes().end()) return true;
        values.push_back(size->second);
    }
    return std::ranges::count(values, values.front()) != std::ssize(values);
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
    if (orders.size() == 1 && could_matter(*orders[0], scene)) slips.push_back({*orders[0]});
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
                          .other = std::string(first->name->text)}});
        return;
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
        slips.push_back({{.sign = Sign::empty_body, .where = code.back().place(), .name = std::string(keyword.text)}});
    }
}

void add_arithmetic(std::vector<Slip>& slips, const Function& function, const Scene& scene) {
    for (const Token& token : function.body) {
        // The body has a brace on either side.
        const Token& before = (&token)[-1];
        const Token& after = (&token)[1];
        const Code macro = scene.source().macro(token.text);
        const bool is_sum = split_at(macro, {"+", "-"}).size() > 1;
        const bool is_torn = is_sum && (before.is_any({"*", "/", "%", "-"}) || after.is_any({"*", "/", "%"}));
        if (is_torn || (split_at(macro, {"*", "/", "<<"}).size() > 1 && before.is_any({"/", "%"}))) {
            slips.push_back(
                {{Sign::macro_without_parentheses, token.place(), std::string(token.text), text_of(macro)}});
        }
        const bool is_fraction = token.is("/") && before.is_number() && after.is_number();
        if (!is_fraction || (&before)[-1].is_any({"*", "/", "%", ")"})) continue;
        const Code fraction{&before, 3};
        if (scene.value_of(fraction) == 0 && scene.value_of(fraction.first(1)) != 0) {
            slips.push_back({{.sign = Sign::fraction_is_zero, .where = token.place(), .code = text_of(fraction)}});
        }
    }
}

}  // namespace

std::vector<Slip> slips_in_statements(const Scene& scene) {
    std::vector<Slip> slips;
    add_orders(slips, scene);
    for (const Function* function : scene.source().used_functions()) {
        add_extern_arrays(slips, *function, scene.source());
        add_empty_bodies(slips, *function);
        add_arithmetic(slips, *function, scene);
    }
    return slips;
}

}  // namespace kgrade::clues
