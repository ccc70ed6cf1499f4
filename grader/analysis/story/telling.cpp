#include "analysis/story/telling.hpp"

#include <algorithm>
#include <map>

namespace kgrade {
namespace {

constexpr std::size_t most_terms_told = 64;
constexpr std::size_t most_legs = 24;
constexpr std::uint64_t most_values_kept = 256;
constexpr std::size_t most_reads_kept = 100'000;

Mark mark_of_cell(Cell cell) {
    switch (cell) {
        case Cell::right: return Mark::right;
        case Cell::wrong: return Mark::wrong;
        case Cell::unwritten: return Mark::unwritten;
        case Cell::ignored: break;
    }
    return Mark::ignored;
}

Mark mark_of(const Inquiry& inquiry, std::uint64_t element) {
    const Cell cell = inquiry.diff.cells.at(element);
    return inquiry.diff.output->is_judged_whole() && cell != Cell::unwritten ? Mark::ignored : mark_of_cell(cell);
}

Sum sum_of(const Flow& flow, const Products& terms) {
    Sum sum{.length = terms.size()};
    for (const auto& [factors, weight] : terms) {
        if (sum.terms.size() < most_terms_told) sum.terms.push_back(flow.term_of(factors, weight));
    }
    return sum;
}

Sum list_of(const Flow& flow, const std::vector<InputElement>& elements) {
    Sum list{.length = elements.size()};
    for (const InputElement& element : elements) {
        if (list.terms.size() < most_terms_told) list.terms.push_back({.elements = {flow.spot_of(element)}});
    }
    return list;
}

/// Null where no thread did.
const TraceStep* store_of(const Flow& flow, const Account& account) {
    if (!account.root || account.root->addends.size() != 1) return nullptr;
    const TraceStep& last = flow.step(account.root->addends[0].step);
    return last.kind == TraceKind::store ? &last : nullptr;
}

std::optional<Leg::Kind> leg_kind_of(const TraceStep& step) {
    if (step.kind == TraceKind::load && !step.is_atomic) return Leg::Kind::read;
    if (step.kind == TraceKind::store) return step.is_atomic ? Leg::Kind::updated : Leg::Kind::stored;
    if (step.kind == TraceKind::shuffle) return Leg::Kind::shuffled;
    const bool changes_kind = step.kind == TraceKind::convert && (step.form.is_real() || step.from.is_real());
    return changes_kind ? std::optional(Leg::Kind::converted) : std::nullopt;
}

class Route {
public:
    explicit Route(const Inquiry& inquiry) : inquiry_(inquiry), flow_(inquiry.flow) {}

    void add(const TraceStep& step) {
        const std::optional<Leg::Kind> kind = leg_kind_of(step);
        if (step.kind == TraceKind::load) add_transfer(step.via);
        if (!kind) return;
        Leg* leg = new_leg({*kind, flow_.trace().lines.at(step.line), step.place});
        if (leg == nullptr) return;
        leg->deed = flow_.deed_of(step);
        if (step.kind != TraceKind::load && step.kind != TraceKind::store) return;
        leg->spot = flow_.spot_of(step, inquiry_.form());
    }

    void add_transfer(std::uint32_t id) {
        if (id == 0) return;
        const TracedTransfer& transfer = flow_.trace().transfers.at(id);
        const Deed deed = flow_.host_deed(transfer.host_site);
        Leg::Kind kind = transfer.kind == Carriage::fill ? Leg::Kind::filled : Leg::Kind::copied;
        if (transfer.kind == Carriage::download) kind = Leg::Kind::copied_back;
        Leg* leg = new_leg({kind, deed.where, transfer.place});
        if (leg == nullptr) return;
        leg->deed = deed;
        leg->spot = flow_.spot_in(transfer.place, transfer.offset, 1);
    }

    std::vector<Leg> legs;

private:
    using Key = std::tuple<Leg::Kind, SourceLine, std::uint32_t>;

    /// Null where it only counts towards an earlier one.
    Leg* new_leg(const Key& key) {
        const auto known = places_.find(key);
        if (known != places_.end()) ++legs[known->second].count;
        if (known != places_.end() || legs.size() == most_legs) return nullptr;
        places_[key] = legs.size();
        return &legs.emplace_back(Leg{.kind = std::get<Leg::Kind>(key), .count = 1});
    }

