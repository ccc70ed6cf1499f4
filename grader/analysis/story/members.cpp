// Outputs that should hold some of an input's elements, and hold a value that does not belong.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/story/slips.hpp"

namespace kgrade {
namespace {

/// How many more times the answer has each value than the output. Zeros are left out.
std::map<Number, std::int64_t> shortage_in(const OutputDiff& diff) {
    std::map<Number, std::int64_t> shortage;
    for (std::size_t i = 0; i < diff.cells.size(); ++i) {
        if (diff.cells[i] == Cell::ignored) continue;
        ++shortage[diff.output->want[i]];
        const Number got = diff.got->at(i);
        if (diff.cells[i] != Cell::unwritten && !std::isnan(got)) --shortage[got];
    }
    std::erase_if(shortage, [](const auto& one) { return one.second == 0; });
    return shortage;
}

/// The place of an input that has all of the answer's values, each as often.
std::optional<std::uint32_t> source_of_members(const Inquiry& inquiry) {
    const Expectation& output = *inquiry.diff.output;
    const std::vector<Argument>& arguments = inquiry.flow.assignment().arguments;
    if (output.by_checker || output.shape.size() != 1) return std::nullopt;
    std::vector<Number> members;
    for (std::size_t i = 0; i < output.want.size(); ++i) {
        if (output.matters(i)) members.push_back(output.want[i]);
    }
    std::ranges::sort(members);
    for (std::uint32_t place = 0; place < arguments.size(); ++place) {
        const Argument& input = arguments[place];
        if (!input.is_array() || !input.has_values() || input.type != output.type) continue;
        std::vector<Number> values = inquiry.flow.trial().inputs.at(input.name).spelled_out().numbers();
        std::ranges::sort(values);
        // One number may be an input's by chance.
        if ((members.size() > 1 || output.any_order) && std::ranges::includes(values, members)) return place;
    }
    return std::nullopt;
}

class Members {
public:
    Members(const Inquiry& inquiry, std::uint32_t argument)
        : inquiry_(inquiry),
          flow_(inquiry.flow),
          argument_(argument),
          keys_(flow_.trial().inputs.at(flow_.assignment().arguments[argument].name).spelled_out()),
          shortage_(shortage_in(inquiry.diff)) {
        const std::vector<TraceStep>& steps = flow_.trace().steps;
        origins_.resize(steps.size());
        copied_.resize(steps.size());
        for (StepId id = 1; id < steps.size(); ++id) {
            const TraceStep& step = steps[id];
            const bool moves = step.kind >= TraceKind::load && step.kind <= TraceKind::part;
            const StepId from = moves ? step.a : operand_chosen_by(flow_, step);
            origins_[id] = from == no_step ? id : origins_[from];
            if (from != no_step) copied_[id] = element_in({from, moves ? step.within : 0});
        }
    }

    [[nodiscard]] std::optional<Slip> find() const {
        constexpr std::size_t most_elements_tried = 32;
        if (shortage_.empty())
            return slip_of_order(inquiry_, keys_, copied_, members_kept().size() == inquiry_.diff.cells.size());
        const std::vector<std::uint64_t> surplus = surplus_elements(inquiry_.diff);
        // Where the count is wrong, it is the count's own story that tells why.
        if (surplus.empty() || !is_count_right()) return std::nullopt;
        if (std::optional<Slip> slip = ties_collide()) return slip;
        for (const std::uint64_t element : std::span(surplus).first(std::min(surplus.size(), most_elements_tried))) {
            const std::optional<Root> root = flow_.root_of(inquiry_.diff.output->name, element);
            if (!root || root->addends.size() != 1) return std::nullopt;
            const Source source = root->addends[0];
            if (!element_in(source)) return foreign(inquiry_.output_spot(element), source.step);
            if (std::optional<Slip> slip = wrong_member(source)) return slip;
        }
        return member_lost();
    }

    /// Two threads work out one place for equal keys, and the second stores there before the first key is read again.
    [[nodiscard]] std::optional<Slip> ties_collide() const {
        const std::vector<TraceStep>& steps = flow_.trace().steps;
        std::vector<bool> is_read(steps.size());
        for (StepId id = 1; id < steps.size(); ++id) {
            const TraceStep& store = steps[id];
            if (store.kind == TraceKind::load) is_read[store.a] = true;
            if (store.kind != TraceKind::store || store.because == no_step) continue;
            const TraceStep& old = steps[store.c];
            if (old.kind != TraceKind::store || is_read[store.c] || old.thread == store.thread ||
                flow_.launch_of(old.thread) != flow_.launch_of(store.thread) || !are_tied(id, store.c))
                continue;
            const auto meets_tie = [&](const TraceStep& test) {
                return test.kind == TraceKind::compare && test.thread == store.thread && are_tied(test.a, test.b);
            };
            const auto test = std::ranges::find_if(steps, meets_tie);
            if (test == steps.end()) return std::nullopt;
            return Slip{.kind = Slip::Kind::ties_collide,
                        .deed = flow_.deed_of(*test),
                        .other = flow_.deed_of(store),
                        .found = flow_.spot_of(store, inquiry_.form())};
        }
        return std::nullopt;
    }

private:
    [[nodiscard]] std::optional<std::int64_t> element_in(Source source) const {
        if (flow_.step(source.step).kind >= TraceKind::load)
            return source.within == 0 ? copied_[source.step] : std::nullopt;
        const std::optional<InputElement> input = flow_.input_at(source);
        return input && input->argument == argument_ ? std::optional(input->index) : std::nullopt;
    }

