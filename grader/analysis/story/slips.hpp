// Finds where what was done parts from what is needed. A wrong hint is worse than none, so each slip is a fact of the
// trace, and is given only where it accounts for the element.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "analysis/output_diff.hpp"
#include "analysis/story/expansion.hpp"
#include "analysis/story/needs.hpp"

namespace kgrade {

/// All that is known of one element.
struct Account {
    std::uint64_t element = 0;
    std::optional<Root> root;
    std::optional<Expansion> made;
    const Need* need = nullptr;

    [[nodiscard]] const Products* needed() const { return need != nullptr && need->terms ? &*need->terms : nullptr; }
};

/// One output of one traced run.
struct Inquiry {
    const Flow& flow;
    const OutputDiff& diff;
    Needs needs;
    std::vector<Account> accounts;  ///< Of a spread of its elements, right ones too.

    [[nodiscard]] Spot output_spot(std::uint64_t element) const {
        return {.storage = {StorageKind::argument, diff.output->name, diff.output->shape},
                .element = static_cast<std::int64_t>(element),
                .value = static_cast<double>(diff.got->at(element))};
    }
    [[nodiscard]] NumberForm form() const { return form_of(diff.output->type); }
};

// gaps.cpp
/// Whether nothing has written the element since the call began.
bool is_untouched(const Inquiry& inquiry, const Account& account);
std::optional<Slip> slip_of_gap(const Inquiry& inquiry, const Account& account);
/// For a value that comes of memory which no kernel of this call has written: a copy that stops short of it, or an
/// earlier call.
std::optional<Slip> slip_of_memory(const Inquiry& inquiry, const Account& account);
/// `home` is the place of the output.
std::optional<Slip> right_values_elsewhere(const Inquiry& inquiry, std::uint32_t home);
/// Whether the thread lies past the end of a row, so that its index names the element only by running on into the next.
bool runs_into_next_row(const Detour& detour, const Shape& shape, std::int64_t element);
Slip slip_at(Slip::Kind kind, const Flow& flow, const Detour& detour);

// displacements.cpp
/// One wrong way of indexing that fits every account.
struct Misindexing {
    Displacement displacement;
    bool is_of_output = false;
    std::function<std::optional<std::int64_t>(const Shape&, std::int64_t index)> moved;  ///< Empty outside the array.
};

std::optional<Misindexing> find_misindexing(const Inquiry& inquiry);
/// The element that needs just the terms which this one was given.
std::optional<std::uint64_t> rightful_owner(const Inquiry& inquiry, const Account& account);

// differences.cpp
std::optional<Slip> slip_of_value(const Inquiry& inquiry, const Account& account,
                                  const std::optional<Misindexing>& misindexing);

// lost_terms.cpp
/// What became of a term that the element lacks. `only_if_replaced` asks for no other fate than that.
std::optional<Slip> fate_of(const Inquiry& inquiry, const Account& account, const Factors& factors, bool is_count,
                            bool only_if_replaced = false);

// neighbours.cpp
/// An element that is read for a cell beyond the edge of its array.
struct StandIn {
    EdgeRule rule = EdgeRule::clamped;
    InputElement taken;
    Shape outside;
};

/// That of the first term, if one rule accounts for them all.
std::optional<StandIn> find_stand_in(const Inquiry& inquiry, const Account& account,
                                     const std::vector<Factors>& extra_terms);
/// A read on the way, with whose neighbour in its place the element would have just the terms that it needs.
std::optional<Slip> wrong_partial_result(const Inquiry& inquiry, const Account& account,
                                         const std::vector<StepId>& way);
/// For a formula with no terms: the element is looked up in a table, and the entries to one side are right for all.
std::optional<Slip> table_off_by_one(const Inquiry& inquiry, const Account& account);

// ordering.cpp
/// Two elements that belong side by side, are in the wrong order, and never met in a comparison.
std::optional<Slip> pair_never_compared(const Inquiry& inquiry);

// test_text.cpp
/// Fills in `test` and `relation`, if just one comparison on the slip's line can be that of `compared`.
void quote_test(Slip& slip, const Flow& flow);

// numbers.cpp
/// A whole number on the way that was too large for the one or two bytes that it was kept in.
std::optional<Slip> narrowing_on(const Flow& flow, const std::vector<StepId>& way);
/// For an element that has the right terms: a conversion on its way that changed a value.
std::optional<Slip> lossy_conversion(const Flow& flow, const std::vector<StepId>& way);
/// For one whose terms cannot be told.
std::optional<Slip> doubtful_arithmetic(const Flow& flow, const Root& root, const std::vector<StepId>& way);

}  // namespace kgrade
