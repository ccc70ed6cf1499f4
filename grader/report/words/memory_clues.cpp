#include <fmt/core.h>

#include "report/words/clues.hpp"
#include "report/words/names.hpp"
#include "result/signs.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// "`i + 1`", or "i, which is `threadIdx.x - 1`,".
std::string index_with_definition(const Clue& clue) {
    if (clue.name == clue.code) return fmt::format("`{}`", clue.name);
    return fmt::format("`{}`, which is `{}`,", clue.name, clue.code);
}

ClueWords loose_test_words(const Finding& finding, const Clue& clue) {
    const std::string reach = fmt::format("the test `{}` lets `{}` reach {}, where the last index is {}", clue.code,
                                          clue.name, clue.value, clue.bound - 1);
    const StorageKind kind = finding.subject.storage.value_or(Storage{}).kind;
    if (clue.sign == Sign::test_beyond_buffer) {
        return {fmt::format("{} allocates `{}` bytes, which hold {}, but the test `{}` lets `{}` reach {}",
                            line_name(clue.where, finding.where), clue.other, counted(clue.bound, "element"), clue.code,
                            clue.name, clue.value),
                "A buffer needs its number of elements times the sizeof of one, in every call that uses it. If it has "
                "that, the test has the wrong bound."};
    }
    if (!clue.other.empty()) {
        return {fmt::format("the launch on {} passes `{}` as the bound, so {}", line_name(clue.where, finding.where),
                            clue.other, reach),
                fmt::format(
                    "Each launch must be given the length of the array that it works on. If that bound is right, {}.",
                    kind == StorageKind::argument ? fmt::format("`{}` is the wrong index for this array", clue.name)
                                                  : "the array is too small")};
    }
    switch (kind) {
        case StorageKind::argument:
            return {reach,
                    fmt::format("Either the test has the wrong bound, or `{}` is the wrong index for this array.",
                                clue.name)};
        case StorageKind::shared:
            return {reach,
                    "A shared array holds only a part of the data at a time. Count its index from the start of "
                    "that part, and keep the part within the array's size."};
        default: return {reach, "Either the array is too small, or the test has the wrong bound."};
    }
}

/// Only an argument is sure to have the right size.
ClueWords off_by_one_words(const Storage& storage, const Clue& clue) {
    const std::string last =
        fmt::format("With {} along that axis, the last index is {}.{}", clue.bound, clue.bound - 1,
                    clue.other.empty() ? "" : fmt::format(" Its bound comes from `{}`.", clue.other));
    if (storage.kind == StorageKind::argument) {
        return {fmt::format("the test `{}` is off by one, and lets `{}` reach {}", clue.code, clue.name, clue.bound),
                last};
    }
    return {
        fmt::format("the test `{}` lets `{}` reach {}, one too far for the array", clue.code, clue.name, clue.bound),
        last + " Either the test is off by one, or the array needs one more."};
}

