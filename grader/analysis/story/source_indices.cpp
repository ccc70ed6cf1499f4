// Takes the index at fault apart in the source, and plays the loops round it.
#include <algorithm>
#include <set>

#include "analysis/output_diff.hpp"
#include "analysis/story/source_text.hpp"
#include "clues/indices.hpp"

namespace kgrade {
namespace {

using clues::Code;

std::optional<clues::Access> access_of(const std::optional<Spot>& cell, const Deed& deed, const clues::Scene& host) {
    if (!cell || !deed.actor) return std::nullopt;
    const Subject subject{.launch = deed.launch, .storage = cell->storage, .element = cell->element};
    return clues::access_at(deed.where, subject, *deed.actor, host);
}

/// Work on single elements may go column by column, so the length of a column is wrong for that of a row only where
/// threads are seen to miss elements for no other reason.
bool is_wrong_for_rows(std::int64_t length, const Shape& shape, const Slip& slip) {
    if (length != shape[0]) return true;
    if (slip.misstep || !slip.unused_index.empty() || slip.is_crosswise) return false;
    if (slip.kind != Slip::Kind::grid_too_small) return slip.kind != Slip::Kind::turned_away;
    const KernelLaunch& launch = slip.deed.launch;
    const std::int64_t across = std::int64_t{launch.grid.x} * launch.block.x;
    const std::int64_t down = std::int64_t{launch.grid.y} * launch.block.y;
    return (across >= shape[1] && down >= shape[0]) || (across >= shape[0] && down >= shape[1]);
}

/// Whether the loop changes some part of the index that is none of `counters`, as with `at++` in its body.
bool moves_by_hand(const clues::Test& loop, const clues::Access& access, const std::vector<clues::Counter>& counters,
                   const clues::Outline& source) {
    const auto is_in_loop = [&](const clues::Token* change) { return clues::holds(loop.governed, *change); };
    const auto is_moved = [&](const clues::Token& token) {
        const clues::Variable* variable = source.variable(token);
        return variable != nullptr && variable->definition().empty() &&
               std::ranges::count(counters, variable, &clues::Counter::variable) == 0 &&
               std::ranges::any_of(variable->changes, is_in_loop);
    };
    for (const Code piece : access.index_parts()) {
        for (const Code part : source.sources_of(piece)) {
            if (std::ranges::any_of(part, is_moved)) return true;
        }
    }
    return false;
}

/// The loops round the access whose counters have no part in its index, the outermost first. One that fills the
/// array anew in each round need have none.
std::vector<Definition> loops_ignored_by(const clues::Access& access, const clues::Outline& source) {
    const std::vector<clues::Counter> used = clues::counters_behind(access.index_parts(), access.tests, source);
    std::vector<Definition> ignored;
    for (const clues::Test* test : access.function->tests_over(*access.use.name)) {
        const std::optional<clues::Counter> counter = clues::counter_of(*test, *access.function, source);
        const auto fills_array = [&](const clues::Token& token) {
            return token.is(access.use.name->text) && clues::use_at(token, *access.function, source).is_assigned;
        };
        if (std::ranges::any_of(test->governed, fills_array) || moves_by_hand(*test, access, used, source)) continue;
        if (counter && std::ranges::count(used, test, &clues::Counter::loop) == 0)
            ignored.insert(ignored.begin(), definition_of(*counter));
    }
    return ignored;
}

/// The only axis along which the element that is read lies off the wanted one.
std::optional<std::size_t> axis_off(const Shape& wanted, const clues::Access& access) {
    if (access.axes.size() != wanted.size()) return std::nullopt;
    std::vector<std::size_t> off;
    for (std::size_t axis = 0; axis < wanted.size(); ++axis) {
        if (!access.axes[axis].value) return std::nullopt;
        if (access.axes[axis].value != wanted[axis]) off.push_back(axis);
    }
    return off.size() == 1 ? std::optional(off[0]) : std::nullopt;
}

/// The value of the counter with which some pass of the other loops reads the element, and no test is in the way.
std::optional<std::int64_t> value_reaching(std::int64_t element, const clues::Access& access,
                                           const clues::Counter& counter) {
    std::vector<clues::Counter> others = access.counters;
    std::erase_if(others, [&](const clues::Counter& one) { return one.loop == counter.loop; });
    std::int64_t value = 0;
    const auto solves = [&](clues::Scene pass) {
        const auto element_at = [&](std::int64_t one) {
            pass.set(counter.variable, one);
            return access.element_in(pass);
        };
        const std::optional<std::int64_t> first = element_at(0);
        const std::optional<std::int64_t> second = element_at(1);
        if (!first || !second || first == second) return false;
        value = (element - *first) / (*second - *first);
        return element_at(value) == element && access.is_reached_in(pass);
    };
    return clues::first_pass(access.scene, others, solves) ? std::optional(value) : std::nullopt;
}

}  // namespace

void quote_index(Slip& slip, const Surroundings& around) {
    const std::optional<clues::Access> access = access_of(slip.accessed, slip.deed, around.host);
    if (!access || !slip.found || !slip.wanted) return;
    if (slip.kind == Slip::Kind::index_stuck) slip.loops = loops_ignored_by(*access, around.source);
    const std::string& name = slip.found->storage.name;
    if (slip.accessed->storage.name != name || slip.wanted->storage.name != name) return;
    if (slip.displacement && slip.displacement->kind != Displacement::Kind::shifted) return;
    const Shape wanted = position_of(slip.wanted->element, slip.wanted->storage.shape);
    const std::optional<std::size_t> axis = axis_off(wanted, *access);
    if (!axis || access->axes[*axis].index.empty()) return;
    const Code index = clues::bare(access->axes[*axis].index);
    if (!slip.loops.empty() && clues::counters_behind({index}, access->tests, around.source).empty()) return;
    const clues::Variable* variable = around.source.variable(index);
    if (variable != nullptr && variable->definition().size() > 1) {
        slip.definition = definition_of(*variable);
        return;
    }
    slip.definition = {.code = clues::text_of(index), .where = index.front().place()};
    slip.compared = {static_cast<double>(access->axes[*axis].value.value()), static_cast<double>(wanted[*axis])};
}

void blame_row_length(Slip& slip, const Storage& output, const Surroundings& around) {
    const std::vector<TraceStep>& steps = around.flow.trace().steps;
    const auto is_to_output = [&](const TraceStep& step) {
        return step.kind == TraceKind::store && around.flow.place(step.place).storage.name == output.name;
    };
    const auto last = std::find_if(steps.rbegin(), steps.rend(), is_to_output);
    if (last == steps.rend() || output.shape.size() != 2) return;
    const Deed store = around.flow.deed_of(*last);
    const std::optional<clues::Access> access =
        access_of(around.flow.spot_in(last->place, last->offset, last->bytes), store, around.host);
    if (!access || !access->wrong_row_length || access->function != &around.function) return;
    const Clue& clue = *access->wrong_row_length;
    if (!is_wrong_for_rows(clue.value, output.shape, slip)) return;

    const Code line = around.source.line(clue.where);
    const auto name = std::ranges::find(line, clue.name, &clues::Token::text);
    const std::optional<Definition> origin = name == line.end() ? std::nullopt : origin_of_name({&*name, 1}, around);
    slip = {.kind = Slip::Kind::row_length,
            .deed = store,
            .other = store,
            .count = static_cast<std::uint64_t>(clue.value),
            .definition = origin.value_or(Definition{.name = clue.name, .where = clue.where})};
    slip.deed.where = slip.definition->where;
}

void define_place(Slip& slip, const Surroundings& around) {
    const std::optional<clues::Access> access = access_of(slip.found, slip.deed, around.host);
    if (!access || slip.unused_index.empty()) return;
    // The place along an axis comes of two indices, so it is the one that has the other.
    const bool lacks_block = slip.unused_index.starts_with("blockIdx");
    const std::string partner = (lacks_block ? "threadIdx." : "blockIdx.") + std::string(1, slip.unused_index.back());
    std::set<const clues::Variable*> places;
    for (const Code part : around.source.sources_of(access->offsets.back())) {
        for (const clues::Token& token : part) {
            const clues::Variable* variable = around.source.variable(token);
            if (variable != nullptr && clues::has_any(variable->definition(), {partner})) places.insert(variable);
        }
    }
    if (places.size() == 1) slip.definition = definition_of(**places.begin());
}

void blame_lacking_round(Slip& slip, const Surroundings& around) {
    if (slip.misstep || slip.terms.empty() || !slip.wanted) return;
    const std::optional<clues::Access> access = access_of(slip.accessed, slip.deed, around.host);
    if (!access || slip.accessed->storage.name != slip.wanted->storage.name) return;
    std::vector<std::pair<clues::Counter, std::int64_t>> lacking;
    for (const clues::Counter& counter : access->counters) {
        if (const auto value = value_reaching(slip.wanted->element, *access, counter))
            lacking.emplace_back(counter, *value);
    }
    if (lacking.size() > 1) std::erase_if(lacking, [](const auto& one) { return one.second < 0; });
    if (lacking.size() != 1) return;
    const auto& [counter, value] = lacking[0];
    // The values of a loop that starts from another's counter differ from pass to pass.
    if (!clues::counters_behind({counter.start}, access->tests, around.source).empty()) return;
    clues::Scene pass = access->scene;
    const std::optional<std::int64_t> start = pass.value_of(counter.start);
    if (!start) return;
    pass.set(counter.variable, *start);
    const std::optional<std::int64_t> next = counter.next_in(pass);
    // A later round may be lacking for many reasons, such as a `break`.
    if (!next || *next <= *start || value == *start || value >= *next) return;
    slip.kind = Slip::Kind::round_lacking;
    slip.extents = {*start, *next, value};
    slip.loops = {definition_of(counter)};
    move_blame(slip, slip.loops[0].where);
}

}  // namespace kgrade