    /// The input's elements that can be followed into the output.
    [[nodiscard]] std::set<std::int64_t> members_kept() const {
        std::set<std::int64_t> kept;
        for (std::uint64_t element = 0; element < inquiry_.diff.cells.size(); ++element) {
            const std::optional<Root> root = flow_.root_of(inquiry_.diff.output->name, element);
            if (const auto index = root ? element_in(root->addends.at(0)) : std::nullopt) kept.insert(*index);
        }
        return kept;
    }

    [[nodiscard]] bool is_count_right() const {
        const std::string& name = inquiry_.diff.output->counted_by;
        if (name.empty()) return true;
        return flow_.got(name).at(0) == std::ranges::find(flow_.trial().outputs, name, &Expectation::name)->want.at(0);
    }

    /// The last of those that the output is short of, which for a sort is the largest.
    [[nodiscard]] Spot lacking_member() const {
        const auto is_lacking = [](const auto& one) { return one.second > 0; };
        const Number value = std::find_if(shortage_.rbegin(), shortage_.rend(), is_lacking)->first;
        std::int64_t index = 0;
        while (keys_.at(index) != value) ++index;
        return flow_.spot_of(InputElement{argument_, index});
    }

    [[nodiscard]] std::optional<Slip> foreign(const Spot& element, StepId root) const {
        const TraceStep& origin = flow_.step(origins_[root]);
        Slip slip{.kind = Slip::Kind::no_member, .wanted = lacking_member(), .found = element};
        const std::vector<StepId> way = flow_.ancestors({{origins_[root]}}, false);
        const auto is_no_data = [&](StepId id) {
            return flow_.step(id).kind == TraceKind::constant || flow_.step(id).kind >= TraceKind::add;
        };
        if (!way.empty() && std::ranges::all_of(way, is_no_data)) {
            slip.deed = flow_.deed_of(origin);
            slip.is_index = std::ranges::any_of(way, [&](StepId id) { return flow_.step(id).indices != 0; });
        } else if (origin.kind == TraceKind::transfer &&
                   flow_.trace().transfers.at(origin.via).kind == Carriage::fill) {
            slip.deed = flow_.host_deed(flow_.trace().transfers.at(origin.via).host_site);
        } else {
            return lossy_conversion(flow_, flow_.ancestors({{root}}, false));
        }
        return slip;
    }

    /// The store was let through by a test of another element than it stores, or keeps one that does not belong.
    [[nodiscard]] std::optional<Slip> wrong_member(Source source) const {
        if (inquiry_.diff.output->counted_by.empty()) return std::nullopt;
        const std::int64_t stored = element_in(source).value();
        const std::vector<StepId> way = flow_.ancestors({source}, false);
        const auto load = std::ranges::find_if(way, [&](StepId id) { return copied_[id] == stored; });
        const std::optional<std::int64_t> tested =
            load == way.end() ? std::nullopt : tested_by(flow_.step(*load).thread);
        if (!tested || *tested == stored) {
            const std::vector<Number>& want = inquiry_.diff.output->want;
            const auto members = std::span(want).first(want.size() - inquiry_.diff.count(Cell::ignored));
            if (std::ranges::find(members, keys_.at(stored)) != members.end()) return std::nullopt;
            return Slip{.kind = Slip::Kind::wrong_member,
                        .deed = flow_.deed_of(flow_.step(source.step)),
                        .found = flow_.spot_of(InputElement{argument_, stored})};
        }
        return Slip{.kind = Slip::Kind::wrong_member,
                    .deed = flow_.deed_of(flow_.step(*load)),
                    .wanted = flow_.spot_of(InputElement{argument_, *tested}),
                    .found = flow_.spot_of(InputElement{argument_, stored})};
    }

    /// The one element that the thread compares with something else.
    [[nodiscard]] std::optional<std::int64_t> tested_by(ThreadId thread) const {
        std::set<std::int64_t> tested;
        for (const TraceStep& step : flow_.trace().steps) {
            if (step.kind == TraceKind::compare && step.thread == thread && copied_[step.a])
                tested.insert(*copied_[step.a]);
        }
        return tested.size() == 1 ? std::optional(*tested.begin()) : std::nullopt;
    }

