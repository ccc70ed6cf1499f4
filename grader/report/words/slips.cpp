// The words for where a kernel's work parts from the formula.
#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "report/words/names.hpp"
#include "report/words/story.hpp"
#include "system/text.hpp"
#include "values/array.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

constexpr int slip_digits = 6;

std::string extents_text(Dim3 extents) {
    if (extents.z > 1) return fmt::format("{} x {} x {}", extents.x, extents.y, extents.z);
    return extents.y > 1 ? fmt::format("{} x {}", extents.x, extents.y) : std::to_string(extents.x);
}

std::string grid_text(const KernelLaunch& launch) {
    return fmt::format("{} block{} of {} thread{}", extents_text(launch.grid), launch.grid.volume() == 1 ? "" : "s",
                       extents_text(launch.block), launch.block.volume() == 1 ? "" : "s");
}

std::string signed_steps(const Shape& steps) {
    std::string text;
    for (const std::int64_t step : steps) text += step == 0 ? "[0]" : fmt::format("[{:+}]", step);
    return text;
}

std::string lettered_subscripts(const Shape& order) {
    constexpr std::string_view letters = "zyx";
    std::string text;
    for (const std::int64_t axis : order) text += fmt::format("[{}]", letters.at(axis));
    return text;
}

class SlipWords {
public:
    explicit SlipWords(const Story& story)
        : story_(story),
          slip_(story.slip.value()),
          element_(spot_name(story.element)),
          output_(story.element.storage.name),
          doer_(doer_name(slip_.deed)),
          found_(slip_.found ? spot_name(*slip_.found) : ""),
          wanted_(slip_.wanted ? spot_name(*slip_.wanted) : "") {}

    [[nodiscard]] FindingWords words() const {
        using Kind = Slip::Kind;
        switch (slip_.kind) {
            case Kind::turned_away: return turned_away();
            case Kind::partial_group: return partial_group();
            case Kind::grid_too_small: return grid_too_small();
            case Kind::index_skips: return index_skips();
            case Kind::index_collides: return index_collides();
            case Kind::never_stored: return never_stored();
            case Kind::short_transfer: return short_transfer();
            case Kind::never_copied: return never_copied();
            case Kind::earlier_call: return earlier_call();
            case Kind::misread: return misread();
            case Kind::misplaced: return misplaced();
            case Kind::term_skipped: return term_skipped();
            case Kind::odd_one_out: return odd_one_out();
            case Kind::wrong_partial: return wrong_partial();
            case Kind::beyond_edge: return beyond_edge();
            case Kind::term_replaced: return term_replaced();
            case Kind::term_dropped: return term_dropped();
            case Kind::term_stranded: return term_stranded();
            case Kind::term_unread: return term_unread();
            case Kind::term_extra: return term_extra();
            case Kind::term_repeated: return term_repeated();
            case Kind::wrong_start: return wrong_start();
            case Kind::wrong_factor: return wrong_factor();
            case Kind::other_formula: return other_formula();
            case Kind::never_compared: return never_compared();
            default: return changed_number();
        }
    }

private:
    [[nodiscard]] std::string compared(std::size_t side) const {
        return side < slip_.compared.size() ? shown_number(slip_.compared[side], slip_digits) : "?";
    }

    /// ", where it compares 4 with 4", or ", where `i < n` is 4 < 4".
    [[nodiscard]] std::string test() const {
        if (!slip_.test.empty())
            return fmt::format(", where `{}` is {} {} {}", slip_.test, compared(0), slip_.relation, compared(1));
        return slip_.compared.empty() ? "" : fmt::format(", where it compares {} with {}", compared(0), compared(1));
    }

    [[nodiscard]] std::string other_line() const {
        return line_name(slip_.other.value_or(Deed{}).where, slip_.deed.where);
    }
    [[nodiscard]] std::string found_array() const {
        return storage_name({.storage = slip_.found.value_or(Spot{}).storage});
    }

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