std::optional<ClueWords> access_clue_words(const Finding& finding, const Clue& clue) {
    constexpr const char* at_an_edge =
        "At an edge, some neighbours do not exist. Test each coordinate against 0 and against its own size.";
    const Storage storage = finding.subject.storage.value_or(Storage{});
    const bool is_load = finding.subject.actor && finding.subject.actor->action == Action::read;
    std::string or_too_small = storage.kind == StorageKind::argument ? "" : " Or is the array too small?";
    if (storage.kind == StorageKind::shared)
        or_too_small += " If it holds a part of the data, count from the start of that part.";
    switch (clue.sign) {
        case Sign::untested_index:
            // Released records have this finding's message as the access alone, so the cause opens the advice.
            return ClueWords{
                "",
                fmt::format("No test of `{}` guards this line. A thread for which it is {} or more must "
                            "skip the access, be it a load or a store.{}",
                            clue.name, clue.bound,
                            storage.kind == StorageKind::argument ? "" : " If none should, the array is too small.")};
        case Sign::untested_neighbour:
            return ClueWords{fmt::format("no test keeps {} from being negative", index_with_definition(clue)),
                             at_an_edge};
        case Sign::untested_far_neighbour:
            return ClueWords{fmt::format("no test keeps {} below {}", index_with_definition(clue), clue.bound),
                             at_an_edge};
        case Sign::negative_index:
            return ClueWords{
                fmt::format("the index {} comes to {}", index_with_definition(clue), clue.value),
                fmt::format("If it may be negative, as at an edge, test it before the access. Keep it in an int for "
                            "that: threadIdx and blockIdx are unsigned, and so is arithmetic with them.{}",
                            storage.kind == StorageKind::shared || storage.kind == StorageKind::constant
                                ? " If the array is a mask, or a tile with a halo, add the radius to the index."
                                : "")};
        case Sign::index_beyond_tests:
            return ClueWords{
                fmt::format("the index {} comes to {}{}, and no test keeps it below {}", index_with_definition(clue),
                            clue.value, clue.other.empty() ? "" : fmt::format(" ({})", clue.other), clue.bound),
                fmt::format(
                    "Check how it is worked out, and which threads and passes should come to this line at all.{}",
                    or_too_small)};
        case Sign::index_from_data:
            return ClueWords{
                fmt::format("the index {} rests on a value from memory and comes to {}, where the last index is {}",
                            index_with_definition(clue), clue.value, clue.bound - 1),
                fmt::format("Check where that value is read from, and what has been stored or counted there.{}",
                            or_too_small)};
        case Sign::index_ignores_loop:
            return ClueWords{
                fmt::format("{} is indexed by `{}`, though it is `{}` that runs over its elements, in the loop `{}`",
                            storage.name, clue.name, clue.other, clue.code),
                fmt::format("As it stands, each round reads the same element of {}.", storage.name)};
        case Sign::one_before_atomic:
            return ClueWords{
                fmt::format("atomicAdd returns the count from before its addition, so `{}` is one place too low",
                            clue.code),
                "The first thread gets 0. Use that value as it is."};
        case Sign::end_not_clamped:
            return ClueWords{fmt::format("`{}`, which {} makes from `{}`, is not held to the array's length, {}",
                                         clue.name, line_name(clue.where, finding.where), clue.code, clue.bound),
                             "The last part may be short, or missing. Take the min of each end and the length."};
        case Sign::signed_char_index:
            return ClueWords{fmt::format("the index `{}` comes from a char, which is signed", clue.name),
                             "Bytes from 128 up are negative in a char. Use unsigned char."};
        case Sign::grid_index_in_shared:
            return ClueWords{
                fmt::format("`{}` counts across the grid, but each block has a shared array of its own", clue.name),
                "Index a __shared__ array by the thread's place in its block, as threadIdx gives it."};
        case Sign::test_elsewhere:
            return ClueWords{fmt::format("the test `{}` on {} does not guard this access", clue.code,
                                         line_name(clue.where, finding.where)),
                             std::string("This access needs a test of its own, of each of its indices.") +
                                 (is_load ? " In a sum, a thread that has nothing to load can use 0." : "")};
        case Sign::test_off_by_one: return off_by_one_words(storage, clue);
        case Sign::tests_joined_wrongly:
            return ClueWords{
                fmt::format("`{}` lets a thread through when only one of its indices is inside", clue.code),
                "Every index must be inside: join tests that let a thread in with &&, and tests that "
                "send it away with ||."};
        case Sign::test_beyond_buffer:
        case Sign::test_of_other_size: return loose_test_words(finding, clue);
        case Sign::wrong_row_length:
            return ClueWords{
                fmt::format("`{}` takes {}, which is {}, for the length of a row of {}, which is {}", clue.code,
                            clue.name, clue.value, storage.name, clue.bound),
                "Arrays are stored row by row, so an index is row * columns + column, with the columns of that very "
                "array. If the index is as you mean it, check the order of the launch's sizes and arrays."};
        case Sign::index_counts_vectors:
            return ClueWords{
                fmt::format("`{}` counts whole {}s and comes to {}, but the {} of {} do not fill that {}", clue.name,
                            clue.other, clue.value, counted(clue.bound, "element"), storage.name, clue.other),
                fmt::format("Test the index against the number of elements divided by {}, and handle those that are "
                            "left over one at a time.",
                            clue.other.back())};
        case Sign::grid_larger_than_buffer:
            return ClueWords{
                fmt::format("each of the grid's {} blocks takes one element of {}, which has only {}", clue.value,
                            storage.kind == StorageKind::argument ? storage.name : "a buffer", clue.bound),
                storage.kind == StorageKind::argument
                    ? "To combine the blocks' results there, use atomicAdd. Or give them a buffer of their own, and "
                      "add that up in a second launch."
                    : "Work out the buffer's size from the number of blocks: that, times the sizeof of an element."};
        case Sign::test_comes_late:
            return ClueWords{
                fmt::format("the test `{}` comes after the access that it should guard", clue.code),
                "The parts of a condition are worked out from left to right. Put the test of the index first."};
        case Sign::test_of_other_index:
            return ClueWords{fmt::format("the test `{}` is of `{}`, but the index is `{}`, which comes to {}",
                                         clue.code, clue.other, clue.name, clue.value),
                             "Either that is the wrong index for this array, or this access needs a test of its own, "
                             "of that very expression."};
        case Sign::axes_crossed:
            return ClueWords{fmt::format("`{0}` and `{1}` are the wrong way round in the index or in its tests, so "
                                         "`{2}` lets `{0}` reach {3} along an axis of {4}",
                                         clue.name, clue.other, clue.code, clue.value, clue.bound),
                             "An index is row * columns + column, with row < rows and column < columns."};
        case Sign::index_of_other_array:
            return ClueWords{
                fmt::format("`{}` runs over the elements of {}, and is no index for {}, which is shorter", clue.name,
                            clue.other, storage.name),
                fmt::format(
                    "The test `{}` suits {}. Work out which element of {} belongs with it, and use that index here.",
                    clue.code, clue.other, storage.name)};
        case Sign::test_of_other_parameter:
            return ClueWords{
                fmt::format("the test `{}` lets `{}` reach {}, but that axis of {} has only `{}` = {}", clue.code,
                            clue.name, clue.value, storage.name, clue.other, clue.bound),
                fmt::format("Test `{}` against `{}`. If the test is right, `{}` is the wrong index for this array.",
                            clue.name, clue.other, clue.name)};
        case Sign::bytes_as_bound:
            return ClueWords{
                fmt::format(
                    "the launch on {} passes `{}`, a size in bytes, where the test `{}` needs a count of elements",
                    line_name(clue.where, finding.where), clue.other, clue.code),
                "Bytes are for cudaMalloc and cudaMemcpy. Give the kernel the number of elements."};
        case Sign::bytes_in_index:
            return ClueWords{fmt::format("`{}` counts bytes, but an index or a pointer moves by elements", clue.code),
                             "Drop the sizeof: the compiler multiplies by it already."};
        case Sign::wrong_divisor:
            return ClueWords{
                fmt::format(
                    "{} passes the last index, {}, since the divisor is too small for all that `{}` lets through",
                    index_with_definition(clue), clue.bound - 1, clue.other),
                fmt::format("To share that among {} rows, divide by {}. If the divisor is the length of a row already, "
                            "the test has the wrong bound.",
                            clue.bound, clue.value)};
        case Sign::loop_starts_too_far:
            return ClueWords{
                fmt::format("the loop starts `{}` at `{}`, which is {}, so in its first pass `{}` is outside for even "
                            "the first thread",
                            clue.other, clue.code, clue.value, clue.name),
                fmt::format("The last index is {}.{}", clue.bound - 1,
                            clue.name == clue.other
                                ? ""
                                : " If this is a tree of sums, start at half the number of elements.")};
        case Sign::thread_index_for_blocks:
            return ClueWords{
                fmt::format("`{}` counts the threads of the grid, but the buffer has one element for each block",
                            clue.name),
                "Index it by blockIdx.x."};
        case Sign::grid_index_in_fixed_array:
            return ClueWords{
                fmt::format(
                    "`{}` counts across the whole grid, but {} has only {} elements, as many as one block has threads",
                    clue.name, storage.name, clue.bound),
                "If each block has a share in every element, index it by threadIdx.x. If one block is to do it, test "
                "the index."};
        case Sign::spills_into_next_row:
            return ClueWords{
                fmt::format("no test keeps `{}` below {}, so at {} the index runs on into the next {}", clue.name,
                            clue.bound, clue.value, storage.shape.size() > 2 ? "row or plane" : "row"),
                "Test each coordinate against its own size. A test of the whole index does not see where a row ends."};
        case Sign::block_larger_than_array:
            return ClueWords{
                fmt::format(
                    "the block has {} threads along {}, where {} has room for {}{}", clue.value, clue.name,
                    storage.name, clue.bound,
                    clue.other.empty() ? "" : fmt::format(" in the `{}` bytes that the launch gives it", clue.other)),
                "If each thread is to have an element, work out both sizes from one constant. If not, "
                "test the index, or check that it is the right one for this array."};
        case Sign::grid_longer_than_axis:
            return ClueWords{
                fmt::format("the grid has {} blocks along {}, and `{}` takes each one's number, on an axis of {} that "
                            "has only {}",
                            clue.value, clue.other, clue.name, storage.name, clue.bound),
                "Check which size the launch gives the grid there. If that is right, test the index, or check that it "
                "is the right one for this array."};
        case Sign::index_scaled:
            return ClueWords{fmt::format("`{}` takes {} elements for each row and column, but {} has one", clue.code,
                                         clue.value, storage.name),
                             "Its index is row * columns + column, with no factor for channels or for bytes."};
        case Sign::tree_of_uneven_size:
            return ClueWords{
                fmt::format("`{}` doubles, but the {} elements of {} are no power of two, so `{}` passes the end",
                            clue.other, clue.bound, storage.name, clue.name),
                "Give the block a power of two of threads, or test that index against the array's length."};
        case Sign::stores_one_too_high:
            return ClueWords{
                fmt::format("the index `{}` is one too high, so {}[0] is never written", clue.name, storage.name),
                "Places count from 0. A count that takes in this very element, as an inclusive scan does, is one more "
                "than its place."};
        default: return std::nullopt;
    }
}