    const Inquiry& inquiry_;
    const Flow& flow_;
    std::map<Key, std::size_t> places_;
};

std::uint32_t array_named(const TracedCase& traced, const std::string& name) {
    return std::ranges::find(traced.arrays, name, &TracedArray::name) - traced.arrays.begin();
}

std::vector<ArrayElements> by_array(const TracedCase& traced, const Flow& flow,
                                    const std::vector<InputElement>& elements) {
    std::vector<ArrayElements> lists;
    for (const InputElement& element : elements) {
        const std::uint32_t array = array_named(traced, flow.assignment().arguments[element.argument].name);
        if (lists.empty() || lists.back().array != array) lists.push_back({.array = array});
        lists.back().elements.push_back(element.index);
    }
    return lists;
}

void name_actor(TracedOutput& output, TracedCase& traced, const Deed& deed, std::optional<Action> action) {
    const auto is_it = [&](const KernelLaunch& one) {
        return one.kernel == deed.launch.kernel && one.grid == deed.launch.grid && one.block == deed.launch.block;
    };
    output.launch = std::ranges::find_if(traced.launches, is_it) - traced.launches.begin();
    if (output.launch == traced.launches.size()) traced.launches.push_back(deed.launch);
    output.actor = deed.actor;
    if (output.actor) output.actor->action = action;
    output.where = deed.where;
}

}  // namespace

Story story_of(const Inquiry& inquiry, const Account& account, std::optional<Slip> slip) {
    const Flow& flow = inquiry.flow;
    Story story{.case_name = flow.trial().info.name,
                .sizes = flow.assignment().describe(flow.trial().info.sizes),
                .element = inquiry.output_spot(account.element),
                .want = static_cast<double>(inquiry.diff.output->want.at(account.element)),
                .mark = mark_of(inquiry, account.element),
                .is_in_any_order = inquiry.diff.output->any_order,
                .slip = std::move(slip)};
    if (story.slip) quote_from_source(*story.slip, story.element.storage, flow);
    if (story.is_in_any_order && std::ranges::binary_search(surplus_elements(inquiry.diff), account.element))
        story.mark = Mark::wrong;
    if (const TraceStep* store = store_of(flow, account)) story.writer = flow.deed_of(*store);
    if (account.made && !account.made->has_unset) story.made = sum_of(flow, account.made->terms);
    if (account.needed() != nullptr) story.needed = sum_of(flow, *account.needed());
    if (account.need != nullptr && account.need->elements) story.depends_on = list_of(flow, *account.need->elements);
    if (!account.root) return story;

    if (const TraceStep* last = last_arithmetic_of(flow, *account.root)) {
        story.worker = flow.deed_of(*last);
        if (!story.is_in_any_order) story.working = working_of(flow, *last);
    }
    const std::vector<StepId> way = flow.ancestors(account.root->addends, true);
    story.read = list_of(flow, flow.inputs_among(way));
    Route route(inquiry);
    for (const StepId id : way) route.add(flow.step(id));
    route.add_transfer(account.root->via);
    route.add_transfer(account.root->download);
    story.route = std::move(route.legs);
    return story;
}

TracedCase begin_case(const Flow& flow) {
    const Trial& trial = flow.trial();
    TracedCase traced{.name = trial.info.name, .sizes = flow.assignment().describe(trial.info.sizes)};
    for (const Argument& argument : flow.assignment().arguments) {
        if (!argument.is_array()) continue;
        TracedArray array{.name = argument.name, .shape = argument.shape_at(trial.info.sizes)};
        if (argument.has_values() && element_count(array.shape) <= most_values_kept) {
            array.values = trial.inputs.at(argument.name).numbers();
        }
        traced.arrays.push_back(std::move(array));
    }
    return traced;
}

void add_outputs(TracedCase& traced, const Inquiry& inquiry) {
    const Flow& flow = inquiry.flow;
    std::size_t reads = 0;
    for (const Account& account : inquiry.accounts) {
        if (reads > most_reads_kept) return;
        TracedOutput output{.array = array_named(traced, inquiry.diff.output->name),
                            .element = static_cast<std::int64_t>(account.element),
                            .mark = mark_of(inquiry, account.element),
                            .got = inquiry.diff.got->at(account.element),
                            .want = inquiry.diff.output->want.at(account.element)};
        if (const TraceStep* store = store_of(flow, account)) {
            name_actor(output, traced, flow.deed_of(*store), Action::write);
        } else if (output.mark != Mark::right) {
            const std::optional<Slip> gap = slip_of_gap(inquiry, account);
            if (gap && gap->kind == Slip::Kind::turned_away) name_actor(output, traced, gap->deed, std::nullopt);
        }
        const bool has_need = account.need != nullptr && account.need->elements;
        if (has_need) output.needed = by_array(traced, flow, *account.need->elements);
        if (account.root) {
            const std::vector<StepId> way = flow.ancestors(account.root->addends, true);
            std::vector<InputElement> read = flow.inputs_among(way);
            // Whether the formula needs an index is not known, so beside what it does need, one would look like a
            // mistake.
            std::erase_if(read, [&](InputElement one) { return has_need && !inquiry.needs.was_altered[one.argument]; });
            output.read = by_array(traced, flow, read);
            reads += way.size();
        }
        traced.outputs.push_back(std::move(output));
    }
}

}  // namespace kgrade
