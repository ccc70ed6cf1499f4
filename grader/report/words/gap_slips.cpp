// The words for an element that nothing wrote, and for memory that a copy or a pass left as it was.
#include <fmt/core.h>

#include "report/words/slips.hpp"
#include "system/text.hpp"
#include "values/array.hpp"

namespace kgrade {
namespace {

class GapWords : SlipPhrases {
public:
    explicit GapWords(const Story& story) : SlipPhrases(story) {}

    [[nodiscard]] std::optional<FindingWords> words() const {
        using Kind = Slip::Kind;
        switch (slip_.kind) {
            case Kind::turned_away: return turned_away();
            case Kind::partial_group: return partial_group();
            case Kind::tail_misplaced: return tail_misplaced();
            case Kind::stored_in_loop: return stored_in_loop();
            case Kind::grid_too_small: return grid_too_small();
            case Kind::row_length: return row_length();
            case Kind::index_skips: return after_misstep(index_skips(), "writes");
            case Kind::index_collides: return index_collides();
            case Kind::never_stored: return never_stored();
            case Kind::short_transfer: return short_transfer();
            case Kind::never_copied: return never_copied();
            case Kind::earlier_call: return earlier_call();
            case Kind::nothing_done: return nothing_done();
            case Kind::past_count: return past_count();
            case Kind::left_behind: return left_behind();
            case Kind::copy_too_early: return copy_too_early();
            case Kind::copy_too_late: return copy_too_late();
            case Kind::copy_replaced: return copy_replaced();
            default: return std::nullopt;
        }
    }

private:
    /// A fill or a copy may have given it a value.
    [[nodiscard]] std::string gap() const {
        return element_ + (story_.mark == Mark::unwritten ? " is never written" : " is written by no thread");
    }

    [[nodiscard]] FindingWords turned_away() const {
        if (slip_.breaks_off) {
            return {fmt::format("{}: {} gives up in the middle of a loop at this test{}", gap(), doer_, test()),
                    "To skip one round and go on with the next, use continue, and not return or break."};
        }
        if (slip_.ends_loop) {
            return {fmt::format("{}: {} leaves this loop one round before it{}", gap(), doer_, test()),
                    "Check where the loop starts and ends, and that the threads' shares add up to the whole."};
        }
        return {fmt::format("{}: its thread, {}, turns away at this test{}", gap(), doer_, test()),
                fmt::format("Past the test, {} would store it. This element needs a store, even of 0. If this thread "
                            "is to make it, mend the test or its sizes, or store on both paths. If another is, check "
                            "the store's index.",
                            other_line())};
    }

    [[nodiscard]] FindingWords partial_group() const {
        return {fmt::format("only whole groups of {} elements are written, and the {} of {} leave {} over: {} is never "
                            "written, as {} stops at this test{}",
                            slip_.total, element_count(story_.element.storage.shape), output_, slip_.count, element_,
                            doer_, test()),
                "A whole group there would pass the end of the array. The elements that are left must be reached one "
                "at a time."};
    }

    [[nodiscard]] FindingWords tail_misplaced() const {
        const std::uint64_t start = element_count(story_.element.storage.shape) - slip_.count;
        const auto first = static_cast<std::uint64_t>(slip_.found.value_or(Spot{}).element);
        return {fmt::format("the tail starts at the wrong place: this line writes {} from element {} on, but the whole "
                            "groups of {} leave those from {} on, so {} is never written",
                            output_, first, slip_.total, start, element_),
                first * slip_.total == start
                    ? fmt::format("{} is the number of groups. Multiply it by {}.", first, slip_.total)
                    : fmt::format("It must start at the number of groups times {}.", slip_.total)};
    }

    [[nodiscard]] FindingWords stored_in_loop() const {
        return {fmt::format("{} is stored only inside this loop, at {}, and {} makes no round of it{}", element_,
                            other_line(), doer_, test()),
                "Store the result once, after the loop, so that it is written even where there is nothing to add up."};
    }

    [[nodiscard]] FindingWords grid_too_small() const {
        const Shape& shape = story_.element.storage.shape;
        const std::string whole =
            slip_.extents.size() == shape.size() ? describe(shape) : std::to_string(element_count(shape));
        const std::string launch =
            fmt::format("{} is launched with {}", slip_.deed.launch.kernel, grid_text(slip_.deed.launch));
        const std::string part =
            fmt::format("write only the first {} of the {} elements of {}", describe(slip_.extents), whole, output_);
        if (slip_.is_crosswise) {
            return {
                fmt::format("the grid's x and y are the wrong way round for the kernel's row and column: {}{}", launch,
                            definition()),
                fmt::format("Its threads {}. The axis that the kernel takes its column from must count the columns, "
                            "and the other the rows.",
                            part)};
        }
        if (slip_.count == 0) {
            return {fmt::format("no thread is given {}: {}, which {}{}", element_, launch, part, definition()),
                    "Along each axis the grid needs (size + share - 1) / share blocks, where share is what one block "
                    "covers and size is what the kernel's index runs over. If it has that many, check what the index "
                    "multiplies blockIdx by."};
        }
        const std::string remedy =
            slip_.count == 1 ? "Launch a block for each"
                             : fmt::format("Divide that size by what one block writes, and round up: (size + {}) / {}",
                                           slip_.count - 1, slip_.count);
        return {fmt::format(
                    "the grid is too small: a block covers {} of {} elements along an axis, which takes {} blocks{}",
                    slip_.count, slip_.total, (slip_.total + slip_.count - 1) / slip_.count, definition()),
                fmt::format("Here {}, which {}. {}.", launch, part, remedy)};
    }