std::optional<ClueWords> tile_clue_words(const Finding& finding, const Clue& clue) {
    switch (clue.sign) {
        case Sign::tile_over_edge:
            return ClueWords{
                fmt::format("{} moves a whole tile, and does not stop at the edge of {}, which is {} x {}", clue.code,
                            finding.subject.storage.value_or(Storage{}).name, clue.value, clue.bound),
                "Take the tile through a __shared__ array, and copy between that and the matrix element by element, "
                "with a test of each row and column."};
        case Sign::stride_of_tile:
            return ClueWords{
                fmt::format("the stride `{}` is not the length of a row of {}{}", clue.code, clue.name,
                            clue.bound == 0 ? ", a tile of fixed size" : fmt::format(", which is {}", clue.bound)),
                "The stride is the number of elements from one row to the next, in the very array that is passed."};
        case Sign::fragment_never_filled:
            return ClueWords{
                fmt::format("the accumulator {} is added to before it is given a value", clue.name),
                fmt::format("A fragment starts with garbage, not zeros. Call fill_fragment({}, 0.0f) before the loop.",
                            clue.name)};
        default: return std::nullopt;
    }
}

std::string gap_named(const Clue& clue) {
    return fmt::format("one gap is {}{}", clue.code, clue.other == clue.code ? "" : " to " + clue.other);
}

