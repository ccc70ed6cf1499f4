#include "analysis/story/source_text.hpp"

#include <algorithm>

#include "analysis/story/slips.hpp"

namespace kgrade {
namespace {

using clues::Code;

void quote_early_return(Slip& slip, const clues::Scene& host) {
    const clues::Function* entry = host.source().entry();
    if (entry == nullptr) return;
    for (const clues::Test& test : entry->tests) {
        if (test.form != clues::Test::Form::early_exit || host.truth_of(test.condition) != !test.holds) continue;
        const auto may_bar_it = [&](const clues::Test& outer) {
            return outer.form != clues::Test::Form::early_exit &&
                   clues::holds(outer.governed, test.condition.front()) &&
                   host.truth_of(outer.condition) != outer.holds;
        };
        if (std::ranges::any_of(entry->tests, may_bar_it)) continue;
        slip.deed.where = test.condition.front().place();
        slip.test = clues::text_of(test.condition);
        return;
    }
}

/// In the declaration of the fragment that the line loads. Null unless that spells it out.
const clues::Token* layout_loaded_at(int line, const clues::Function& function) {
    const auto is_load = [&](const clues::Call& call) {
        return call.name->is("load_matrix_sync") && call.name->line == line && !call.arguments.empty();
    };
    if (std::ranges::count_if(function.calls, is_load) != 1) return nullptr;
    const Code fragment = std::ranges::find_if(function.calls, is_load)->arguments[0];
    const auto declares_it = [&](const clues::Token& token) {
        return token.is_any({"row_major", "col_major"}) && (&token)[1].is(">") && !fragment.empty() &&
               (&token)[2].is(fragment[0].text);
    };
    const auto layout = std::ranges::find_if(function.body, declares_it);
    return layout == function.body.end() ? nullptr : &*layout;
}

/// Of the function's only store of a fragment, if that goes by columns.
const clues::Token* layout_stored_in(const clues::Function& function) {
    const auto layout = std::ranges::find(function.body, "mem_col_major", &clues::Token::text);
    const bool is_only_one = std::ranges::count(function.body, "store_matrix_sync", &clues::Token::text) == 1;
    return is_only_one && layout != function.body.end() ? &*layout : nullptr;
}

/// Tensor cores take no index, so it is a layout that makes them exchange row and column.
void blame_layout(Slip& slip, const clues::Function& function) {
    using Rule = Displacement::Kind;
    const bool is_read = slip.kind == Slip::Kind::misread;
    const Displacement rule = slip.displacement.value_or(Displacement{});
    bool is_turned = rule.kind == Rule::exchanged || rule.kind == Rule::reordered;
    if (is_read && slip.found && slip.wanted && slip.found->storage.name == slip.wanted->storage.name) {
        const Shape& shape = slip.found->storage.shape;
        Shape position = position_of(slip.found->element, shape);
        std::ranges::reverse(position);
        is_turned = is_turned || position == position_of(slip.wanted->element, shape);
    }
    if (!is_turned || !slip.wanted) return;
    const clues::Token* layout =
        is_read ? layout_loaded_at(slip.deed.where.line, function) : layout_stored_in(function);
    if (layout == nullptr) return;
    slip.kind = Slip::Kind::other_layout;
    slip.definition = {is_read ? std::string(layout[2].text) : "", std::string(layout->text), layout->place()};
    move_blame(slip, layout->place());
}

/// Where the launch names a grid that another line works out.
void define_grid(Slip& slip, const Surroundings& around) {
    for (const clues::Call* launch : around.source.launches_of(around.function)) {
        if (launch->name->place() != slip.deed.where || launch->configuration.empty()) continue;
        const clues::Variable* grid = around.source.variable(launch->configuration[0]);
        if (grid != nullptr && grid->definition().size() > 1) slip.definition = definition_of(*grid);
    }
}

void quote_in(const Surroundings& around, const Storage& output, Slip& slip) {
    using Kind = Slip::Kind;
    if (slip.kind == Kind::misread || slip.kind == Kind::misplaced) blame_layout(slip, around.function);
    switch (slip.kind) {
        case Kind::misread:
        case Kind::index_stuck: return quote_index(slip, around);
        case Kind::grid_too_small: define_grid(slip, around); return blame_row_length(slip, output, around);
        case Kind::index_collides: define_place(slip, around); return blame_row_length(slip, output, around);
        case Kind::index_skips: return blame_row_length(slip, output, around);
        case Kind::turned_away: quote_test(slip, around, false); return blame_row_length(slip, output, around);
        case Kind::partial_group:
        case Kind::stored_in_loop:
        case Kind::left_behind:
        case Kind::term_skipped:
        case Kind::odd_one_out: return quote_test(slip, around, false);
        case Kind::term_extra: return quote_test(slip, around, true);
        case Kind::term_unread: return blame_lacking_round(slip, around);
        case Kind::term_dropped: return blame_restart(slip, around);
        case Kind::tree_distances: return point_at_loop(slip, around);
        case Kind::term_repeated:
            if (slip.unused_index.starts_with("blockIdx")) quote_test_of_thread(slip, around);
            return;
        default: return;
    }
}

}  // namespace

void move_blame(Slip& slip, const SourceLine& where) {
    slip.other = slip.deed;
    slip.deed.where = where;
}

Definition definition_of(const clues::Variable& variable) {
    return {std::string(variable.name->text), clues::text_of(variable.definition()),
            variable.definition().front().place()};
}

Definition definition_of(const clues::Counter& counter) {
    return {std::string(counter.variable->name->text), clues::text_of(counter.step),
            counter.loop->governed.front().place()};
}

std::optional<Definition> origin_of_name(Code name, const Surroundings& around) {
    const clues::Variable* variable = around.source.variable(name);
    if (variable == nullptr) return std::nullopt;
    const std::optional<std::size_t> place = around.function.place_of(variable);
    const std::vector<const clues::Call*> launches = around.source.launches_of(around.function);
    const bool is_passed = place && launches.size() == 1 && !variable->is_changed && variable->assigned.empty();
    const Code given = is_passed ? launches[0]->arguments[*place] : variable->definition();
    const Code code = around.source.resolved(given);
    if (code.empty()) return std::nullopt;
    const bool is_renamed_size =
        around.host.argument_for(around.source.variable(code)) != nullptr && !clues::same_code(code, name);
    if (code.size() == 1 && !is_renamed_size) return std::nullopt;
    return Definition{clues::text_of(name), clues::text_of(code), given.front().place(), is_passed};
}

void quote_from_source(Slip& slip, const Storage& output, const Flow& flow) {
    try {
        const clues::Outline source(flow.submission(), flow.entry());
        const clues::Scene host(source, &flow.assignment(), flow.trial().info.sizes);
        if (slip.kind == Slip::Kind::nothing_done) return quote_early_return(slip, host);
        // A launch has no thread, but the store that falls short has.
        const Deed deed = slip.kind == Slip::Kind::grid_too_small ? slip.other.value() : slip.deed;
        const clues::Function* function = source.function_at(deed.where);
        if (function == nullptr || !deed.actor) return;
        const clues::Scene thread = host.in_thread(*function, source.launches_of(*function), deed.launch, *deed.actor);
        quote_in({flow, source, *function, host, thread}, output, slip);
    } catch (const clues::TooIntricate&) {
        // The slip has its values all the same.
    }
}

}  // namespace kgrade
