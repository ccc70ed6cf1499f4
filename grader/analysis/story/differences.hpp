// The terms that an element was made of, held against those that it needs.
#pragma once

#include <optional>
#include <vector>

#include "analysis/story/slips.hpp"

namespace kgrade {

/// What the searches for a slip among the terms have in common. The account must have terms on both sides.
class Difference {
public:
    Difference(const Inquiry& inquiry, const Account& account);

protected:
    using Product = Products::value_type;
    using Steps = std::vector<const TraceStep*>;

    [[nodiscard]] Term term(const Product& one) const { return flow_.term_of(one.first, one.second); }
    [[nodiscard]] Deed writer() const;
    /// The reads by which an element enters, from where it was given.
    [[nodiscard]] Steps reads_of(InputElement element) const;
    /// The first term that is there more than once. Null if none is.
    [[nodiscard]] const Product* first_repeated() const;

    const Inquiry& inquiry_;
    const Flow& flow_;
    const Account& account_;
    const Expansion& made_;
    const Products& needed_;
    std::vector<StepId> way_;
    std::vector<const Product*> missing_;
    std::vector<const Product*> extra_;
};

// misreads.cpp
std::optional<Slip> slip_by_rule(const Difference& difference, const Misindexing& rule);
/// For an element that lacks some terms, and has others in their place.
std::optional<Slip> slip_of_exchange(const Difference& difference);
/// For one that lacks some terms, and has others of its own several times.
std::optional<Slip> slip_of_rereading(const Difference& difference);

// surplus.cpp
/// For one that has terms which do not belong.
Slip slip_of_surplus(const Difference& difference);
Slip slip_of_repetition(const Difference& difference, const Products::value_type& repeated);

}  // namespace kgrade
