#include "analysis/story/differences.hpp"

#include <algorithm>
#include <cmath>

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

bool is_read_by_two_threads(const Slip& repetition) {
    if (!repetition.other || repetition.other->where != repetition.deed.where) return false;
    const Actor one = repetition.deed.actor.value();
    const Actor other = repetition.other->actor.value();
    return one.thread != other.thread || one.block != other.block;
}

/// Decides what kind of difference it is, and follows up those of weights and of lost terms itself.
class Comparing : Difference {
public:
    using Difference::Difference;

    [[nodiscard]] std::optional<Slip> find(const std::optional<Misindexing>& misindexing) const {
        if (misindexing) return slip_by_rule(*this, *misindexing);
        if (std::optional<Slip> slip = missing_.empty() ? std::nullopt : never_copied(inquiry_, account_, way_))
            return slip;
        // The check for unset values has said where that one comes from.
        if (made_.has_unset || may_come_by_value()) return std::nullopt;
        if (std::optional<Slip> slip = times_zero()) return slip;
        if (std::optional<Slip> slip = blind_count(inquiry_, account_)) return slip;
        if (const Product* added = added_for_counted()) {
            // An element that should count nothing cannot show the difference.
            return needed_.empty() ? std::nullopt : std::optional(other_formula_at_read(*added));
        }
        if (std::optional<Slip> slip = wrong_tree()) return slip;
        if (std::optional<Slip> slip = other_partial_result()) return slip;
        if (!missing_.empty()) return extra_.empty() ? lacking() : exchanged();
        if (std::optional<Slip> slip = sum_carried_over(inquiry_, account_, way_)) return slip;
        if (!extra_.empty()) return slip_of_surplus(*this);
        if (std::optional<Slip> slip = wrong_weight()) return slip;
        return lossy_conversion(flow_, way_);
    }

private:
    [[nodiscard]] Slip other_formula() const { return {.kind = Slip::Kind::other_formula, .deed = last_arithmetic()}; }

    [[nodiscard]] Slip other_formula_at_read(const Product& one) const {
        const Steps reads = reads_of(one.first[0]);
        return {.kind = Slip::Kind::other_formula, .deed = reads.empty() ? writer() : flow_.deed_of(*reads.back())};
    }

    /// Where the output counts inputs, a term that is an input's value. Otherwise null.
    [[nodiscard]] const Product* added_for_counted() const {
        const auto counts = [](const Account& one) {
            return one.needed() != nullptr && !one.needed()->empty() && one.needed()->rbegin()->second.is_count;
        };
        const auto is_value = [](const Product& one) { return !one.first.empty() && !one.second.is_count; };
        const auto value = std::ranges::find_if(made_.terms, is_value);
        return value != made_.terms.end() && std::ranges::any_of(inquiry_.accounts, counts) ? &*value : nullptr;
    }

    [[nodiscard]] std::optional<Slip> wrong_tree() const {
        if (!extra_.empty()) return std::nullopt;
        if (!missing_.empty()) return tree_with_wrong_distances(flow_, missing_[0]->first);
        // What is read twice was not doubled by a tree.
        const Product* twice = first_repeated();
        if (twice == nullptr || reads_of(twice->first[0]).size() >= twice->second.times) return std::nullopt;
        return tree_with_wrong_distances(flow_, {});
    }

    /// Where other terms are there several times, one index may be at fault for both.
    [[nodiscard]] std::optional<Slip> lacking() const {
        if (std::optional<Slip> slip = slip_of_rereading(*this)) return slip;
        if (const Product* twice = first_repeated()) {
            Slip slip = slip_of_repetition(*this, *twice);
            slip.terms.push_back(term(*missing_[0]));
            if (slip.misstep || is_read_by_two_threads(slip)) return slip;
        }
        return lost(*missing_[0], false);
    }

    /// Some terms are lacking, and others are there in their place.
    [[nodiscard]] Slip exchanged() const {
        const auto is_as_long = [&](const Product* one) { return one->first.size() == missing_[0]->first.size(); };
        if (std::ranges::none_of(extra_, is_as_long)) return other_formula();
        if (std::optional<Slip> slip = lost(*missing_[0], true)) return *slip;
        return slip_of_exchange(*this).value_or(other_formula());
    }