    [[nodiscard]] FindingWords turned_away() const {
        if (slip_.ends_loop) {
            return {
                fmt::format("{} is never written: {} leaves this loop one round before it{}", element_, doer_, test()),
                "Check where the loop starts and ends, and that the threads' shares add up to the whole."};
        }
        return {
            fmt::format("{} is never written: its thread, {}, turns away at this test{}", element_, doer_, test()),
            fmt::format("The grid does have a thread for it, but the condition keeps that thread from the store at {}.",
                        other_line())};
    }

    [[nodiscard]] FindingWords partial_group() const {
        return {
            fmt::format("only whole groups of {} elements are written, and the {} of {} leave {} over: {} is never "
                        "written, as {} stops at this test{}",
                        slip_.total, element_count(story_.element.storage.shape), output_, slip_.count, element_, doer_,
                        test()),
            "A whole group there would pass the end of the array. Handle the elements that are left one at a time."};
    }

    [[nodiscard]] FindingWords grid_too_small() const {
        const Shape& shape = story_.element.storage.shape;
        const std::string whole =
            slip_.extents.size() == shape.size() ? describe(shape) : std::to_string(element_count(shape));
        const std::string message = fmt::format(
            "no thread is given {}: {} is launched with {}, which write only the first {} of the {} elements of {}",
            element_, slip_.deed.launch.kernel, grid_text(slip_.deed.launch), describe(slip_.extents), whole, output_);
        if (slip_.is_crosswise) {
            return {"the grid's x and y are the wrong way round for the kernel's row and column, so " + message,
                    "The axis that the kernel takes its column from must count the columns, and the other the rows."};
        }
        return {message,
                "Along each axis the grid needs (size + share - 1) / share blocks, where share is what one block "
                "covers and size is what the kernel's index runs over."};
    }

    [[nodiscard]] FindingWords index_skips() const {
        return {fmt::format("no thread is given {}: the index of this store passes over it, though it reaches {}",
                            element_, found_),
                "Work the index out by hand for two neighbouring threads, and for two neighbouring blocks."};
    }

    [[nodiscard]] FindingWords index_collides() const {
        const std::string both =
            fmt::format("{} and {} both write {}", doer_name(slip_.other.value_or(Deed{})), doer_, found_);
        if (!slip_.unused_index.empty()) {
            return {fmt::format("the index of this store does not use {}, so {}, and no thread writes {}",
                                slip_.unused_index, both, element_),
                    "Each thread needs an element of its own, as from blockIdx.x * blockDim.x + threadIdx.x."};
        }
        return {fmt::format("the index of this store gives two threads one element, and none {}: {}", element_, both),
                "Work the index out by hand for these two threads. A block's share starts at blockIdx times what one "
                "block covers, and a row at row times the length of a row."};
    }

    [[nodiscard]] FindingWords never_stored() const {
        if (slip_.found) {
            return {fmt::format("the right values end up in {}, and not in {}", found_array(), output_),
                    !slip_.deed.actor
                        ? "This copy takes another buffer."
                        : fmt::format("Copy them to {0}, or have the last kernel write to {0}.", output_)};
        }
        return {fmt::format("no kernel stores anything in {}", output_),
                "Check that a kernel has the store, and that the launch passes its pointers in the kernel's order."};
    }

    [[nodiscard]] FindingWords short_transfer() const {
        const char* verb = slip_.transfer == TransferKind::fill ? "this call sets" : "this copy moves";
        const std::uint64_t elements = element_count(slip_.found.value_or(Spot{}).storage.shape);
        const char* advice = "The count is in bytes: the number of elements times the size of one.";
        if (slip_.count == sizeof(void*) && slip_.count != elements)
            advice = "The count is in bytes. sizeof of a pointer is 8, however long its array is.";
        return {fmt::format("{} only {} of the {} bytes of {}", verb, slip_.count, slip_.total, found_array()), advice};
    }