    [[nodiscard]] FindingWords row_length() const {
        const Definition length = slip_.definition.value_or(Definition{});
        const std::string use = fmt::format("for the length of a row of {}, but it is {} where a row has {} elements",
                                            output_, slip_.count, story_.element.storage.shape.at(1));
        if (length.is_argument) {
            return {
                fmt::format("this launch passes `{}` as `{}`, which the store at {} takes {}", length.code, length.name,
                            other_line(), use),
                "Arguments go by their places, not by their names. Hold the launch against the kernel's parameters."};
        }
        return {fmt::format("the store at {} takes `{}` {}", other_line(), length.name, use),
                "Arrays are stored row by row: the index is row * (length of a row) + column."};
    }

    [[nodiscard]] FindingWords index_skips() const {
        return {fmt::format("no thread is given {}: the index of this store passes over it, though it reaches {}",
                            element_, found_),
                "Work the index out by hand for two neighbouring threads, and for two neighbouring blocks."};
    }

    [[nodiscard]] FindingWords index_collides() const {
        const std::string both =
            fmt::format("{} and {} both write {}", doer_name(slip_.other.value_or(Deed{})), doer_, found_);
        if (slip_.misstep && slip_.unused_index.empty())
            return after_misstep({fmt::format("{}, and no thread writes {}", both, element_)}, "writes");
        if (!slip_.unused_index.empty()) {
            return {fmt::format("the index of this store does not use {}, so {}, and no thread writes {}{}",
                                slip_.unused_index, both, element_, definition()),
                    story_.is_in_any_order
                        ? "A place that a block counts by itself starts at 0 in each block. Add where the block's "
                          "share starts."
                        : use_of_index()};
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
        if (slip_.is_in_pieces) {
            return {fmt::format("the copies from this line move only {} of the {} bytes of {} between them",
                                slip_.count, slip_.total, found_array()),
                    "Round the number of pieces up, and let the last one take what is left. Each count is in bytes."};
        }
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

    [[nodiscard]] FindingWords nothing_done() const {
        if (slip_.test.empty()) {
            return {fmt::format("no kernel, copy or fill runs in this call, so {} keeps its garbage", output_),
                    "Check that the call reaches a launch, and that the launch is not refused."};
        }
        return {
            fmt::format("`{}` ends the call before anything is written, so {} keeps its garbage", slip_.test, output_),
            "An output that has elements must be written at every size. If it is right to return here, write it "
            "first."};
    }

    [[nodiscard]] FindingWords past_count() const {
        return {fmt::format("this store leaves gaps in {}: it writes {}, though only the first {} count, and never {}",
                            output_, found_, counted(slip_.count, "element"), element_),
                "The places must run from 0 with no gap. Take each from the value that atomicAdd returns, which is the "
                "count before, or from an exclusive scan, and not from the element's place in the input."};
    }

    [[nodiscard]] FindingWords left_behind() const {
        const std::string use =
            slip_.other ? fmt::format("{} reads it later", other_line()) : "it ends up in " + element_;
        return {fmt::format("this pass does not write {}, and {}: {} turns away at this test{}", found_, use, doer_,
                            test()),
                "A pass from one buffer to another must write every element that is read later. Where there is nothing "
                "to do, copy the old value over, or store the padding."};
    }

    [[nodiscard]] FindingWords copy_too_early() const {
        return {fmt::format("this copy takes {} before {} has written it", found_array(),
                            slip_.other.value_or(Deed{}).launch.kernel),
                "Copy after the launch, and in the same stream."};
    }

    [[nodiscard]] FindingWords copy_too_late() const {
        return {fmt::format("this copy fills {} only after {} has read it, at {}", found_array(),
                            slip_.other.value_or(Deed{}).launch.kernel, other_line()),
                "Copy before the launch, and in the same stream."};
    }

    [[nodiscard]] FindingWords copy_replaced() const {
        const bool is_same_line = slip_.other.value_or(Deed{}).where == slip_.deed.where;
        return {fmt::format("this call overwrites the values of {} that {} copied to the same place, before any kernel "
                            "has read them",
                            slip_.wanted.value_or(Spot{}).storage.name, is_same_line ? "it has just" : other_line()),
                "Each input, and each part of one, needs a place of its own on the device."};
    }
};

}  // namespace

std::optional<FindingWords> gap_slip_words(const Story& story) { return GapWords(story).words(); }

}  // namespace kgrade
