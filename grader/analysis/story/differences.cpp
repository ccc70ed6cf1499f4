// Holds the terms that an element was made of against those that it needs.
#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/story/slips.hpp"

namespace kgrade {
namespace {

using ProductList = std::vector<const Products::value_type*>;

/// Those of `terms` that have elements, and that `others` lacks.
ProductList terms_not_in(const Products& terms, const Products& others) {
    ProductList list;
    for (const auto& term : terms) {
        if (!term.first.empty() && !others.contains(term.first)) list.push_back(&term);
    }
    return list;
}

bool differ(double made, double needed) {
    constexpr double rounding = 1e-3;
    return std::fabs(made - needed) > rounding * std::fabs(needed);
}

double constant_in(const Products& terms) { return terms.contains({}) ? terms.at({}).factor : 0; }

bool has_any_of(const std::vector<InputElement>& elements, std::uint32_t argument) {
    return std::ranges::find(elements, argument, &InputElement::argument) != elements.end();
}

Deed writer_of(const Flow& flow, const Account& account) {
    const TraceStep& last = flow.step(account.root.value().addends[0].step);
    return last.kind == TraceKind::store ? flow.deed_of(last) : Deed{};
}

class Difference {
public:
    Difference(const Inquiry& inquiry, const Account& account)
        : inquiry_(inquiry),
          flow_(inquiry.flow),
          account_(account),
          made_(account.made.value()),
          needed_(*account.needed()),
          way_(flow_.ancestors(account.root.value().addends, false)),
          missing_(terms_not_in(needed_, made_.terms)),
          extra_(terms_not_in(made_.terms, needed_)) {}

    [[nodiscard]] std::optional<Slip> find(const std::optional<Misindexing>& misindexing) const {
        if (misindexing) return misindexing->is_of_output ? misplaced(misindexing) : misread_by(*misindexing);
        if (std::optional<Slip> slip = missing_.empty() ? std::nullopt : never_copied(inquiry_, account_, way_))
            return slip;
        // The check for unset values has said where that one comes from.
        if (made_.has_unset) return std::nullopt;
        if (may_come_by_value()) return std::nullopt;
        if (std::optional<Slip> slip = times_zero()) return slip;
        if (std::optional<Slip> slip = blind_count(inquiry_, account_)) return slip;
        if (std::optional<Slip> slip = other_partial_result()) return slip;
        if (!missing_.empty() && !extra_.empty()) return exchanged();
        if (std::optional<Slip> slip = one_array_for_two()) return slip;
        if (std::optional<Slip> slip = repeats_for_missing()) return slip;
        if (!missing_.empty()) return lost(*missing_[0], false);
        if (std::optional<Slip> slip = sum_carried_over(inquiry_, account_, way_)) return slip;
        if (std::optional<Slip> slip = beyond_edge()) return slip;
        if (!extra_.empty()) return surplus();
        if (std::optional<Slip> slip = wrong_weight()) return slip;
        return lossy_conversion(flow_, way_);
    }

private:
    [[nodiscard]] Term term(const Products::value_type& one) const { return flow_.term_of(one.first, one.second); }

    [[nodiscard]] Deed writer() const { return writer_of(flow_, account_); }

    /// Constants stand where an array of the host's belongs. They may be its values, passed as parameters.
    [[nodiscard]] bool may_come_by_value() const {
        if (missing_.empty() || extra_.empty() || extra_[0]->second.constant == no_step) return false;
        const std::vector<InputElement> arrived = flow_.inputs_among(way_);
        return std::ranges::any_of(missing_[0]->first, [&](InputElement one) {
            return flow_.assignment().arguments[one.argument].on_host && !has_any_of(arrived, one.argument);
        });
    }