    [[nodiscard]] FindingWords never_copied() const {
        if (slip_.other) {
            return {fmt::format("{} is read here while it is still all zeros: the copy at {} comes later",
                                found_array(), other_line()),
                    "Copy before the launch."};
        }
        return {fmt::format("nothing is ever copied to {}, so this line reads zeros from it", found_array()),
                "Only cudaMemcpyToSymbol changes it, before the launch. An assignment in host code does not reach the "
                "device."};
    }

    [[nodiscard]] FindingWords earlier_call() const {
        const bool is_variable = slip_.found.value_or(Spot{}).storage.kind == StorageKind::device_variable;
        return {
            fmt::format("{} still holds a value from an earlier call when it is read here for {}", found_, element_),
            fmt::format("The fault shows only after another call. {}, so set it in every call.",
                        is_variable ? "A __device__ variable gets its initial value only when the program starts"
                                    : "Device memory keeps its values between calls")};
    }

    /// Completes "is read " or "is stored ".
    [[nodiscard]] std::string displacement(const Displacement& rule, const Shape& shape) const {
        using Kind = Displacement::Kind;
        if (rule.kind == Kind::shifted) {
            return rule.steps.size() == 1 ? fmt::format("shifted by {:+}", rule.steps[0])
                                          : "shifted by " + signed_steps(rule.steps);
        }
        if (rule.kind == Kind::flipped) {
            if (shape.size() == 1) return "back to front";
            return std::ranges::count(rule.steps, 0) == 0 ? "flipped along every axis"
                                                          : "flipped along some of its axes";
        }
        if (rule.kind == Kind::reordered) {
            return shape.size() == 2
                       ? "transposed, column by column"
                       : fmt::format("with its axes swapped, as {} for [z][y][x]", lettered_subscripts(rule.steps));
        }
        if (rule.kind == Kind::exchanged) return "with row and column exchanged";
        const auto named = [&](std::int64_t length) {
            return rule.size.empty() ? std::to_string(length) : fmt::format("{}={}", rule.size, length);
        };
        if (shape.size() != 2) {
            return fmt::format("at z * {} + y * {} + x, though a plane has {} elements and a row {}", rule.steps.at(0),
                               rule.steps.at(1), shape.at(1) * shape.at(2), shape.at(2));
        }
        if (rule.steps.at(1) != 1)
            return fmt::format("with row and column exchanged, as column * {} + row",
                               rule.size.empty() ? named(rule.steps[1]) : rule.size);
        return fmt::format("with a row length of {}, though its rows are {} long", named(rule.steps[0]), shape[1]);
    }

    [[nodiscard]] std::string index_advice() const {
        using Kind = Displacement::Kind;
        const Kind kind = slip_.displacement.value().kind;
        if (kind == Kind::shifted)
            return "Check the index against the statement's formula: it is off by the same amount everywhere.";
        if (kind == Kind::flipped) return "Check the direction of each index against the statement's formula.";
        return "Arrays are stored row by row: the index is row * (length of a row) + column.";
    }

    /// Where a tile is filled at one line and read at another, either index may be the wrong one.
    [[nodiscard]] std::string by_way_of_tile() const {
        std::vector<SourceLine> loads;
        for (const Leg& leg : story_.route) {
            const bool reads_it = leg.kind == Leg::Kind::read && leg.spot && slip_.found &&
                                  leg.spot->storage.name == slip_.found->storage.name;
            if (reads_it) loads.push_back(leg.deed.where);
        }
        if (loads.size() != 1 || loads[0] == slip_.deed.where) return "";
        return fmt::format(", so the index here does not match the load at {}", line_name(loads[0], slip_.deed.where));
    }