    /// Whether the steps' results are two elements with one value.
    [[nodiscard]] bool are_tied(StepId one, StepId other) const {
        return copied_[one] && copied_[other] && copied_[one] != copied_[other] &&
               keys_.at(*copied_[one]) == keys_.at(*copied_[other]);
    }

    /// Of the elements that the output is short of, the one whose last copy goes first.
    [[nodiscard]] std::optional<Slip> member_lost() const {
        const std::vector<TraceStep>& steps = flow_.trace().steps;
        // For each element, the last store over it, and the last store of it.
        std::map<std::int64_t, StepId> last_over;
        std::map<std::int64_t, StepId> last_stored;
        for (StepId id = 1; id < steps.size(); ++id) {
            const TraceStep& store = steps[id];
            if (store.kind != TraceKind::store) continue;
            if (copied_[id]) last_stored[*copied_[id]] = id;
            const std::optional<std::int64_t> old =
                element_in({store.c, steps[store.c].kind == TraceKind::found ? store.offset : 0});
            if (!old || (copied_[id] && keys_.at(*old) == keys_.at(*copied_[id]))) continue;
            // One that is lost in a tile is still in global memory, until the tile is written back.
            const StepId latest = last_stored[*old];
            if (latest == no_step || steps[latest].place == store.place) last_over[*old] = id;
        }
        const std::set<std::int64_t> kept = members_kept();
        std::optional<std::pair<StepId, std::int64_t>> first;
        for (const auto& [index, over] : last_over) {
            const auto shortage = shortage_.find(keys_.at(index));
            if (shortage == shortage_.end() || shortage->second < 0 || kept.contains(index) ||
                last_stored[index] > over)
                continue;
            if (!first || over < first->first) first = {over, index};
        }
        if (!first) return std::nullopt;
        const TraceStep& store = steps[first->first];
        return Slip{.kind = Slip::Kind::member_lost,
                    .deed = flow_.deed_of(store),
                    .wanted = flow_.spot_of(InputElement{argument_, first->second}),
                    .found = flow_.spot_of(store, inquiry_.form()),
                    .is_overwritten = works_in_place(store)};
    }

    /// If not, the store fills a buffer anew, and it is an earlier pass that failed to carry the element on.
    [[nodiscard]] bool works_in_place(const TraceStep& store) const {
        const TraceStep& old = flow_.step(store.c);
        const std::uint32_t launch = flow_.launch_of(store.thread);
        if (old.kind == TraceKind::store && flow_.launch_of(old.thread) == launch) return true;
        return std::ranges::any_of(flow_.trace().steps, [&](const TraceStep& load) {
            return load.kind == TraceKind::load && load.place == store.place && flow_.launch_of(load.thread) == launch;
        });
    }

    const Inquiry& inquiry_;
    const Flow& flow_;
    std::uint32_t argument_;
    Array keys_;
    std::map<Number, std::int64_t> shortage_;
    std::vector<StepId> origins_;  ///< For each step, where its value was made or given.
    CopiedElements copied_;
};

}  // namespace

StepId operand_chosen_by(const Flow& flow, const TraceStep& step) {
    if (step.kind != TraceKind::other || step.b == no_step || step.c != no_step) return no_step;
    // A mask or a shift may leave a number as it is.
    if (flow.step(step.a).kind == TraceKind::constant || flow.step(step.b).kind == TraceKind::constant) return no_step;
    if (flow.step(step.a).bits == step.bits) return step.a;
    return flow.step(step.b).bits == step.bits ? step.b : no_step;
}

std::vector<std::uint64_t> surplus_elements(const OutputDiff& diff) {
    // Rows go together, and rounding leaves no two values surely the same.
    if (diff.output->shape.size() != 1 || !diff.output->bound.is_exact()) return {};
    const std::map<Number, std::int64_t> shortage = shortage_in(diff);
    std::vector<std::uint64_t> surplus;
    for (std::uint64_t i = 0; i < diff.cells.size(); ++i) {
        if (diff.cells[i] == Cell::ignored || diff.cells[i] == Cell::unwritten || std::isnan(diff.got->at(i))) continue;
        const auto found = shortage.find(diff.got->at(i));
        if (found != shortage.end() && found->second < 0) surplus.push_back(i);
    }
    return surplus;
}

std::optional<Slip> slip_of_members(const Inquiry& inquiry) {
    const std::optional<std::uint32_t> argument = source_of_members(inquiry);
    return argument ? Members(inquiry, *argument).find() : std::nullopt;
}

std::optional<Slip> ties_collide(const Inquiry& inquiry) {
    const std::optional<std::uint32_t> argument = source_of_members(inquiry);
    return argument ? Members(inquiry, *argument).ties_collide() : std::nullopt;
}

}  // namespace kgrade
