// How one element of an output was made, what the formula has for it, and where the two part. None of it bears on a
// verdict, and it is only ever of a public case.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "result/finding.hpp"

namespace kgrade {

/// An element of an array, and its value there.
struct Spot {
    Storage storage;
    std::int64_t element = 0;
    double value = 0;
};

/// Who did something, and where. Host code has no actor.
struct Deed {
    SourceLine where;
    std::optional<Actor> actor;
    KernelLaunch launch;
};

/// One term of a sum: `factor` times its elements.
struct Term {
    double factor = 1;
    std::vector<Spot> elements;
    bool is_count = false;  ///< It is `factor` alone, and the elements are why it was added.
};

struct Sum {
    std::vector<Term> terms;  ///< The first, if there are many.
    std::uint64_t length = 0;
};

/// All that one line did of one kind, on the element's way.
struct Leg {
    enum class Kind { read, stored, updated, shuffled, converted, copied, filled, copied_back };

    Kind kind = Kind::read;
    Deed deed;                 ///< The first.
    std::optional<Spot> spot;  ///< Likewise.
    std::uint64_t count = 0;
};

constexpr auto stored_names(Leg::Kind) {
    return std::array{"read", "stored", "updated", "shuffled", "converted", "copied", "filled", "copied_back"};
}

/// How the elements that are used lie to those that are meant.
struct Displacement {
    enum class Kind {
        shifted,     ///< By `steps` along each axis.
        flipped,     ///< Along the axes whose `steps` are not 0.
        reordered,   ///< The axes are taken to be stored in the order of `steps`.
        exchanged,   ///< Element [i][j] is taken for [j][i].
        row_length,  ///< The index is worked out with `steps` as the strides. `size` has the wrong one's value.
    };

    Kind kind = Kind::shifted;
    Shape steps;
    std::string size;
    std::vector<std::string> arrays;
};

constexpr auto stored_names(Displacement::Kind) {
    return std::array{"shifted", "flipped", "reordered", "exchanged", "row_length"};
}

/// How an index that lies beyond an edge is brought back inside.
enum class EdgeRule { clamped, wrapped, mirrored };

constexpr auto stored_names(EdgeRule) { return std::array{"clamped", "wrapped", "mirrored"}; }

/// Shares of an array that should join, but overlap or leave gaps. Both figures count elements.
struct Misstep {
    enum class Kind {
        of_threads,  ///< Neighbours start `step` apart, and each takes `share`.
        of_blocks,   ///< Likewise.
        of_rounds,   ///< A loop moves on by `step`, and in one round the threads take `share` between them.
    };

