// The words for a sum that lacks a term, or has one that it should not.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/words/names.hpp"
#include "report/words/slips.hpp"
#include "system/text.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

class TermWords : SlipPhrases {
public:
    explicit TermWords(const Story& story) : SlipPhrases(story) {}

    [[nodiscard]] std::optional<FindingWords> words() const {
        using Kind = Slip::Kind;
        switch (slip_.kind) {
            case Kind::term_skipped: return term_skipped();
            case Kind::odd_one_out: return odd_one_out();
            case Kind::term_replaced: return term_replaced();
            case Kind::term_dropped: return term_dropped();
            case Kind::term_stranded: return term_stranded();
            case Kind::result_unused: return result_unused();
            case Kind::term_unread: return after_misstep(term_unread(), "reads");
            case Kind::input_unused: return input_unused();
            case Kind::term_extra: return term_extra();
            case Kind::term_repeated: return after_misstep(term_repeated(), "reads");
            case Kind::wrong_start: return wrong_start();
            case Kind::wrong_factor: return wrong_factor();
            case Kind::other_formula: return other_formula();
            case Kind::term_passed_over: return term_passed_over();
            case Kind::launch_lacking: return launch_lacking();
            case Kind::short_shuffles: return short_shuffles();
            case Kind::shuffle_lacking: return shuffle_lacking();
            case Kind::term_kept_by_thread: return term_kept_by_thread();
            case Kind::sum_carried_over: return sum_carried_over();
            case Kind::added_by_many: return added_by_many();
            case Kind::narrow_tree: return narrow_tree();
            case Kind::tree_distances: return tree_distances();
            case Kind::round_lacking: return round_lacking();
            case Kind::sum_restarted: return sum_restarted();
            case Kind::update_missed: return update_missed();
            case Kind::blind_count: return blind_count();
            default: return std::nullopt;
        }
    }

private:
    [[nodiscard]] std::string term(std::size_t which = 0) const {
        if (which >= slip_.terms.size()) return wanted_;
        Term bare = slip_.terms[which];
        bare.factor = 1;
        if (!bare.is_count || bare.elements.empty()) return term_text(bare);
        return fmt::format("{} = {}", spot_name(bare.elements[0]), shown_number(bare.elements[0].value));
    }

    /// "c[0][0] lacks 3 of its 4 terms, from a[0][0] * b[0][0] to a[0][2] * b[2][0]".
    [[nodiscard]] std::string lack() const {
        if (slip_.terms.empty()) return fmt::format("{} depends on {}", element_, wanted_);
        if (slip_.terms[0].is_count) {
            return fmt::format("{} misses {} of the {} that it should count, {}{}", element_, slip_.count,
                               counted(slip_.total, "element"), slip_.count > 1 ? "first " : "", term());
        }
        if (slip_.count == 1) return fmt::format("{} lacks its term {}", element_, term());
        const std::string share = slip_.count == slip_.total ? "all" : fmt::format("{} of", slip_.count);
        return fmt::format("{} lacks {} its {} terms, from {} to {}", element_, share, slip_.total, term(), term(1));
    }

    [[nodiscard]] FindingWords term_skipped() const {
        const std::string what =
            slip_.found ? fmt::format("{}, which holds {}", found_, slip_.count > 1 ? "the first" : "it") : wanted_;
        if (slip_.breaks_off) {
            return {fmt::format(
                        "this test ends a loop whose later rounds are needed: {}, as {} leaves before it reads {}{}",
                        lack(), doer_, what, test()),
                    "To skip one round and go on with the next, use continue or an if, and not break or the loop's own "
                    "condition."};
        }
        if (slip_.ends_loop) {
            return {fmt::format("this loop ends too early: {}, as {} stops before it reads {}{}", lack(), doer_, what,
                                test()),
                    "One more round would have read it. Check the loop's bound, and that it takes in a last, partial "
                    "step."};
        }
        if (slip_.is_bystander) {
            return {
                fmt::format("{}: {} has no element of {} to write, and so does not load {} for the others{}", lack(),
                            doer_, output_, what, test()),
                "Every thread of a block must load its part of a tile, even one that writes no output. Guard a load "
                "by the bounds of the array that it reads, and only the last store by those of the output."};
        }
        return {fmt::format("{}: this test keeps {} from using {}{}", lack(), doer_, what, test()),
                "Check the condition against the bounds of what it guards."};
    }