    /// Constants stand where an array of the host's belongs. They may be its values, passed as parameters.
    [[nodiscard]] bool may_come_by_value() const {
        if (missing_.empty() || extra_.empty() || extra_[0]->second.constant == no_step) return false;
        const std::vector<InputElement> arrived = flow_.inputs_among(way_);
        return std::ranges::any_of(missing_[0]->first, [&](InputElement one) {
            return flow_.assignment().arguments[one.argument].on_host && !has_any_of(arrived, one.argument);
        });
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

    [[nodiscard]] std::optional<Slip> lost(const Product& lacking, bool only_if_made) const {
        std::optional<Slip> slip = fate_of(inquiry_, account_, lacking.first, lacking.second.is_count, only_if_made);
        if (!slip && only_if_made) return std::nullopt;
        if (!slip) return other_formula();
        slip->terms = {term(lacking)};
        if (missing_.size() > 1) slip->terms.push_back(term(*missing_.back()));
        slip->count = missing_.size();
        slip->total = needed_.size();
        if (slip->deed.where.line == 0) slip->deed = writer();
        return slip;
    }

    [[nodiscard]] Deed last_arithmetic() const {
        const auto computes = [&](StepId id) { return flow_.step(id).kind >= TraceKind::add; };
        const auto last = std::find_if(way_.rbegin(), way_.rend(), computes);
        return last == way_.rend() ? writer() : flow_.deed_of(flow_.step(*last));
    }

    [[nodiscard]] std::optional<Slip> other_partial_result() const {
        if (missing_.empty() && extra_.empty() && !wrong_weight()) return std::nullopt;
        // Terms in place of others come of a tile that is misread, which has words of its own.
        if (!missing_.empty() && !extra_.empty() && !account_.is_count) return std::nullopt;
        return wrong_partial_result(inquiry_, account_, way_);
    }

    [[nodiscard]] std::optional<Slip> wrong_weight() const {
        // Two terms may have changed factors.
        const auto is_otherwise = [&](const auto& one) {
            return !one.first.empty() && one.second.times == 1 &&
                   differ(one.second.factor, needed_.at(one.first).factor);
        };
        const bool are_swapped = made_.terms.size() == 2 && std::ranges::all_of(made_.terms, is_otherwise) &&
                                 !differ(made_.terms.begin()->second.factor, needed_.rbegin()->second.factor);
        if (are_swapped) return other_formula();
        for (const auto& one : made_.terms) {
            const auto& [factors, weight] = one;
            if (factors.empty() || !differ(weight.factor, needed_.at(factors).factor)) continue;
            // In a mean, what is read too often changes the divisor too.
            if (weight.times > 1 && (!differ(weight.factor / weight.times, needed_.at(factors).factor) ||
                                     reads_of(factors[0]).size() == weight.times))
                return slip_of_repetition(*this, one);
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
};

}  // namespace

Difference::Difference(const Inquiry& inquiry, const Account& account)
    : inquiry_(inquiry),
      flow_(inquiry.flow),
      account_(account),
      made_(account.made.value()),
      needed_(*account.needed()),
      way_(flow_.ancestors(account.root.value().addends, false)),
      missing_(terms_not_in(needed_, made_.terms)),
      extra_(terms_not_in(made_.terms, needed_)) {}

Deed Difference::writer() const { return writer_of(flow_, account_); }

Difference::Steps Difference::reads_of(InputElement element) const {
    Steps reads;
    for (const StepId id : flow_.ancestors(account_.root->addends, true)) {
        const std::vector<InputElement> read = flow_.inputs_read_by(flow_.step(id));
        if (std::ranges::find(read, element) != read.end()) reads.push_back(&flow_.step(id));
    }
    return reads;
}

const Difference::Product* Difference::first_repeated() const {
    const auto is_repeated = [](const Product& one) { return !one.first.empty() && one.second.times > 1; };
    const auto found = std::ranges::find_if(made_.terms, is_repeated);
    return found == made_.terms.end() ? nullptr : &*found;
}

Deed writer_of(const Flow& flow, const Account& account) {
    const TraceStep& last = flow.step(account.root.value().addends[0].step);
    return last.kind == TraceKind::store ? flow.deed_of(last) : Deed{};
}

std::optional<Slip> slip_of_value(const Inquiry& inquiry, const Account& account,
                                  const std::optional<Misindexing>& misindexing) {
    const std::vector<StepId> way = inquiry.flow.ancestors(account.root.value().addends, true);
    if (std::optional<Slip> slip = narrowing_on(inquiry.flow, way)) return slip;
    if (account.made && account.needed() != nullptr) return Comparing(inquiry, account).find(misindexing);
    return slip_without_terms(inquiry, account, way, misindexing);
}

}  // namespace kgrade