    Kind kind = Kind::of_threads;
    std::uint64_t step = 0;
    std::uint64_t share = 0;
};

constexpr auto stored_names(Misstep::Kind) { return std::array{"of_threads", "of_blocks", "of_rounds"}; }

/// Where a name on the line at fault gets its value.
struct Definition {
    std::string name;
    std::string code;
    SourceLine where;
    bool is_argument = false;  ///< `code` is passed by the launch there.
};

/// The order that keys are left in, where it is not the right one.
enum class KeyOrder {
    falling,
    within_runs,   ///< Of `count` keys.
    badly_merged,  ///< Likewise, though keys of different runs are compared.
    by_low_bits,   ///< The lowest `count`.
    by_high_bits,  ///< From bit `count` up.
};

constexpr auto stored_names(KeyOrder) {
    return std::array{"falling", "within_runs", "badly_merged", "by_low_bits", "by_high_bits"};
}

/// The arithmetic of one line, on the values that it had.
struct Working {
    double value = 0;
    std::string operation;  ///< Its sign. Empty for a value that the line was given.
    std::vector<Working> operands;
};

/// The difference between what was done and what is needed. `deed` is the one at fault, and a comment names the other
/// fields that a kind fills in.
struct Slip {
    enum class Kind {
        // Nothing wrote the element.
        turned_away,     ///< `compared`, `ends_loop`, `breaks_off`; `other` is the store that was passed over.
        partial_group,   ///< As `turned_away`. Each thread stores `total` elements, and `count` are left over.
        tail_misplaced,  ///< This store takes `count` from `found` on, for those after the whole groups of `total`.
        stored_in_loop,  ///< As `turned_away`, where each round stores anew, and the thread makes none.
        grid_too_small,  ///< `extents` are written; `is_crosswise`; a block has `count` of an axis's `total`.
        row_length,      ///< The store takes `definition`, which is `count`, for the length of a row.
        index_skips,     ///< `found` is written in its place; `count` elements are; `misstep`.
        index_collides,  ///< `other` writes `found` too; `unused_index` is one that the address lacks; `misstep`.
        never_stored,    ///< `found` holds the right values, if anything does.
        nothing_done,    ///< The call launches and copies nothing. `test` made it return.
        past_count,      ///< `found` is written in its place, beyond the `count` that matter.
        // What memory held.
        left_behind,     ///< As `turned_away`, for `found` in a buffer on the way. `other` reads it later.
        copy_too_early,  ///< `other` stores in `found` only after it has been copied.
        copy_too_late,   ///< `other` reads `found` before the copy to it.
        copy_replaced,   ///< `other` had brought `wanted` to `found`, and nothing had read it.
        short_transfer,  ///< `transfer` moves `count` of the `total` bytes of `found`; `is_in_pieces`.
        never_copied,    ///< `found` is read in place of `wanted`.
        earlier_call,    ///< `found`
        // The terms.
        misread,              ///< `found` for `wanted`; `displacement`; `other` is a copy that may have brought it.
        misplaced,            ///< It has what `wanted` should; `displacement`, or `unused_index` of the reads.
        other_layout,         ///< As `misread` or `misplaced`, by the layout of a fragment that `definition` has.
        index_stuck,          ///< `found` is read again, where `wanted` is next; `loops` are not in the index.
        wrong_pair,           ///< `terms` is a product of two elements that are needed, but not together.
        wrong_entry,          ///< `found` is looked up in a table, where the entry for the value of `wanted` is right.
        term_skipped,         ///< `terms`, `count` of `total`, `wanted`, `is_bystander`, and as for `turned_away`.
        odd_one_out,          ///< As `term_skipped`, in a tree that halves an odd number of partial results.
        narrow_tree,          ///< As `term_skipped`, in the first round of a tree.
        tree_distances,       ///< `extents` are those of its first rounds; `loops` has its own.
        round_lacking,        ///< As `term_unread`; `extents` are two values of `loops`' counter, and the lacking one.
        sum_restarted,        ///< As `term_dropped`, at `other`; `definition` sets the sum back, in `loops`' one.
        wrong_partial,        ///< `found` for `wanted`, which lies next to it and is stored by `other`.
        beyond_edge,          ///< `found` for the cell at `outside`, by `edge_rule`; `count` such terms.
        term_replaced,        ///< `terms`, `count` of `total`; `other` had put it in `found`.
        term_dropped,         ///< `terms`, `count` of `total`
        term_stranded,        ///< `terms`, `count` of `total`; it gets as far as `found`.
        result_unused,        ///< `other` has put the right value in `found`.
        term_passed_over,     ///< As `term_stranded`, at a line that reads `extents` of the array, or else `wanted`.
        launch_lacking,       ///< As `term_stranded`, after `extents` launches of a loop, or a copy of `wanted`.
        update_missed,        ///< `terms`, `count` of `total`; a launch brings them to others, as `found`; `misstep`.
        short_shuffles,       ///< `terms`, `count` of `total`; `compared` is the longest distance, and the lane's.
        shuffle_lacking,      ///< Likewise, but `compared` starts with a distance that is left out.
        term_kept_by_thread,  ///< `terms`, `count` of `total`; `other` is the lane whose value does go on.
        term_unread,          ///< `terms`, `count` of `total`, `wanted`, `is_unread_by_all`, `misstep`, `has_no_loop`
        input_unused,         ///< As `term_unread`, where the compiled code reads nothing of that array.
        sum_carried_over,     ///< The thread goes on from what it stored in `found`.
        added_by_many,        ///< `count` threads each add one and the same partial result.
        term_extra,           ///< `terms`, `count`, `compared`, `wraps_at_edge`; it comes by way of `found`.
        term_repeated,        ///< `terms`, `count` times, and one that is lacking; `other` reads it too; `misstep`,
                              ///< `edge_rule`, `unused_index`.
        wrong_start,          ///< `terms` is the constant.
        blind_count,          ///< `terms` is a constant that is counted for no input.
        wrong_factor,         ///< `terms` as made and as needed.
        other_formula,
        other_scale,  ///< The least and the greatest right values are the factors of `terms`, and become `compared`.
        // Outputs that are some of an input's elements.
        no_member,       ///< `found` is a constant, or `is_index` comes of one. `wanted` is lacking.
        wrong_member,    ///< `found` is kept, though it does not belong, or `wanted` was tested.
        member_lost,     ///< `wanted` is last held in `found`, and `is_overwritten` or not passed on.
        ties_collide,    ///< Equal keys are both stored in `found`, at `other`.
        other_order,     ///< `key_order`, `count`
        too_few_rounds,  ///< Neighbours are exchanged, in `count` launches, and `found` still stands before `wanted`.
        never_compared,  ///< `found` stands before the smaller `wanted`, after `count` launches.
        left_unordered,  ///< Likewise, though they were compared.
        // The numbers. `compared` is the value before and after.
        cut_to_whole,
        rounded,    ///< To a float of `count` bits.
        in_halves,  ///< The arithmetic itself is of 16-bit floats.
        overflowed,
        narrowed,         ///< To `count` bits.
        whole_quotient,   ///< `compared` are divided.
        taken_as_signed,  ///< `found`
    };