    [[nodiscard]] FindingWords odd_one_out() const {
        const auto half = static_cast<std::int64_t>(slip_.compared.at(0));
        return {fmt::format("halving an odd count leaves one out: this round takes {} partial results to {}, and "
                            "nothing adds {}, so {}",
                            2 * half + 1, half, found_, lack()),
                "A tree that halves needs a power of two. Start from one, with 0 in the spare cells, or round each "
                "half up and test that the partner exists."};
    }

    [[nodiscard]] FindingWords term_replaced() const {
        const std::string earlier =
            slip_.other ? fmt::format("what {} stored there at {}", doer_name(*slip_.other), other_line())
                        : "its old value";
        return {fmt::format("this store to {} overwrites {}, so {}", found_, earlier, lack()),
                "If the two are to be added up, add to the old value; if not, each needs a place of its own."};
    }

    [[nodiscard]] FindingWords term_dropped() const {
        const bool keeps_one = slip_.count + 1 == slip_.total && slip_.total > 2;
        return {fmt::format("{}{}: {} works {} out here, but does not keep it",
                            keeps_one ? "only one term reaches the output; " : "", lack(), doer_,
                            slip_.count > 1 ? "the first" : "it"),
                "It is overwritten or left behind before it is passed on. Look for = where += is meant, for a "
                "sum that is declared or set to 0 again inside a loop, for a helper whose result is not used, and at "
                "the order of assignments."};
    }

    [[nodiscard]] FindingWords result_unused() const {
        return {fmt::format("this line stores another value than the finished one, which {} leaves in {}, so {}",
                            other_line(), found_, lack()),
                "Store what the last step has made, and not a thread's own part of it."};
    }

    [[nodiscard]] FindingWords term_stranded() const {
        if (slip_.terms.at(0).is_count && slip_.found && slip_.found->storage.name == output_) {
            return {fmt::format("{}: this line counts it in {}", lack(), found_),
                    "Check the index of the element that this line adds to."};
        }
        const std::string stop =
            slip_.found ? fmt::format("{}, which is stored here", found_) : fmt::format("{} at this shuffle", doer_);
        const bool is_written_elsewhere = story_.writer && story_.writer->where != slip_.deed.where;
        const std::string store =
            is_written_elsewhere ? "the store at " + line_name(story_.writer->where, slip_.deed.where) : element_;
        return {fmt::format("{}: {} reaches {}, but nothing takes it on to {}", lack(),
                            slip_.count > 1 ? "the first" : "it", stop, store),
                "A partial result is left out. Check that each step, and each block's result, is added in."};
    }

    [[nodiscard]] FindingWords term_unread() const {
        const char* who = slip_.is_unread_by_all ? "no thread reads" : "no thread whose result goes into it reads";
        if (slip_.terms.empty()) {
            return {
                fmt::format("{} never reads {}, though {} depends on it", slip_.deed.launch.kernel, wanted_, element_),
                "Check the index on this line, and the count and the grid that the kernel is given."};
        }
        const std::uint64_t threads = slip_.deed.launch.grid.volume() * slip_.deed.launch.block.volume();
        const auto element = static_cast<std::uint64_t>(slip_.wanted.value_or(Spot{}).element);
        if (slip_.is_unread_by_all && !slip_.misstep && element > 0 && threads > 1 && element % threads == 0) {
            return {fmt::format("{}: no thread reads {}, and {} is launched with only {}", lack(), wanted_,
                                slip_.deed.launch.kernel, grid_text(slip_.deed.launch)),
                    "The threads must cover all of it. Check how many are launched, and how many elements each takes."};
        }
        if (slip_.has_no_loop) {
            return {fmt::format(
                        "each thread reads one element here and no more, which does not cover them all: {}, and {} {}",
                        lack(), who, wanted_),
                    "Let each thread loop, in steps of as many threads as share the work."};
        }
        return {fmt::format("{}: {} {}", lack(), who, wanted_),
                "Check where the index starts, how far each step goes, and that the loop or the grid covers the whole "
                "input."};
    }

