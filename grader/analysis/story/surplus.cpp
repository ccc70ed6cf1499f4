// Terms that an element should not have, or has several times.
#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/story/differences.hpp"

namespace kgrade {
namespace {

class Surplus : Difference {
public:
    explicit Surplus(const Difference& difference) : Difference(difference) {}

    [[nodiscard]] std::optional<Slip> beyond_edge() const {
        std::vector<Factors> terms;
        for (const auto* one : extra_) terms.push_back(one->first);
        const std::optional<StandIn> stand_in = find_stand_in(inquiry_, account_, terms);
        if (!stand_in) return std::nullopt;
        const Steps reads = reads_of(stand_in->taken);
        return Slip{.kind = Slip::Kind::beyond_edge,
                    .deed = reads.empty() ? writer() : flow_.deed_of(*reads[0]),
                    .found = flow_.spot_of(stand_in->taken),
                    .count = extra_.size(),
                    .edge_rule = stand_in->rule,
                    .outside = stand_in->outside};
    }

    [[nodiscard]] Slip surplus() const {
        const auto& [factors, weight] = *extra_[0];
        Slip slip{
            .kind = Slip::Kind::term_extra, .deed = writer(), .terms = {term(*extra_[0])}, .count = extra_.size()};
        // A window's stray term is owed to the index of the large array, and not to that of its weights.
        const InputElement stray = std::ranges::max(
            factors, {}, [&](InputElement one) { return element_count(flow_.spot_of(one).storage.shape); });
        const Steps reads = reads_of(stray);
        if (!reads.empty()) slip.deed = flow_.deed_of(*reads[0]);
        if (wraps_at_edge(stray)) {
            slip.wanted = flow_.spot_of(stray);
            slip.wraps_at_edge = true;
            return slip;
        }
        if (!weight.is_count) return with_partial_result(std::move(slip), stray);
        // The test that let it through, or else the update that its value steered.
        const TraceStep& one = flow_.step(flow_.origin_of({weight.constant}).step);
        slip.deed = flow_.deed_of(flow_.step(weight.scaled_at));
        for (const StepId id : flow_.ancestors({{one.because}}, false)) {
            const TraceStep& test = flow_.step(id);
            if (test.kind != TraceKind::compare) continue;
            slip.other = flow_.deed_of(flow_.step(weight.scaled_at));
            slip.deed = flow_.deed_of(test);
            slip.compared = {static_cast<double>(number_of(flow_.step(test.a).bits, test.from)),
                             static_cast<double>(number_of(flow_.step(test.b).bits, test.from))};
            // A stored result has no form for an infinity here.
            if (!std::isfinite(slip.compared[0] + slip.compared[1])) slip.compared.clear();
        }
        return slip;
    }

    [[nodiscard]] Slip repeated(const Product& one) const {
        Slip slip{.kind = Slip::Kind::term_repeated, .deed = writer(), .terms = {term(one)}, .count = one.second.times};
        slip.terms[0].factor = needed_.at(one.first).factor;
        const Steps reads = reads_of(one.first[0]);
        if (reads.size() > 1) {
            slip.other = flow_.deed_of(*reads[0]);
            slip.deed = flow_.deed_of(*reads[1]);
            if (reads[0]->thread == reads[1]->thread) {
                if (repeats_only_edges(inquiry_, account_)) slip.edge_rule = EdgeRule::clamped;
                return slip;
            }
            if (flow_.launch_of(reads[0]->thread) == flow_.launch_of(reads[1]->thread) &&
                slip.other->where == slip.deed.where && reads[1]->because == no_step)
                slip.unused_index = unused_index(*slip.other, slip.deed, reads[1]->indices);
            if (!slip.unused_index.empty()) return slip;
            slip.misstep =
                misstep_of(flow_, *reads[1], size_of(flow_.assignment().arguments[one.first[0].argument].type), false);
            // Blocks with halos overlap by design, which is not why one block reads an element twice.
            const bool is_one_block = block_of(reads[0]->thread) == block_of(reads[1]->thread);
            if (is_one_block && slip.misstep && slip.misstep->kind == Misstep::Kind::of_blocks) slip.misstep.reset();
            const Detour* loop =
                slip.misstep && slip.misstep->kind == Misstep::Kind::of_rounds ? loop_round(flow_, *reads[1]) : nullptr;
            if (loop != nullptr) slip.deed.where = slip.other->where = flow_.deed_of(loop->thread, loop->line).where;
            return slip;
        }
        if (std::optional<Slip> by_many = added_by_many(flow_, way_)) return *by_many;
        // It was read once, so two of its ways meet again.
        const std::vector<bool> carries = flow_.descendants(one.first[0], false);
        for (const StepId id : way_) {
            const TraceStep& step = flow_.step(id);
            if (step.kind != TraceKind::add || !carries[step.a] || !carries[step.b]) continue;
            slip.deed = flow_.deed_of(step);
            const bool is_last_kernel = slip.deed.launch.kernel == writer().launch.kernel;
            return is_last_kernel ? with_partial_result(std::move(slip), one.first[0]) : slip;
        }
        return slip;
    }

private:
    /// Where the element comes by way of a buffer between two kernels, the read of that is at fault.
    [[nodiscard]] Slip with_partial_result(Slip slip, InputElement element) const {
        const std::vector<bool> carries = flow_.descendants(element, false);
        for (const StepId id : way_) {
            const TraceStep& load = flow_.step(id);
            if (load.kind != TraceKind::load || !carries[id] || load.is_atomic != 0 || flow_.input_of({id})) continue;
            if (load.place == account_.root->place || flow_.is_shared(load.place)) continue;
            slip.deed = flow_.deed_of(load);
            slip.found = flow_.spot_of(load, inquiry_.form());
        }
        return slip;
    }

    /// Whether another element needs the input that lies as far from it in the flat array, but in another direction.
    [[nodiscard]] bool wraps_at_edge(InputElement stray) const {
        const Shape& shape = inquiry_.diff.output->shape;
        if (flow_.spot_of(stray).storage.shape != shape) return false;
        const std::int64_t distance = stray.index - static_cast<std::int64_t>(account_.element);
        const auto direction = [&](std::uint64_t element) {
            Shape steps = position_of(element + distance, shape);
            std::ranges::transform(steps, position_of(element, shape), steps.begin(), std::minus{});
            return steps;
        };
        return std::ranges::any_of(inquiry_.needs.of_element, [&](const auto& other) {
            const InputElement neighbour{stray.argument, static_cast<std::int64_t>(other.first) + distance};
            const auto& needed = other.second.elements;
            return needed && std::ranges::binary_search(*needed, neighbour) &&
                   direction(other.first) != direction(account_.element);
        });
    }
};

}  // namespace

Slip slip_of_surplus(const Difference& difference) {
    const Surplus search(difference);
    const std::optional<Slip> at_edge = search.beyond_edge();
    return at_edge ? *at_edge : search.surplus();
}

Slip slip_of_repetition(const Difference& difference, const Products::value_type& repeated) {
    return Surplus(difference).repeated(repeated);
}

}  // namespace kgrade