    /// The reads by which an element enters, from where it was given.
    [[nodiscard]] std::vector<const TraceStep*> reads_of(InputElement element) const {
        std::vector<const TraceStep*> reads;
        for (const StepId id : flow_.ancestors(account_.root->addends, true)) {
            const std::vector<InputElement> read = flow_.inputs_read_by(flow_.step(id));
            if (std::ranges::find(read, element) != read.end()) reads.push_back(&flow_.step(id));
        }
        return reads;
    }

    /// The read that picked the wrong element: from the input, or from a tile that did hold the right one.
    [[nodiscard]] Deed read_at_fault(InputElement wanted, InputElement found) const {
        const auto tile_of = [](const TraceStep& one) { return std::pair(one.place, block_of(one.thread)); };
        std::set<std::pair<std::uint32_t, std::uint32_t>> hold_wanted;
        StepId seen = 0;
        for (const StepId id : way_) {
            const TraceStep& load = flow_.step(id);
            if (load.kind != TraceKind::load || flow_.step(load.a).kind != TraceKind::store) continue;
            if (flow_.input_of({id}) != found) continue;
            for (; seen < id; ++seen) {
                const TraceStep& store = flow_.step(seen);
                if (store.kind == TraceKind::store && flow_.input_of({store.a, store.within}) == wanted)
                    hold_wanted.insert(tile_of(store));
            }
            if (hold_wanted.contains(tile_of(load))) return flow_.deed_of(load);
        }
        const std::vector<const TraceStep*> reads = reads_of(found);
        return reads.empty() ? writer() : flow_.deed_of(*reads[0]);
    }

    /// By one instruction of one thread, so in a loop.
    [[nodiscard]] static bool is_read_again(const std::vector<const TraceStep*>& reads) {
        return reads.size() > 1 && reads[0]->thread == reads[1]->thread && reads[0]->line == reads[1]->line;
    }

    [[nodiscard]] Slip misread(InputElement wanted, InputElement found) const {
        Slip slip{.kind = Slip::Kind::misread,
                  .deed = read_at_fault(wanted, found),
                  .wanted = flow_.spot_of(wanted),
                  .found = flow_.spot_of(found)};
        // It may be a copy that took the wrong elements. Of two reads of one element, the later is the odd one.
        const std::vector<const TraceStep*> reads = reads_of(found);
        if (wanted.argument == found.argument && is_read_again(reads)) {
            slip.kind = Slip::Kind::index_stuck;
            slip.deed = flow_.deed_of(*reads[1]);
            return slip;
        }
        if (reads.empty() || reads.back()->via == 0) return slip;
        const TracedTransfer& copy = flow_.trace().transfers.at(reads.back()->via);
        const bool is_whole_copy = copy.bytes == flow_.place(copy.place).bytes;
        if (wanted.argument != found.argument || !is_whole_copy) slip.other = flow_.host_deed(copy.host_site);
        return slip;
    }