    [[nodiscard]] FindingWords input_unused() const {
        return {fmt::format("nothing that is stored comes of {}, though {}", slip_.wanted.value_or(Spot{}).storage.name,
                            slip_.terms.empty() ? lack() : fmt::format("{} needs {}", element_, term())),
                "Either no thread reaches a line that reads it, or what is read there goes no further. Follow it from "
                "that line to the store, and check which array the line names."};
    }

    [[nodiscard]] FindingWords term_extra() const {
        if (slip_.wraps_at_edge) {
            return {fmt::format(
                        "at an edge this index runs on into another row, where there is no neighbour: {} takes in {}",
                        element_, wanted_),
                    "A flat index can be in range while one of its coordinates is not. Test each coordinate against "
                    "both ends of its own axis."};
        }
        const std::string others = slip_.count > 1 ? fmt::format(" and {} more", slip_.count - 1) : "";
        if (!slip_.terms.empty() && slip_.terms[0].is_count) {
            const std::string passage = slip_.compared.empty() ? "" : ": this test lets it through" + test();
            return {fmt::format("{} counts {}{}, which it should not{}", element_, term(), others, passage),
                    "Check the condition or the index against the statement."};
        }
        if (slip_.found) {
            return {
                fmt::format("{} takes in {}{}, which the formula does not have for it, as this line reads {}", element_,
                            term(), others, found_),
                "That partial result holds more than belongs here. Check which one is read, and what went into it."};
        }
        return {fmt::format("{} takes in {}{}, which the formula does not have for it", element_, term(), others),
                "Check where the loop or the window starts and ends, and that each index is within its own axis."};
    }

    [[nodiscard]] FindingWords term_repeated() const {
        const std::string start =
            fmt::format("{} takes in {} {}", element_, term(),
                        slip_.count == 2 ? "twice" : fmt::format("over and over ({} times)", slip_.count));
        if (slip_.found) {
            return {fmt::format("{}: this line reads {}, which holds it too", start, found_),
                    "Check which partial result is read, and what went into it."};
        }
        if (!slip_.other)
            return {start + ": it is in both of the values that this line adds",
                    "Check which partial results each step adds."};
        const std::string first = doer_name(*slip_.other);
        if (first == doer_ && term() == element_ && slip_.count == 2 && slip_.other->where == slip_.deed.where) {
            return {fmt::format("{} takes in its own old value twice", element_),
                    "+= adds the old value already, so the right side must not have it too."};
        }
        if (slip_.edge_rule) {
            return {
                fmt::format("elements on the edge are read again, as when an index outside the array is clamped: {}",
                            start),
                "The formula has no term for a neighbour outside the array. Skip it, and do not count it."};
        }
        if (first == doer_ && slip_.other->where == slip_.deed.where) {
            return {fmt::format("{}: {} reads it more than once on this line", start, doer_),
                    "Check the loop's step, and whether the index is clamped at an edge."};
        }
        if (first == doer_)
            return {fmt::format("{}: {} reads it at {}, and again here", start, doer_, other_line()),
                    "Check the loop's step, and what the index does at the edges."};
        if (!slip_.unused_index.empty()) return repeated_by_all(start);
        if (slip_.terms.size() == 2 && !slip_.misstep) {
            return {fmt::format("threads that should share the work read the same elements: {}, as both {} and {} read "
                                "it here, and it lacks {}",
                                start, first, doer_, term(1)),
                    "Each thread must start at an element of its own. Check that the index, or the start of its loop, "
                    "adds the thread's number."};
        }
        return {fmt::format("{}: both {} and {} read it", start, first, doer_),
                "The threads' shares overlap. Check where each starts, and that a loop steps over all the others' "
                "elements."};
    }

    [[nodiscard]] FindingWords repeated_by_all(const std::string& symptom) const {
        const std::string both =
            fmt::format("{}: both {} and {} read it", symptom, doer_name(slip_.other.value_or(Deed{})), doer_);
        if (!slip_.definition) {
            return {fmt::format("the index on this line does not use {}, so {}", slip_.unused_index, both),
                    use_of_index()};
        }
        return {fmt::format("every block does this, since neither the test `{}` on {} nor the index uses {}, so {}",
                            slip_.definition->code, line_name(slip_.definition->where, slip_.deed.where),
                            slip_.unused_index, both),
                "threadIdx starts at 0 again in each block. Use the thread's place in the whole grid."};
    }