    Kind kind = Kind::other_formula;
    Deed deed;
    std::optional<Deed> other;
    std::optional<Spot> wanted;
    std::optional<Spot> found;
    std::optional<Spot> accessed;  ///< The cell that the index at fault names, which may be a tile's.
    std::vector<Term> terms;
    std::uint64_t count = 0;
    std::uint64_t total = 0;
    std::vector<double> compared;  ///< Two values, or none.
    std::string test;              ///< The comparison of those as it is written, if that is known.
    std::string relation;          ///< Its operator.
    std::optional<Displacement> displacement;
    std::optional<EdgeRule> edge_rule;
    std::optional<Misstep> misstep;
    std::optional<KeyOrder> key_order;
    std::optional<Definition> definition;  ///< Of a bound in `test`, or of a part of the index.
    std::vector<Definition> loops;         ///< Each with its counter and its step.
    Shape outside;
    Shape extents;
    std::string unused_index;
    TransferKind transfer = TransferKind::copy_to;
    bool ends_loop = false;
    bool breaks_off = false;   ///< It leaves a loop whose later rounds would have gone on to the access.
    bool has_no_loop = false;  ///< Each thread reads one element on the line.
    bool is_in_pieces = false;
    bool is_index = false;
    bool is_overwritten = false;
    bool is_bystander = false;  ///< The thread stores nothing in the output itself.
    bool is_unread_by_all = false;
    bool wraps_at_edge = false;  ///< In the flat array it lies where an inner element has a neighbour.
    bool is_crosswise = false;   ///< With its x and y exchanged, the grid would be large enough.
};

constexpr auto stored_names(Slip::Kind) {
    return std::array{"turned_away",     "partial_group",       "tail_misplaced", "stored_in_loop", "grid_too_small",
                      "row_length",      "index_skips",         "index_collides", "never_stored",   "nothing_done",
                      "past_count",      "left_behind",         "copy_too_early", "copy_too_late",  "copy_replaced",
                      "short_transfer",  "never_copied",        "earlier_call",   "misread",        "misplaced",
                      "other_layout",    "index_stuck",         "wrong_pair",     "wrong_entry",    "term_skipped",
                      "odd_one_out",     "narrow_tree",         "tree_distances", "round_lacking",  "sum_restarted",
                      "wrong_partial",   "beyond_edge",         "term_replaced",  "term_dropped",   "term_stranded",
                      "result_unused",   "term_passed_over",    "launch_lacking", "update_missed",  "short_shuffles",
                      "shuffle_lacking", "term_kept_by_thread", "term_unread",    "input_unused",   "sum_carried_over",
                      "added_by_many",   "term_extra",          "term_repeated",  "wrong_start",    "blind_count",
                      "wrong_factor",    "other_formula",       "other_scale",    "no_member",      "wrong_member",
                      "member_lost",     "ties_collide",        "other_order",    "too_few_rounds", "never_compared",
                      "left_unordered",  "cut_to_whole",        "rounded",        "in_halves",      "overflowed",
                      "narrowed",        "whole_quotient",      "taken_as_signed"};
}

struct Story {
    std::string case_name;
    std::string sizes;
    Spot element;
    double want = 0;
    Mark mark = Mark::right;
    std::optional<Deed> writer;
    std::vector<Leg> route;  ///< In the order of running.
    /// Empty where it is no sum of products.
    std::optional<Sum> made;
    std::optional<Sum> needed;
    /// The inputs that it comes of, and those on which the formula's answer depends, each as a term of its own.
    Sum read;
    std::optional<Sum> depends_on;
    /// The line with its last arithmetic, and what that came to.
    std::optional<Deed> worker;
    std::optional<Working> working;
    bool is_in_any_order = false;  ///< So `want` means nothing, and a wrong element is one too many.
    std::optional<Slip> slip;
};

/// Null unless the finding is of a wrong output whose cause is known.
inline const Slip* slip_of(const Finding& finding) {
    const std::shared_ptr<const Story>& story = evidence_of<WrongOutput>(finding).story;
    return story && story->slip ? &*story->slip : nullptr;
}

inline bool has_slip(const Finding& finding) { return slip_of(finding) != nullptr; }

}  // namespace kgrade
