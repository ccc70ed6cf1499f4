// Finds where what was done parts from what is needed. A wrong hint is worse than none, so each slip is a fact of the
// trace, and is given only where it accounts for the element.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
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
    bool is_count = false;  ///< Its terms are counted, and not added up.

    [[nodiscard]] const Products* needed() const { return need != nullptr && need->terms ? &*need->terms : nullptr; }
};

/// One output of one traced run.
struct Inquiry {
    const Problem& problem;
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

/// Some bytes of a place.
struct Where {
    std::uint32_t place = 0;
    std::uint64_t offset = 0;
};

// gaps.cpp
/// Whether nothing has written the element since the call began.
bool is_untouched(const Inquiry& inquiry, const Account& account);
std::optional<Slip> slip_of_gap(const Inquiry& inquiry, const Account& account);
/// `only_if_later` asks for a buffer that was written after the one that the root comes from.
std::optional<Slip> right_values_elsewhere(const Inquiry& inquiry, const Root& root, bool only_if_later);
/// Whether the thread lies past the end of a row, so that its index names the element only by running on into the next.
bool runs_into_next_row(const Detour& detour, const Shape& shape, std::int64_t element);
Slip slip_at(Slip::Kind kind, const Flow& flow, const Detour& detour);

// coverage.cpp
/// The name of an index in which the two threads differ, if `used` has none of those. Otherwise empty.
std::string unused_index(const Deed& first, const Deed& second, Indices used);
/// `stores` are those to the rest of the output. `is_turned_away` tells that a test keeps a thread from the first gap.
std::optional<Slip> slip_of_coverage(const Inquiry& inquiry, const std::vector<const TraceStep*>& stores,
                                     std::uint64_t element, bool is_turned_away);

// shares.cpp
/// Those that the loads or stores touch, in an array whose elements have that size.
std::set<std::uint64_t> elements_of(const std::vector<const TraceStep*>& accesses, std::size_t size);
/// How the threads of the access's launch fail to share its array out: with gaps, or else with overlaps.
std::optional<Misstep> misstep_of(const Flow& flow, const TraceStep& access, std::size_t size, bool leaves_gaps);
/// The test that ends the loop round the access. Null if there is none to be seen.
const Detour* loop_round(const Flow& flow, const TraceStep& access);

// transfers.cpp
/// The one copy or fill of the place, if it starts at the start and ends before these bytes do.
std::optional<Slip> transfer_short_of(const Flow& flow, Where where, unsigned bytes);
/// For an element in host memory that no download has reached.
std::optional<Slip> downloads_short_of(const Inquiry& inquiry, std::uint64_t element);
/// The root was copied from `home` before a kernel stored there.
std::optional<Slip> copy_before_store(const Flow& flow, const Root& root, Where home);
/// An input that is uploaded, and overwritten before any kernel runs.
std::optional<Slip> upload_replaced(const Flow& flow);
/// A variable that still has its first value stands where an input belongs.
std::optional<Slip> never_copied(const Inquiry& inquiry, const Account& account, const std::vector<StepId>& way);
/// For a value that comes of memory which no kernel of this call has written.
std::optional<Slip> slip_of_memory(const Inquiry& inquiry, const Account& account);

// passes.cpp
/// A cell on the element's way that a pass from one buffer to another left as it was.
std::optional<Slip> cell_left_behind(const Inquiry& inquiry, const Account& account);
/// A thread puts the element's right value in shared memory with that store, and then stores another in the output.
std::optional<Slip> result_unused(const Inquiry& inquiry, const Account& account, StepId store);
/// Why nothing takes a term on from the store that is the furthest it gets.
/// `carries` tells, for each step, whether the term has a part in it.
Slip slip_of_stranding(const Inquiry& inquiry, const std::vector<StepId>& way, const std::vector<bool>& carries,
                       StepId store);
/// A launch after the element's last store brings the term to others of the output, and passes over this one.
std::optional<Slip> update_missed(const Inquiry& inquiry, const Root& root, const std::vector<bool>& carries);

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

// misreads.cpp
Slip misplaced_value(const Inquiry& inquiry, const Account& account, std::uint64_t owner,
                     const std::optional<Misindexing>& rule);

// differences.cpp
Deed writer_of(const Flow& flow, const Account& account);
std::optional<Slip> slip_of_value(const Inquiry& inquiry, const Account& account,
                                  const std::optional<Misindexing>& misindexing);

// sums.cpp
/// The element has all its own terms, and those of one that its thread stored before it.
std::optional<Slip> sum_carried_over(const Inquiry& inquiry, const Account& account, const std::vector<StepId>& way);
/// Where inputs are to be counted, an atomic adds a constant for which no input is the reason.
std::optional<Slip> blind_count(const Inquiry& inquiry, const Account& account);
/// Several threads on the way add one and the same value atomically.
std::optional<Slip> added_by_many(const Flow& flow, const std::vector<StepId>& way);

// other_formulas.cpp
/// For an element whose terms cannot be told. `way` has its reasons.
std::optional<Slip> slip_without_terms(const Inquiry& inquiry, const Account& account, const std::vector<StepId>& way,
                                       const std::optional<Misindexing>& misindexing);
/// The last step of the root's own value that computes. Null if none does.
const TraceStep* last_arithmetic_of(const Flow& flow, const Root& root);
/// Empty if the line does too much to spell out, or what has no sign.
std::optional<Working> working_of(const Flow& flow, const TraceStep& last);

// lost_terms.cpp
/// What became of a term that the element lacks. `only_if_made` asks only for the fates of one that was there.
std::optional<Slip> fate_of(const Inquiry& inquiry, const Account& account, const Factors& factors, bool is_count,
                            bool only_if_made = false);

// lanes.cpp
/// The last that is seen of a term is in registers, in a warp that has a part in the element.
std::optional<Slip> term_left_in_warp(const Flow& flow, const std::vector<StepId>& way,
                                      const std::vector<bool>& carries);

// trees.cpp
/// A tree of additions whose distances neither double nor halve or, if terms are lacking, that rises from more than 1.
/// `lacking` is one of those terms, or else empty.
std::optional<Slip> tree_with_wrong_distances(const Flow& flow, const Factors& lacking);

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
/// Whether all terms that are there several times lie on an edge of their array, and some others do not.
bool repeats_only_edges(const Inquiry& inquiry, const Account& account);
/// A read on the way, with another cell of whose array in its place the element would have just the terms that it
/// needs.
std::optional<Slip> wrong_partial_result(const Inquiry& inquiry, const Account& account,
                                         const std::vector<StepId>& way);
/// For a formula with no terms: the element is looked up in a table, and other entries are right for all.
std::optional<Slip> wrong_table_entry(const Inquiry& inquiry, const Account& account);

// members.cpp
using CopiedElements = std::vector<std::optional<std::int64_t>>;

/// As a minimum or a maximum is: no more than the operand that it returns. Otherwise `no_step`.
StepId operand_chosen_by(const Flow& flow, const TraceStep& step);
/// Of an output in any order, the elements that hold one value too many.
std::vector<std::uint64_t> surplus_elements(const OutputDiff& diff);
/// For an output that should hold some of an input's elements, as that of a sort or a filter does.
std::optional<Slip> slip_of_members(const Inquiry& inquiry);
/// Of those, only that equal keys are given one place.
std::optional<Slip> ties_collide(const Inquiry& inquiry);

// ordering.cpp
/// For an output that has the right values, and should have them rising. `copied` gives, for each step, the element of
/// the keys that its result is. `are_followed` tells that it knows each key to the end, and so all its comparisons.
std::optional<Slip> slip_of_order(const Inquiry& inquiry, const Array& keys, const CopiedElements& copied,
                                  bool are_followed);

// source_text.cpp
/// Adds what the source says of the slip, where the text and the run leave no doubt. That may change its kind and line.
void quote_from_source(Slip& slip, const Storage& output, const Flow& flow);

// numbers.cpp
/// A whole number on the way that was too large for the one or two bytes that it was kept in.
std::optional<Slip> narrowing_on(const Flow& flow, const std::vector<StepId>& way);
/// For an element that has the right terms: a conversion on its way that changed a value.
std::optional<Slip> lossy_conversion(const Flow& flow, const std::vector<StepId>& way);
/// For one whose terms cannot be told.
std::optional<Slip> doubtful_arithmetic(const Flow& flow, const Root& root, const std::vector<StepId>& way);

}  // namespace kgrade