    [[nodiscard]] FindingWords wrong_start() const {
        return {fmt::format("{} has the right terms, but {} is added to them", element_,
                            slip_.terms.empty() ? "a constant" : term_text(slip_.terms[0])),
                slip_.deed.actor
                    ? "Check the value that the sum starts from, and what stands in for elements outside the array."
                    : "cudaMemset gives its value to every byte, and not to every element."};
    }

    [[nodiscard]] FindingWords wrong_factor() const {
        if (slip_.terms.size() != 2) return other_formula();
        // A factor of 1 is more likely one that was left out.
        const bool is_cut = slip_.terms[0].factor != 1 && slip_.terms[0].factor == std::trunc(slip_.terms[1].factor);
        return {fmt::format("{} has the right elements, but a wrong factor: {} where the formula has {}", element_,
                            term_text(slip_.terms[0]), term_text(slip_.terms[1])),
                is_cut
                    ? "That is the right factor without its fraction: look for an int, or a division of two integers."
                    : "Check what is multiplied, divided or subtracted, against the statement's formula."};
    }

    [[nodiscard]] FindingWords other_formula() const {
        constexpr std::size_t shown_terms = 3;
        return {fmt::format("{} is worked out as {}, but the formula is {}", element_,
                            sum_text(story_.made.value_or(Sum{}), shown_terms),
                            sum_text(story_.needed.value_or(Sum{}), shown_terms)),
                is_a_count() ? "Each element that is counted adds 1. In a histogram, its value picks the bin." : ""};
    }

    [[nodiscard]] FindingWords term_passed_over() const {
        const char* them = slip_.count > 1 ? "the first of them" : "it";
        if (slip_.extents.empty()) {
            return {
                fmt::format("for {}, this line takes in {}, but not element {} of that array: {}, and {} is in there",
                            element_, wanted_, slip_.found.value_or(Spot{}).element, lack(), them),
                fmt::format(
                    "Each of those elements holds only its own part, as stored at {}. Where several are needed, add "
                    "them all, or scan them first.",
                    other_line())};
        }
        return {fmt::format(
                    "this line reads only the first {} elements of {}, in {} of {} threads, and never element {}: {}",
                    slip_.extents[0], found_array(), slip_.deed.launch.grid.volume() == 1 ? "a block" : "blocks",
                    slip_.deed.launch.block.volume(), slip_.found.value_or(Spot{}).element, lack()),
                "Where there are more elements than threads, each thread must loop over several. Any count or bound "
                "here must cover them all."};
    }

    [[nodiscard]] FindingWords launch_lacking() const {
        if (slip_.extents.empty() && slip_.wanted) {
            return {
                fmt::format(
                    "this launch leaves several partial results, and nothing adds them up: only {} is copied on, so {}",
                    wanted_, lack()),
                "Launch again on the partial results until one is left, or clear the output and add each block's with "
                "atomicAdd."};
        }
        if (slip_.extents.empty()) {
            return {fmt::format("no kernel reads {} after this launch has filled it, so {}", found_array(), lack()),
                    "A step is missing, or is given another buffer. These partial results must still be added in."};
        }
        return {
            fmt::format(
                "the launches from this line stop too early: after {} of them, {}, and {} has got only as far as {}",
                slip_.extents[0], lack(), slip_.count > 1 ? "the first" : "it", found_),
            "Check the bound and the step of the host's loop, above all where the size is no power of two."};
    }

    [[nodiscard]] FindingWords short_shuffles() const {
        return {fmt::format("these shuffles reach over at most {} lanes, and so join only {}, which leaves out lane {} "
                            "and those above it: {}",
                            compared(0), 2 * slip_.compared.at(0), compared(1), lack()),
                "To add up all 32 lanes of a warp, the distance starts at 16 and halves down to 1."};
    }

    [[nodiscard]] FindingWords shuffle_lacking() const {
        return {fmt::format("the step of these shuffles at a distance of {} is missing, so the partial sum of lane {} "
                            "is lost: {}",
                            compared(0), compared(1), lack()),
                "The distance must halve all the way down to 1: 16, 8, 4, 2, 1. Check the loop's end and its step."};
    }