    [[nodiscard]] FindingWords misread() const {
        const std::string example =
            fmt::format("{} gets {} where the formula needs {}{}", element_, found_, wanted_, by_way_of_tile());
        if (!slip_.displacement) {
            const bool is_other_array =
                slip_.found.value_or(Spot{}).storage.name != slip_.wanted.value_or(Spot{}).storage.name;
            if (slip_.other) {
                return {
                    fmt::format("{}: this line reads it from memory that the copy at {} filled", example, other_line()),
                    "Check what that copy takes, and then the pointer and the index here."};
            }
            return {fmt::format("this line reads the wrong {}: {}", is_other_array ? "array" : "element", example),
                    is_other_array ? "Check which array it names, and the order of the launch's arguments."
                                   : fmt::format("Work its index out by hand for {}.", doer_)};
        }
        const std::vector<std::string>& arrays = slip_.displacement->arrays;
        return {fmt::format("{} {} read {}: {}", join(arrays, " and "), arrays.size() == 1 ? "is" : "are",
                            displacement(*slip_.displacement, slip_.found.value_or(Spot{}).storage.shape), example),
                index_advice()};
    }

    [[nodiscard]] FindingWords misplaced() const {
        const std::string example = fmt::format("{} gets the value that belongs in {}", element_, wanted_);
        if (!slip_.displacement)
            return {example, "The index that is written and those that are read do not name the same element."};
        return {fmt::format("the results land in {} {}: {}", output_,
                            displacement(*slip_.displacement, story_.element.storage.shape), example),
                index_advice()};
    }