std::optional<ClueWords> unset_clue_words(const Finding& finding, const Clue& clue) {
    const std::string line = line_name(clue.where, finding.where);
    switch (clue.sign) {
        case Sign::lacks_shared:
            return ClueWords{fmt::format("{} is not __shared__, so each thread has a copy of its own", clue.name),
                             fmt::format("A thread sees only the elements that it has stored itself. Declare it "
                                         "__shared__ on {}.",
                                         line)};
        case Sign::declared_without_value:
            return ClueWords{
                fmt::format("{} is declared on {} with no value", clue.name, line),
                "A variable in a kernel starts with garbage, not zero. Give it a value where it is declared."};
        case Sign::buffer_never_filled:
            return ClueWords{fmt::format("nothing copies to {} or clears it before the launch", clue.name),
                             "cudaMalloc leaves garbage there. Fill it with cudaMemcpy or cudaMemset, or give it to "
                             "the kernel that is to write it."};
        case Sign::buffer_partly_filled:
            return ClueWords{
                fmt::format("the store to {} on {}{} does not set all that is read later", clue.name, line,
                            clue.code.empty() ? "" : fmt::format(", under `{}`,", clue.code)),
                "cudaMalloc leaves garbage in the rest. Either that store leaves elements out, or the read "
                "takes more than there are."};
        case Sign::shared_never_set:
            return ClueWords{fmt::format("nothing gives __shared__ {} a first value", clue.name),
                             "Shared memory starts with garbage, not zeros. Let the block's threads fill or clear it, "
                             "and call __syncthreads() before it is used."};
        case Sign::store_skipped:
            return ClueWords{
                fmt::format("the store to {} on {} is skipped by `{}`", clue.name, line, clue.code),
                "Shared memory starts with garbage, which spoils a sum even when multiplied by zero. Let every thread "
                "store its element. Where there is nothing to load, store what changes nothing: 0 for a sum."};
        case Sign::too_few_threads_fill:
            return ClueWords{fmt::format("each thread sets one element of {}, which fills only {} of its {} ({})",
                                         clue.name, clue.value, clue.bound, gap_named(clue)),
                             "Let each thread set several elements, in a loop that steps by the number of threads in "
                             "the block. If each is to have just one, the block and the array need the same size."};
        case Sign::stores_leave_gaps:
            return ClueWords{
                fmt::format("this block's stores fill only {} of the {} elements of {} ({})", clue.value, clue.bound,
                            clue.name, gap_named(clue)),
                "Shared memory starts with garbage. Every element that is read needs a store: of its value, or of what "
                "changes nothing (0 for a sum) where there is nothing to load."};
        default: return std::nullopt;
    }
}

}  // namespace

std::optional<ClueWords> memory_clue_words(const Finding& finding, const Clue& clue) {
    for (const auto group : {access_clue_words, tile_clue_words, unset_clue_words}) {
        if (std::optional<ClueWords> words = group(finding, clue)) return words;
    }
    return std::nullopt;
}

}  // namespace kgrade
