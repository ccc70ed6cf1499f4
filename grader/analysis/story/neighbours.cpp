// Reads that take a neighbour's place: of a cell beyond an edge, or of the partial result next to the right one.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/story/slips.hpp"

namespace kgrade {
namespace {

/// Where the element's partner for `weight` would lie, going by another element that does need that weight.
std::optional<Shape> partner_position(const Inquiry& inquiry, const Account& account, InputElement weight,
                                      std::uint32_t argument) {
    const Shape& shape = inquiry.diff.output->shape;
    for (const auto& [element, need] : inquiry.needs.of_element) {
        if (!need.terms) continue;
        for (const auto& [factors, unused] : *need.terms) {
            if (factors.size() != 2 || (factors[0] != weight && factors[1] != weight)) continue;
            const InputElement partner = factors[factors[0] == weight ? 1 : 0];
            if (partner.argument != argument) continue;
            Shape position = position_of(account.element, shape);
            std::ranges::transform(position, position_of(partner.index, shape), position.begin(), std::plus{});
            std::ranges::transform(position, position_of(element, shape), position.begin(), std::minus{});
            return position;
        }
    }
    return std::nullopt;
}

Shape brought_inside(Shape position, const Shape& shape, EdgeRule rule) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const std::int64_t nearest = std::clamp<std::int64_t>(position[axis], 0, shape[axis] - 1);
        if (rule == EdgeRule::clamped) position[axis] = nearest;
        if (rule == EdgeRule::mirrored) position[axis] = 2 * nearest - position[axis];
        if (rule == EdgeRule::wrapped) position[axis] = (position[axis] % shape[axis] + shape[axis]) % shape[axis];
    }
    return position;
}

std::optional<StandIn> stand_in_by(EdgeRule rule, const Inquiry& inquiry, const Account& account,
                                   const Factors& factors) {
    const Shape& shape = inquiry.diff.output->shape;
    for (std::size_t side = 0; factors.size() == 2 && side < 2; ++side) {
        const InputElement cell = factors[side];
        if (inquiry.flow.spot_of(cell).storage.shape != shape) continue;
        const std::optional<Shape> meant = partner_position(inquiry, account, factors[1 - side], cell.argument);
        const Shape taken = position_of(cell.index, shape);
        if (meant && *meant != taken && brought_inside(*meant, shape, rule) == taken)
            return StandIn{.rule = rule, .taken = cell, .outside = *meant};
    }
    return std::nullopt;
}

/// The last stores before the load to the cells on either side of its own.
std::vector<StepId> stores_beside(const Flow& flow, StepId load_id) {
    const TraceStep& load = flow.step(load_id);
    const bool is_shared = flow.is_shared(load.place);
    std::vector<StepId> stores;
    for (StepId id = load_id; id > 0 && stores.size() < 2; --id) {
        const TraceStep& store = flow.step(id);
        if (store.kind != TraceKind::store || store.place != load.place || store.bytes != load.bytes) continue;
        if (is_shared && block_of(store.thread) != block_of(load.thread)) continue;
        const bool is_beside = store.offset + store.bytes == load.offset || load.offset + load.bytes == store.offset;
        if (is_beside && (stores.empty() || flow.step(stores[0]).offset != store.offset)) stores.push_back(id);
    }
    return stores;
}

/// Whether the element would have just the terms that it needs, with the value of `store` for that of `load`.
bool would_mend(const Inquiry& inquiry, const Account& account, StepId load, StepId store) {
    constexpr double rounding = 1e-3;
    const Flow& flow = inquiry.flow;
    // Values are much cheaper to try than terms.
    const Number old_value = number_of(flow.step(load).bits, inquiry.form());
    const Number new_value = number_of(flow.step(store).bits, inquiry.form());
    const Number got = inquiry.diff.got->at(account.element);
    const Number error = got - old_value + new_value - inquiry.diff.output->want.at(account.element);
    const Number scale = std::fabs(got) + std::fabs(old_value) + std::fabs(new_value);
    // An atomic's result is not recorded.
    if (flow.step(store).is_atomic == 0 && std::fabs(error) > rounding * scale) return false;

    const std::optional<Expansion> taken = expand(flow, {.addends = {{load}}}, inquiry.form(), account.is_count);
    const std::optional<Expansion> beside = expand(flow, {.addends = {{store}}}, inquiry.form(), account.is_count);
    if (!taken || !beside || beside->has_unset) return false;
    // A count that is there twice is mended by any empty cell.
    const auto is_count = [](const auto& term) { return term.second.is_count; };
    if (account.is_count && (beside->terms.empty() || !std::ranges::all_of(beside->terms, is_count))) return false;
    if (!flow.affords_expansion(account.made.value().terms.size())) return false;
    Products rest = account.made->terms;
    for (const auto& [factors, weight] : beside->terms) rest[factors].factor += weight.factor;
    for (const auto& [factors, weight] : taken->terms) rest[factors].factor -= weight.factor;
    for (const auto& [factors, weight] : *account.needed()) rest[factors].factor -= weight.factor;
    return std::ranges::all_of(rest, [](const auto& term) { return std::fabs(term.second.factor) < rounding; });
}