    [[nodiscard]] FindingWords term_skipped() const {
        const std::string what =
            slip_.found ? fmt::format("{}, which holds {}", found_, slip_.count > 1 ? "the first" : "it") : wanted_;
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

    [[nodiscard]] FindingWords wrong_partial() const {
        const std::int64_t right = slip_.wanted.value_or(Spot{}).element;
        const bool is_late = slip_.found.value_or(Spot{}).element > right;
        return {
            fmt::format("this line reads a partial result one place too {}, or those results are stored one place off: "
                        "{} gets {}, and would be right with the one {} it",
                        is_late ? "late" : "early", element_, found_, is_late ? "before" : "after"),
            fmt::format("They are stored at {}. Check whether each is meant to include its own part, or only the "
                        "parts before it.",
                        other_line())};
    }

    [[nodiscard]] FindingWords never_compared() const {
        const auto [larger, smaller] =
            shown_apart(slip_.found.value_or(Spot{}).value, slip_.wanted.value_or(Spot{}).value);
        return {
            fmt::format("{} = {} ends before {} = {}, and no thread ever compares the two, in {}", found_, larger,
                        wanted_, smaller,
                        slip_.count == 1 ? "the one launch" : fmt::format("{} launches", slip_.count)),
            "They belong side by side, so they must meet. Check that there are enough passes, and that each reaches "
            "all elements, across blocks and in a last, partial run."};
    }

    [[nodiscard]] FindingWords beyond_edge() const {
        const char* how = "clamped to the edge";
        if (slip_.edge_rule == EdgeRule::wrapped) how = "wrapped round to the other side";
        if (slip_.edge_rule == EdgeRule::mirrored) how = "mirrored at the edge";
        std::string outside = found_array();
        for (const std::int64_t index : slip_.outside) outside += fmt::format("[{}]", index);
        return {fmt::format("an index outside {} is {}, where the formula has nothing: {} takes in {} in place of {}",
                            found_array(), how, element_, found_, outside),
                "A neighbour outside the array adds nothing. Skip it, or take 0 for it."};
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
        return {fmt::format("{}{}: {} works {} out here, but does not keep {}",
                            keeps_one ? "only one term reaches the output; " : "", lack(), doer_,
                            slip_.count > 1 ? "the first" : "it", "it"),
                "Look for = where += is meant, and for a sum that is declared or set to 0 again inside a loop."};
    }

    [[nodiscard]] FindingWords term_stranded() const {
        const std::string stop =
            slip_.found ? fmt::format("{}, which is stored here", found_) : fmt::format("{} at this shuffle", doer_);
        return {fmt::format("{}: {} gets as far as {}, but nothing takes it on to {}", lack(),
                            slip_.count > 1 ? "the first" : "it", stop, element_),
                "A partial result is left out. Check that each step, and each block's result, is added in."};
    }

    [[nodiscard]] FindingWords term_unread() const {
        const char* who = slip_.is_unread_by_all ? "no thread reads" : "none of the threads that work on it reads";
        const std::uint64_t threads = slip_.deed.launch.grid.volume() * slip_.deed.launch.block.volume();
        const auto element = static_cast<std::uint64_t>(slip_.wanted.value_or(Spot{}).element);
        if (slip_.is_unread_by_all && element > 0 && threads > 1 && element % threads == 0) {
            return {fmt::format("{}: no thread reads {}, and {} is launched with only {}", lack(), wanted_,
                                slip_.deed.launch.kernel, grid_text(slip_.deed.launch)),
                    "Round the number of blocks up, or let each thread go on in steps of the whole grid."};
        }
        return {fmt::format("{}: {} {}", lack(), who, wanted_),
                "Check where the index starts, how far each step goes, and that the loop or the grid covers the whole "
                "input."};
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
            return {
                fmt::format("{} counts {}{}, which it should not{}", element_, term(), others,
                            slip_.compared.empty() ? ""
                                                   : fmt::format(": this test compares {} with {}, and lets it through",
                                                                 compared(0), compared(1))),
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
        if (first == doer_ && slip_.other->where == slip_.deed.where) {
            return {fmt::format("{}: {} reads it more than once on this line", start, doer_),
                    "Check the loop's step, and whether the index is clamped at an edge."};
        }
        if (first == doer_)
            return {fmt::format("{}: {} reads it at {}, and again here", start, doer_, other_line()),
                    "Check the loop's step, and what the index does at the edges."};
        return {fmt::format("{}: both {} and {} read it", start, first, doer_),
                "The threads' shares overlap. Check where each starts, and that a loop steps over all the others' "
                "elements."};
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
                ""};
    }

    [[nodiscard]] FindingWords changed_number() const {
        using Kind = Slip::Kind;
        if (slip_.kind == Kind::cut_to_whole) {
            return {fmt::format("this line cuts a value to a whole number: {} becomes {} on its way to {}", compared(0),
                                compared(1), element_),
                    "A variable or an array that it goes into has an integer type. Give that the type of the data."};
        }
        if (slip_.kind == Kind::rounded) {
            const auto [before, after] = shown_apart(slip_.compared.at(0), slip_.compared.at(1));
            return {fmt::format("this line rounds a value to a 16-bit float: {} becomes {} on its way to {}", before,
                                after, element_),
                    ""};
        }
        if (slip_.kind == Kind::narrowed) {
            return {
                fmt::format("this line works out {}, which is then kept in only {} bits and wraps round, on the way "
                            "to {}",
                            compared(0), slip_.count, element_),
                fmt::format("The variable, cast or array that takes it is a {}. Keep it in an int until it is "
                            "small enough.",
                            slip_.count == std::numeric_limits<unsigned char>::digits ? "char" : "short")};
        }
        if (slip_.kind == Kind::whole_quotient) {
            return {fmt::format("this line divides {} by {} as integers, which gives 0, on the way to {}", compared(0),
                                compared(1), element_),
                    "Multiply first, or convert one of the two to float before dividing."};
        }
        return {fmt::format("this line takes {} = {} for a signed number, and so for {}", found_,
                            shown_number(slip_.compared.at(0)), shown_number(slip_.compared.at(1))),
                "The input is unsigned. Use its type for the pointers and variables that hold it."};
    }

    const Story& story_;
    const Slip& slip_;
    std::string element_;
    std::string output_;
    std::string doer_;
    std::string found_;
    std::string wanted_;
};

}  // namespace

FindingWords slip_words(const Story& story) { return SlipWords(story).words(); }

}  // namespace kgrade