    [[nodiscard]] FindingWords term_kept_by_thread() const {
        return {fmt::format("{}: {} is in the partial result that {} has here, but only that of {} goes on, at {}",
                            lack(), slip_.count > 1 ? "the first" : "it", doer_,
                            doer_name(slip_.other.value_or(Deed{})), other_line()),
                "Each thread has variables of its own. Add them up across the threads, and store from the one that "
                "ends with the whole: after __shfl_down_sync, that is lane 0."};
    }

    [[nodiscard]] FindingWords sum_carried_over() const {
        return {fmt::format("the sum is not set back to 0 between two outputs: {} stores it in {}, and goes on adding "
                            "to it here for {}",
                            doer_, found_, element_),
                "Declare the sum, or clear it, inside the loop over the outputs."};
    }

    [[nodiscard]] FindingWords added_by_many() const {
        return {fmt::format("{} threads each add one and the same partial sum to {} here, where one should",
                            slip_.count, element_),
                "Let one of them do it: thread 0 for a block's sum, and lane 0 for a warp's."};
    }

    [[nodiscard]] FindingWords narrow_tree() const {
        const auto half = static_cast<std::int64_t>(slip_.compared.at(0));
        return {fmt::format("the tree starts too narrow: its first round, at a distance of {}, takes in only the first "
                            "{} elements of {}, so {}",
                            half, 2 * half, found_array(), lack()),
                "The first distance is half the number of partial results."};
    }

    [[nodiscard]] FindingWords tree_distances() const {
        const Shape& distances = slip_.extents;
        const bool rises = distances.at(0) < distances.at(1);
        const bool doubles = distances[1] == 2 * distances[0] && distances.at(2) == 2 * distances[1];
        std::string fault = rises ? "each should be twice the one before" : "each should be half the one before";
        if (doubles) fault = "the first should be 1";
        const std::string step = slip_.loops.empty() || doubles ? "" : fmt::format("with `{}`, ", slip_.loops[0].code);
        return {fmt::format("{}the rounds of this tree add at distances of {}, {} and {}, where {}", step, distances[0],
                            distances[1], distances.at(2), fault),
                rises ? "Each round doubles what a partial result holds, so the distances are 1, 2, 4 and so on."
                      : "Each round halves the number of partial results, so the distances end in 4, 2, 1."};
    }

    [[nodiscard]] FindingWords round_lacking() const {
        const Definition& loop = slip_.loops.at(0);
        const std::int64_t start = slip_.extents.at(0);
        const std::int64_t lacking = slip_.extents.at(2);
        const std::string fault = lacking < start
                                      ? fmt::format("this loop starts too late: `{}` starts at {}", loop.name, start)
                                      : fmt::format("this loop steps too far: `{}` takes `{}` from {} to {}", loop.code,
                                                    loop.name, start, slip_.extents[1]);
        return {
            fmt::format("{}, but {} would read {} when it is {}, so {}", fault, other_line(), wanted_, lacking, lack()),
            lacking < start ? "Check the loop's first value against the index that uses it."
                            : "A counter of tiles steps by 1, and the index multiplies it by their width. An offset "
                              "steps by the width, and is not multiplied."};
    }

    [[nodiscard]] FindingWords sum_restarted() const {
        return {fmt::format("this line starts `{}` afresh in each round of the loop on {}, which loses what {} has "
                            "added to it: {}",
                            slip_.definition.value_or(Definition{}).name,
                            line_name(slip_.loops.at(0).where, slip_.deed.where), other_line(), lack()),
                "Set it once, before that loop."};
    }

    [[nodiscard]] FindingWords update_missed() const {
        const FindingWords words{
            fmt::format("this launch of {} updates {}, but no thread of its {} updates {}: {}",
                        slip_.deed.launch.kernel, found_, grid_text(slip_.deed.launch), element_, lack()),
            "Its grid and its blocks must cover all elements, in the same parts as those of the launch before it."};
        return after_misstep(words, "updates");
    }

    [[nodiscard]] FindingWords blind_count() const {
        return {fmt::format("this line adds {} to {} whatever the input holds: neither the amount, the index nor a "
                            "test comes of the data",
                            term_text(slip_.terms.at(0)), element_),
                "Count at the element's value, and not at its place. A block that has counted by itself must add its "
                "count."};
    }
};

}  // namespace

std::optional<FindingWords> term_slip_words(const Story& story) { return TermWords(story).words(); }

}  // namespace kgrade