    [[nodiscard]] std::optional<Slip> misread_by(const Misindexing& rule) const {
        const std::vector<std::string>& arrays = rule.displacement.arrays;
        for (const auto* lacking : missing_) {
            for (const InputElement& wanted : lacking->first) {
                const Spot spot = flow_.spot_of(wanted);
                if (std::ranges::find(arrays, spot.storage.name) == arrays.end()) continue;
                const std::optional<std::int64_t> index = rule.moved(spot.storage.shape, wanted.index);
                if (!index || *index == wanted.index || reads_of({wanted.argument, *index}).empty()) continue;
                Slip slip = misread(wanted, {wanted.argument, *index});
                slip.kind = Slip::Kind::misread;
                slip.displacement = rule.displacement;
                return slip;
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<Slip> misplaced(const std::optional<Misindexing>& rule) const {
        const std::optional<std::uint64_t> owner = rightful_owner(inquiry_, account_);
        return owner ? std::optional(misplaced_value(inquiry_, account_, *owner, rule)) : std::nullopt;
    }

    [[nodiscard]] std::optional<Slip> one_array_for_two() const {
        if (missing_.size() != 1 || missing_[0]->first.size() != 1) return std::nullopt;
        const InputElement wanted = missing_[0]->first[0];
        for (const auto& [factors, weight] : made_.terms) {
            if (factors.size() == 1 && weight.times == 2 && factors[0].argument != wanted.argument)
                return misread(wanted, factors[0]);
        }
        return std::nullopt;
    }

    /// Some terms are there several times, and others not at all: one index is at fault for both.
    [[nodiscard]] std::optional<Slip> repeats_for_missing() const {
        const auto is_repeated = [](const auto& one) { return !one.first.empty() && one.second.times > 1; };
        const auto twice = std::ranges::find_if(made_.terms, is_repeated);
        if (missing_.empty() || twice == made_.terms.end()) return std::nullopt;
        const bool is_stuck = twice->first.size() == 1 && missing_[0]->first.size() == 1 && !twice->second.is_count &&
                              is_read_again(reads_of(twice->first[0]));
        if (is_stuck) return misread(missing_[0]->first[0], twice->first[0]);
        Slip slip = repeated(*twice);
        return slip.misstep ? std::optional(slip) : std::nullopt;
    }

    /// A needed term is there whole, and is then multiplied by a constant 0.
    [[nodiscard]] std::optional<Slip> times_zero() const {
        if (missing_.empty()) return std::nullopt;
        const auto zero = std::ranges::find(made_.void_terms, missing_[0]->first, &VoidTerm::factors);
        if (zero == made_.void_terms.end() || flow_.step(zero->origin.step).kind != TraceKind::constant)
            return std::nullopt;
        return Slip{.kind = Slip::Kind::wrong_factor,
                    .deed = flow_.deed_of(flow_.step(zero->origin.step)),
                    .terms = {flow_.term_of(zero->factors, {.factor = 0}), term(*missing_[0])}};
    }

    [[nodiscard]] std::optional<Slip> lost(const Products::value_type& lacking, bool only_if_made) const {
        std::optional<Slip> slip = fate_of(inquiry_, account_, lacking.first, lacking.second.is_count, only_if_made);
        if (!slip && only_if_made) return std::nullopt;
        if (!slip) return Slip{.kind = Slip::Kind::other_formula, .deed = last_arithmetic()};
        slip->terms = {term(lacking)};
        if (missing_.size() > 1) slip->terms.push_back(term(*missing_.back()));
        slip->count = missing_.size();
        slip->total = needed_.size();
        if (slip->deed.where.line == 0) slip->deed = writer();
        return slip;
    }

    /// Some terms are lacking, and others are there in their place.
    [[nodiscard]] std::optional<Slip> exchanged() const {
        const Factors& lacking = missing_[0]->first;
        const auto is_as_long = [&](const auto* one) { return one->first.size() == lacking.size(); };
        if (std::ranges::none_of(extra_, is_as_long))
            return Slip{.kind = Slip::Kind::other_formula, .deed = last_arithmetic()};
        if (std::optional<Slip> slip = lost(*missing_[0], true)) return slip;

        std::optional<Slip> of_other_array;
        std::optional<Slip> of_pair;
        for (const auto* stray : extra_) {
            Factors wanted;
            Factors found;
            std::ranges::set_difference(lacking, stray->first, std::back_inserter(wanted));
            std::ranges::set_difference(stray->first, lacking, std::back_inserter(found));
            if (wanted.size() != 1 || found.size() != 1) continue;
            if (wanted[0].argument == found[0].argument) {
                if (lacking.size() == 1 && rightful_owner(inquiry_, account_)) break;
                Slip slip = misread(wanted[0], found[0]);
                const bool is_needed_too =
                    lacking.size() == 2 && std::ranges::binary_search(account_.need->elements.value(), found[0]);
                if (slip.kind != Slip::Kind::misread || !is_needed_too) return slip;
                if (is_alone_in_falling_short(wanted[0].argument)) {
                    const std::vector<const TraceStep*> reads = reads_of(found[0]);
                    if (!reads.empty()) slip.deed = flow_.deed_of(*reads.back());
                    return slip;
                }
                // Either index may be the wrong one.
                if (!of_pair)
                    of_pair = Slip{.kind = Slip::Kind::wrong_pair,
                                   .deed = last_product(),
                                   .terms = {term(*stray), term(*missing_[0])}};
                continue;
            }
            if (!of_other_array) of_other_array = misread(wanted[0], found[0]);
        }
        if (std::optional<Slip> slip = misplaced(std::nullopt)) return slip;
        if (of_pair) return of_pair;
        if (of_other_array) return of_other_array;
        return Slip{.kind = Slip::Kind::other_formula, .deed = last_arithmetic()};
    }

    /// Whether some needed elements of this input never arrive, while all of the others' do.
    [[nodiscard]] bool is_alone_in_falling_short(std::uint32_t argument) const {
        std::vector<InputElement> absent;
        std::ranges::set_difference(account_.need->elements.value(), flow_.inputs_among(way_),
                                    std::back_inserter(absent));
        return !absent.empty() && absent.front().argument == argument && absent.back().argument == argument;
    }

    [[nodiscard]] Deed last_product() const {
        const auto multiplies = [&](StepId id) {
            return flow_.step(id).kind == TraceKind::multiply || flow_.step(id).kind == TraceKind::multiply_add;
        };
        const auto last = std::find_if(way_.rbegin(), way_.rend(), multiplies);
        return last == way_.rend() ? writer() : flow_.deed_of(flow_.step(*last));
    }

    [[nodiscard]] Deed last_arithmetic() const {
        const auto computes = [&](StepId id) { return flow_.step(id).kind >= TraceKind::add; };
        const auto last = std::find_if(way_.rbegin(), way_.rend(), computes);
        return last == way_.rend() ? writer() : flow_.deed_of(flow_.step(*last));
    }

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

    [[nodiscard]] std::optional<Slip> other_partial_result() const {
        // Terms in place of others come of a tile that is misread, which has words of its own.
        if (missing_.empty() == extra_.empty() && (!missing_.empty() || !wrong_weight())) return std::nullopt;
        return wrong_partial_result(inquiry_, account_, way_);
    }

    [[nodiscard]] std::optional<Slip> beyond_edge() const {
        if (extra_.empty()) return std::nullopt;
        std::vector<Factors> terms;
        for (const auto* one : extra_) terms.push_back(one->first);
        const std::optional<StandIn> stand_in = find_stand_in(inquiry_, account_, terms);
        if (!stand_in) return std::nullopt;
        const std::vector<const TraceStep*> reads = reads_of(stand_in->taken);
        return Slip{.kind = Slip::Kind::beyond_edge,
                    .deed = reads.empty() ? writer() : flow_.deed_of(*reads[0]),
                    .found = flow_.spot_of(stand_in->taken),
                    .count = extra_.size(),
                    .edge_rule = stand_in->rule,
                    .outside = stand_in->outside};
    }

    [[nodiscard]] std::optional<Slip> surplus() const {
        const auto& [factors, weight] = *extra_[0];
        Slip slip{
            .kind = Slip::Kind::term_extra, .deed = writer(), .terms = {term(*extra_[0])}, .count = extra_.size()};
        // A window's stray term is owed to the index of the large array, and not to that of its weights.
        const InputElement stray = std::ranges::max(
            factors, {}, [&](InputElement one) { return element_count(flow_.spot_of(one).storage.shape); });
        const std::vector<const TraceStep*> reads = reads_of(stray);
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
            slip.deed = flow_.deed_of(test);
            slip.compared = {static_cast<double>(number_of(flow_.step(test.a).bits, test.from)),
                             static_cast<double>(number_of(flow_.step(test.b).bits, test.from))};
        }
        return slip;
    }

    [[nodiscard]] Slip repeated(const Products::value_type& one) const {
        Slip slip{.kind = Slip::Kind::term_repeated, .deed = writer(), .terms = {term(one)}, .count = one.second.times};
        slip.terms[0].factor = needed_.at(one.first).factor;
        const std::vector<const TraceStep*> reads = reads_of(one.first[0]);
        if (reads.size() > 1) {
            slip.other = flow_.deed_of(*reads[0]);
            slip.deed = flow_.deed_of(*reads[1]);
            if (reads[0]->thread == reads[1]->thread) {
                if (repeats_only_edges(inquiry_, account_)) slip.edge_rule = EdgeRule::clamped;
                return slip;
            }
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

    [[nodiscard]] std::optional<Slip> wrong_weight() const {
        // Two terms may have changed factors, and a value may be added where it should be counted.
        const auto is_otherwise = [&](const auto& one) {
            return !one.first.empty() && one.second.times == 1 &&
                   differ(one.second.factor, needed_.at(one.first).factor);
        };
        const auto is_no_count = [&](const auto& one) {
            return !one.first.empty() && one.second.is_count != needed_.at(one.first).is_count;
        };
        const bool are_swapped = made_.terms.size() == 2 && std::ranges::all_of(made_.terms, is_otherwise) &&
                                 !differ(made_.terms.begin()->second.factor, needed_.rbegin()->second.factor);
        if (are_swapped || std::ranges::any_of(made_.terms, is_no_count))
            return Slip{.kind = Slip::Kind::other_formula, .deed = last_arithmetic()};
        for (const auto& one : made_.terms) {
            const auto& [factors, weight] = one;
            if (factors.empty() || !differ(weight.factor, needed_.at(factors).factor)) continue;
            // In a mean, what is read too often changes the divisor too.
            if (weight.times > 1 && (!differ(weight.factor / weight.times, needed_.at(factors).factor) ||
                                     reads_of(factors[0]).size() == weight.times))
                return repeated(one);
            const bool is_scaled = weight.scaled_at != no_step;
            return Slip{.kind = Slip::Kind::wrong_factor,
                        .deed = is_scaled ? flow_.deed_of(flow_.step(weight.scaled_at)) : last_arithmetic(),
                        .terms = {term(one), flow_.term_of(factors, needed_.at(factors))}};
        }
        if (!made_.terms.contains({}) || !differ(constant_in(made_.terms), constant_in(needed_))) return std::nullopt;
        const Weight& constant = made_.terms.at({});
        const TraceStep& origin = flow_.step(flow_.origin_of({constant.constant}).step);
        Slip slip{.kind = Slip::Kind::wrong_start, .deed = writer(), .terms = {{.factor = constant.factor}}};
        if (origin.kind == TraceKind::constant) slip.deed = flow_.deed_of(origin);
        if (origin.kind == TraceKind::transfer)
            slip.deed = flow_.host_deed(flow_.trace().transfers.at(origin.via).host_site);
        return slip;
    }

    const Inquiry& inquiry_;
    const Flow& flow_;
    const Account& account_;
    const Expansion& made_;
    const Products& needed_;
    std::vector<StepId> way_;
    ProductList missing_;
    ProductList extra_;
};

}  // namespace

Slip misplaced_value(const Inquiry& inquiry, const Account& account, std::uint64_t owner,
                     const std::optional<Misindexing>& rule) {
    Slip slip{
        .kind = Slip::Kind::misplaced, .deed = writer_of(inquiry.flow, account), .wanted = inquiry.output_spot(owner)};
    if (rule) slip.displacement = rule->displacement;
    return slip;
}

std::optional<Slip> slip_of_value(const Inquiry& inquiry, const Account& account,
                                  const std::optional<Misindexing>& misindexing) {
    const std::vector<StepId> way = inquiry.flow.ancestors(account.root.value().addends, true);
    if (std::optional<Slip> slip = narrowing_on(inquiry.flow, way)) return slip;
    if (account.made && account.needed() != nullptr) return Difference(inquiry, account).find(misindexing);
    return slip_without_terms(inquiry, account, way, misindexing);
}

}  // namespace kgrade