struct PartialRead {
    StepId load = no_step;
    bool is_handed_on = false;
};

/// The last few loads that pick among the results of others, and then the last that hand one on to another buffer.
std::vector<PartialRead> partial_results_read(const Inquiry& inquiry, const Account& account,
                                              const std::vector<StepId>& way) {
    constexpr std::size_t most_of_each_kind = 8;
    const Flow& flow = inquiry.flow;
    const std::uint32_t output = account.root.value().place;
    const auto reads_result = [&](const TraceStep& load) {
        return load.kind == TraceKind::load && load.is_atomic == 0 && load.bytes == inquiry.form().bytes &&
               flow.step(load.a).kind == TraceKind::store && load.place != output;
    };
    std::vector<PartialRead> picked;
    std::vector<PartialRead> handed_on;
    for (auto id = way.rbegin(); id != way.rend(); ++id) {
        const TraceStep& step = flow.step(*id);
        if (reads_result(step) && flow.step(step.a).thread != step.thread && picked.size() < most_of_each_kind)
            picked.push_back({*id, false});
        if (step.kind != TraceKind::store || flow.is_shared(step.place)) continue;
        const StepId value = step.is_atomic != 0 ? flow.step(step.a).b : step.a;
        if (reads_result(flow.step(value)) && handed_on.size() < most_of_each_kind) handed_on.push_back({value, true});
    }
    picked.insert(picked.end(), handed_on.begin(), handed_on.end());
    return picked;
}

/// What the other cells of the load's array hold at that time, the nearest first.
std::vector<StepId> stores_held_at(const Flow& flow, StepId load_id) {
    const TraceStep& load = flow.step(load_id);
    const bool is_shared = flow.is_shared(load.place);
    std::map<std::pair<std::int64_t, std::uint32_t>, StepId> by_distance;
    for (StepId id = load_id; id > 0; --id) {
        const TraceStep& store = flow.trace().steps[id];
        if (store.kind != TraceKind::store || store.place != load.place || store.bytes != load.bytes) continue;
        if (store.offset == load.offset || (is_shared && block_of(store.thread) != block_of(load.thread))) continue;
        by_distance.try_emplace({std::abs(std::int64_t{store.offset} - load.offset), store.offset}, id);
    }
    std::vector<StepId> stores;
    stores.reserve(by_distance.size());
    for (const auto& [distance, id] : by_distance) stores.push_back(id);
    return stores;
}

/// The load, at an address that data chose, whose value is stored in the element unchanged.
StepId lookup_for(const Flow& flow, const Account& account) {
    if (!account.root || account.root->addends.size() != 1) return no_step;
    StepId id = flow.step(account.root->addends[0].step).a;
    // A byte is widened to fill its register.
    while (flow.step(id).kind == TraceKind::part || flow.step(id).kind == TraceKind::convert) id = flow.step(id).a;
    const TraceStep& load = flow.step(id);
    const bool is_lookup = load.kind == TraceKind::load && load.because != no_step && load.is_atomic == 0;
    return is_lookup && flow.step(load.a).kind == TraceKind::store && !flow.input_of({id}) ? id : no_step;
}

/// The entry on that side of the one that was looked up. Null if there is none.
const TraceStep* entry_beside(const Flow& flow, StepId lookup, bool is_after) {
    for (const StepId store : stores_beside(flow, lookup)) {
        if ((flow.step(store).offset > flow.step(lookup).offset) == is_after) return &flow.step(store);
    }
    return nullptr;
}

bool are_right_beside(const Inquiry& inquiry, bool is_after) {
    constexpr std::size_t fewest_telling_values = 2;
    const Expectation& output = *inquiry.diff.output;
    std::set<Number> mended;
    std::size_t near_misses = 0;
    for (const Account& account : inquiry.accounts) {
        const StepId lookup = lookup_for(inquiry.flow, account);
        if (lookup == no_step) return false;
        const TraceStep* entry = entry_beside(inquiry.flow, lookup, is_after);
        if (entry == nullptr) continue;
        const Number value = number_of(entry->bits, inquiry.form());
        if (!within(output.bound, value, output.want[account.element], output.scale_at(account.element))) return false;
        if (inquiry.diff.cells[account.element] == Cell::wrong) mended.insert(value);
        if (value != output.want[account.element]) ++near_misses;
    }
    // Entries side by side are much alike, so a table that is a little off in another way is within the bound too.
    return mended.size() >= fewest_telling_values && 8 * near_misses <= inquiry.accounts.size();
}

/// The last store before the lookup to the entry with that number. Null if there is none.
const TraceStep* entry_for(const Flow& flow, StepId lookup, Number number) {
    const TraceStep& load = flow.step(lookup);
    for (StepId id = lookup; id > 0; --id) {
        const TraceStep& store = flow.step(id);
        if (store.kind != TraceKind::store || store.place != load.place || store.offset != number * load.bytes)
            continue;
        if (!flow.is_shared(load.place) || block_of(store.thread) == block_of(load.thread)) return &store;
    }
    return nullptr;
}

/// Whether each element would be right with the entry for the value that the input has in the same place.
bool are_right_by_own_value(const Inquiry& inquiry, std::uint32_t argument) {
    const Expectation& output = *inquiry.diff.output;
    return std::ranges::all_of(inquiry.accounts, [&](const Account& account) {
        const StepId lookup = lookup_for(inquiry.flow, account);
        const Spot own = inquiry.flow.spot_of(InputElement{argument, static_cast<std::int64_t>(account.element)});
        const TraceStep* entry = lookup == no_step ? nullptr : entry_for(inquiry.flow, lookup, own.value);
        return entry != nullptr && within(output.bound, number_of(entry->bits, inquiry.form()),
                                          output.want[account.element], output.scale_at(account.element));
    });
}

std::optional<Slip> entry_of_other_value(const Inquiry& inquiry, const Account& account, StepId lookup) {
    const Flow& flow = inquiry.flow;
    const std::vector<Argument>& arguments = flow.assignment().arguments;
    for (std::uint32_t place = 0; place < arguments.size(); ++place) {
        const Argument& input = arguments[place];
        if (!input.is_array() || !input.has_values() || !traits_of(input.type).is_integer) continue;
        if (flow.trial().inputs.at(input.name).shape != inquiry.diff.output->shape ||
            !are_right_by_own_value(inquiry, place))
            continue;
        return Slip{.kind = Slip::Kind::wrong_entry,
                    .deed = flow.deed_of(flow.step(lookup)),
                    .wanted = flow.spot_of(InputElement{place, static_cast<std::int64_t>(account.element)}),
                    .found = flow.spot_of(flow.step(lookup), inquiry.form())};
    }
    return std::nullopt;
}

}  // namespace

std::optional<Slip> wrong_table_entry(const Inquiry& inquiry, const Account& account) {
    const Flow& flow = inquiry.flow;
    const StepId lookup = lookup_for(flow, account);
    if (lookup == no_step) return std::nullopt;
    for (const bool is_after : {true, false}) {
        const TraceStep* entry = entry_beside(flow, lookup, is_after);
        if (entry == nullptr || !are_right_beside(inquiry, is_after)) continue;
        return Slip{.kind = Slip::Kind::wrong_partial,
                    .deed = flow.deed_of(flow.step(lookup)),
                    .other = flow.deed_of(*entry),
                    .wanted = flow.spot_of(*entry, inquiry.form()),
                    .found = flow.spot_of(flow.step(lookup), inquiry.form())};
    }
    return entry_of_other_value(inquiry, account, lookup);
}

bool repeats_only_edges(const Inquiry& inquiry, const Account& account) {
    const Shape& shape = inquiry.diff.output->shape;
    bool has_inner_term = false;
    for (const auto& [factors, weight] : account.made.value().terms) {
        if (factors.size() != 1 || inquiry.flow.spot_of(factors[0]).storage.shape != shape) return false;
        const Shape position = position_of(factors[0].index, shape);
        bool is_on_edge = false;
        for (std::size_t axis = 0; axis < shape.size(); ++axis)
            is_on_edge = is_on_edge || position[axis] == 0 || position[axis] + 1 == shape[axis];
        if (!is_on_edge && weight.times > 1) return false;
        has_inner_term = has_inner_term || !is_on_edge;
    }
    return has_inner_term;
}

std::optional<StandIn> find_stand_in(const Inquiry& inquiry, const Account& account,
                                     const std::vector<Factors>& extra_terms) {
    for (const EdgeRule rule : {EdgeRule::clamped, EdgeRule::wrapped, EdgeRule::mirrored}) {
        const auto fits = [&](const Factors& one) { return stand_in_by(rule, inquiry, account, one).has_value(); };
        if (std::ranges::all_of(extra_terms, fits)) return stand_in_by(rule, inquiry, account, extra_terms.at(0));
    }
    return std::nullopt;
}

std::optional<Slip> wrong_partial_result(const Inquiry& inquiry, const Account& account,
                                         const std::vector<StepId>& way) {
    const Flow& flow = inquiry.flow;
    for (const auto& [id, is_handed_on] : partial_results_read(inquiry, account, way)) {
        const TraceStep& load = flow.step(id);
        // Within a tree, some far cell may well make up for a fault elsewhere.
        for (const StepId store : is_handed_on ? stores_held_at(flow, id) : stores_beside(flow, id)) {
            if (!would_mend(inquiry, account, id, store)) continue;
            return Slip{.kind = Slip::Kind::wrong_partial,
                        .deed = flow.deed_of(load),
                        .other = flow.deed_of(flow.step(store)),
                        .wanted = flow.spot_of(flow.step(store), inquiry.form()),
                        .found = flow.spot_of(load, inquiry.form())};
        }
    }
    return std::nullopt;
}

}  // namespace kgrade
