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
    if (!clue.other.empty()) {
        return {fmt::format("the launch on {} passes `{}` as the bound, so {}", line_name(clue.where, finding.where),
                            clue.other, reach),
                "Each launch must be given the length of the array that it works on."};
    }
    switch (finding.subject.storage.value_or(Storage{}).kind) {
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

std::optional<ClueWords> access_clue_words(const Finding& finding, const Clue& clue) {
    constexpr const char* at_an_edge =
        "At an edge, some neighbours do not exist. Test each coordinate against 0 and against its own size.";
    const Storage storage = finding.subject.storage.value_or(Storage{});
    switch (clue.sign) {
        case Sign::untested_index:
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
            return ClueWords{fmt::format("the index {} comes to {}", index_with_definition(clue), clue.value),
                             "If it may be negative, as at an edge, test it before the access. Keep it in an int for "
                             "that: threadIdx and blockIdx are unsigned, and so is arithmetic with them."};
        case Sign::index_beyond_tests:
            return ClueWords{fmt::format("the index {} comes to {}, and no test keeps it below {}",
                                         index_with_definition(clue), clue.value, clue.bound),
                             fmt::format("If that is the index you mean, test that very expression before the access. "
                                         "If not, check how it is worked out.{}",
                                         storage.kind == StorageKind::argument ? "" : " Or is the array too small?")};
        case Sign::signed_char_index:
            return ClueWords{fmt::format("the index `{}` comes from a char, which is signed", clue.name),
                             "Bytes from 128 up are negative in a char. Use unsigned char."};
        case Sign::grid_index_in_shared:
            return ClueWords{
                fmt::format("`{}` counts across the grid, but each block has a shared array of its own", clue.name),
                "Index a __shared__ array by the thread's place in its block, as threadIdx gives it."};
        case Sign::test_elsewhere:
            return ClueWords{"", fmt::format("The test `{}` on {} does not guard this access, and each load and store "
                                             "needs it. A thread that has nothing to load can use 0.",
                                             clue.code, line_name(clue.where, finding.where))};
        case Sign::test_off_by_one:
            return ClueWords{
                fmt::format("the test `{}` is off by one, and lets `{}` reach {}", clue.code, clue.name, clue.bound),
                fmt::format("With {} along that axis, the last index is {}.", clue.bound, clue.bound - 1)};
        case Sign::tests_joined_wrongly:
            return ClueWords{
                fmt::format("`{}` lets a thread through when only one of its indices is inside", clue.code),
                "Every index must be inside: join tests that let a thread in with &&, and tests that "
                "send it away with ||."};
        case Sign::test_of_other_size: return loose_test_words(finding, clue);
        case Sign::wrong_row_length:
            return ClueWords{fmt::format("`{}` takes {}, which is {}, for the length of a row of {}, which is {}",
                                         clue.code, clue.name, clue.value, storage.name, clue.bound),
                             "Arrays are stored row by row, so an index is row * columns + column, with the columns "
                             "of that very array."};
        case Sign::index_counts_vectors:
            return ClueWords{
                fmt::format("`{}` counts whole {}s and comes to {}, but the {} of {} do not fill that {}", clue.name,
                            clue.other, clue.value, counted(clue.bound, "element"), storage.name, clue.other),
                fmt::format("Test the index against the number of elements divided by {}, and handle those that are "
                            "left over one at a time.",
                            clue.other.back())};
        case Sign::grid_larger_than_buffer:
            return ClueWords{fmt::format("each of the grid's {} blocks takes one element of a buffer that has only {}",
                                         clue.value, clue.bound),
                             "Work out the buffer's size from the number of blocks: that, times the sizeof of an "
                             "element."};
        case Sign::block_larger_than_array:
            return ClueWords{fmt::format("the block has {} threads along {}, where {} has room for {}", clue.value,
                                         clue.name, storage.name, clue.bound),
                             "Give the block and the array their sizes from one constant."};
        default: return std::nullopt;
    }
}

std::optional<ClueWords> ordering_clue_words(const Finding& finding, const Clue& clue) {
    constexpr const char* blocks_combine = "If their results are to be combined, use atomicAdd or a second launch.";
    constexpr const char* one_or_all =
        "If one of them has the whole result, as the first does after a reduction, let only that one store. If each "
        "has a part, add them up with a reduction or atomicAdd.";
    const bool is_shared = finding.subject.storage.value_or(Storage{}).kind == StorageKind::shared;
    const bool has_blocks = finding.subject.launch.value_or(KernelLaunch{}).grid.volume() > 1;
    const std::string across_blocks =
        is_shared ? ""
                  : fmt::format(
                        " That orders only one block's threads{}. Across blocks, read one buffer and write "
                        "another, or use a second launch.",
                        has_blocks ? ", and this grid has several" : "");
    switch (clue.sign) {
        case Sign::shared_scalar:
            return ClueWords{
                fmt::format("{} is __shared__, so all threads of a block store to one variable", clue.name),
                fmt::format("{}For a value of each thread's own, drop __shared__. For one total, let "
                            "one thread clear it, call __syncthreads(), and add with atomicAdd.",
                            finding.severity == Severity::error
                                ? ""
                                : "That shows no harm only while the compiler keeps each thread's value "
                                  "in a register. ")};
        case Sign::lost_update:
            return ClueWords{fmt::format("several threads update one element of {} without an atomic", clue.name),
                             "An update is a read and then a write, so one thread's can undo another's. Use "
                             "atomicAdd or its kin, or give each thread an element of its own."};
        case Sign::index_ignores_coordinate:
            return ClueWords{
                fmt::format("the place in {} does not depend on {}, so {} write the same element", clue.name,
                            clue.other, clue.other.starts_with("block") ? "several blocks" : "several threads"),
                fmt::format("If each is to have an element of its own, bring {} into the index. {}", clue.other,
                            clue.other.starts_with("block") ? blocks_combine : one_or_all)};
        case Sign::same_index:
            return ClueWords{fmt::format("two threads both work out `{}` as {}", clue.code, clue.value),
                             "Each needs an index of its own. Along one axis that is blockIdx.x * blockDim.x + "
                             "threadIdx.x, and in a matrix it is row * columns + column, with column < columns."};
        case Sign::whole_group_stores:
            return ClueWords{
                fmt::format("every thread for which `{}` is {} stores a value of its own to that element of {}",
                            clue.code, clue.value, clue.name),
                one_or_all};
        case Sign::step_shorter_than_grid:
            return ClueWords{
                fmt::format("the loop steps by `{}`, which is {}, in a grid of {} threads, so blocks repeat "
                            "each other's elements",
                            clue.code, clue.value, clue.bound),
                "A loop over the grid steps by all of its threads: blockDim.x * gridDim.x."};
        case Sign::read_beside_atomic:
            return ClueWords{
                fmt::format("{} is read apart from the {} that changes it, so threads can get the same place",
                            clue.name, clue.other),
                fmt::format("{} returns the value that it found, and only that is the thread's own. Use it.",
                            clue.other)};
        case Sign::set_beside_atomic:
            return ClueWords{
                fmt::format("`{}` sets {} inside the kernel that updates it, so it can wipe out another block's {}",
                            clue.code, clue.name, clue.other),
                "Blocks run in any order, and __syncthreads() does not reach across them. Give it its first value "
                "before the launch, with cudaMemset or a kernel of its own."};
        case Sign::collision_leaves_hole:
            return ClueWords{
                fmt::format("two threads write one element of {}, while another of its elements is never written",
                            clue.name.empty() ? "a buffer" : clue.name),
                "Each needs a place of its own. If the place comes from comparing values, see what equal values get."};
        case Sign::reads_and_writes_at_once:
            return ClueWords{
                fmt::format("one statement reads elements of {} that other threads write in it", clue.name),
                "Read into a variable, call __syncthreads(), and then write. Or see to it that no thread "
                "which takes part reads what another writes." +
                    across_blocks};
        case Sign::loop_without_barrier:
            return ClueWords{fmt::format("the loop on {} has no __syncthreads() between its passes",
                                         line_name(clue.where, finding.where)),
                             "Each pass reads what other threads write. Put one in the loop, where every thread of "
                             "the block reaches it." +
                                 across_blocks};
        case Sign::no_barrier_between:
            return ClueWords{fmt::format("there is no __syncthreads() between lines {} and {}", clue.value, clue.bound),
                             "Put one there, where every thread of the block reaches it." + across_blocks};
        case Sign::no_barrier_before_next_pass:
            return ClueWords{fmt::format("there is no __syncthreads() between line {} and the next pass's line {}",
                                         clue.bound, clue.value),
                             fmt::format("A fast thread starts on {} again while others are still in the last pass. "
                                         "Put a second __syncthreads() at the end of the loop.{}",
                                         clue.name, across_blocks)};
        case Sign::barrier_under_test:
            return ClueWords{fmt::format("the __syncthreads() on line {} is under `{}`, which depends on the thread",
                                         clue.value, clue.code),
                             "Every thread of a block must reach the same __syncthreads(), as often as the others. "
                             "Move it out, and keep only the loads and stores under the test."};
        case Sign::exit_before_barrier:
            return ClueWords{
                fmt::format("`{}` sends threads away before the __syncthreads() on line {}", clue.code, clue.value),
                "They do none of the later work for the others, such as loading their part of a tile. "
                "Keep every thread until the last __syncthreads(), and guard the loads and stores instead."};
        default: return std::nullopt;
    }
}

std::string first_gap(const Clue& clue) {
    return fmt::format("the first gap is {}{}", clue.code, clue.other == clue.code ? "" : " to " + clue.other);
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
            return ClueWords{"",
                             fmt::format("Nothing copies to {} or clears it before the launch, and cudaMalloc leaves "
                                         "garbage there. Fill it with cudaMemcpy or cudaMemset.",
                                         clue.name)};
        case Sign::shared_never_set:
            return ClueWords{fmt::format("nothing gives __shared__ {} a first value", clue.name),
                             "Shared memory starts with garbage, not zeros. Let the block's threads fill or clear it, "
                             "and call __syncthreads() before it is used."};
        case Sign::store_skipped:
            return ClueWords{fmt::format("the store to {} on {} is skipped by `{}`", clue.name, line, clue.code),
                             "Shared memory starts with garbage, which spoils a sum even when multiplied by zero. Let "
                             "every thread store its element, with 0 where there is nothing to load."};
        case Sign::too_few_threads_fill:
            return ClueWords{
                fmt::format("each thread sets one element of {}, which fills only {} of its {} ({})", clue.name,
                            clue.value, clue.bound, first_gap(clue)),
                "Make the block and the array the same size, or let each thread set several elements, in a loop that "
                "steps by the number of threads in the block."};
        case Sign::stores_leave_gaps:
            return ClueWords{fmt::format("this block's stores fill only {} of the {} elements of {} ({})", clue.value,
                                         clue.bound, clue.name, first_gap(clue)),
                             "Shared memory starts with garbage. Every element that is read needs a store, with 0 "
                             "where there is nothing to load."};
        default: return std::nullopt;
    }
}

std::optional<ClueWords> pointer_clue_words(const Clue& clue) {
    constexpr const char* order_or_kind =
        "The order is cudaMemcpy(to, from, bytes, kind). Swap the two, or change the kind.";
    switch (clue.sign) {
        case Sign::host_memory_as_argument:
            return ClueWords{fmt::format("the launch passes {}, which is in the host's memory", clue.name),
                             "Pass a buffer from cudaMalloc, and move the data with cudaMemcpy."};
        case Sign::null_as_argument:
            return ClueWords{fmt::format("the launch passes {}, which nothing has allocated", clue.name),
                             fmt::format("Call cudaMalloc(&{}, bytes) first.", clue.name)};
        case Sign::upload_called_download:
            return ClueWords{fmt::format("this copies from {} on the host to {} on the device, but says DeviceToHost",
                                         clue.other, clue.name),
                             order_or_kind};
        case Sign::download_called_upload:
            return ClueWords{fmt::format("this copies from {} on the device to {} on the host, but says HostToDevice",
                                         clue.other, clue.name),
                             order_or_kind};
        default: return std::nullopt;
    }
}

std::optional<ClueWords> launch_clue_words(const Clue& clue) {
    switch (clue.sign) {
        case Sign::int_overflow:
            return ClueWords{fmt::format("`{}` overflows an int, since it comes to {}", clue.code, clue.value),
                             "An int holds up to 2147483647. Cast the first factor to size_t or long long, and keep "
                             "the result in that type."};
        case Sign::grid_rounds_down:
            return ClueWords{fmt::format("`{}` rounds down, so {} / {} is 0", clue.code, clue.value, clue.bound),
                             "Whole numbers divide with the remainder dropped, before any ceil() sees them. Round up "
                             "with (size + block - 1) / block, and guard the threads that fall outside."};
        case Sign::block_follows_data:
            return ClueWords{fmt::format("the block's size, `{}`, grows with the data", clue.code),
                             "A block holds at most 1024 threads in all. Give it a fixed size, and let the grid grow: "
                             "(size + block - 1) / block."};
        case Sign::launch_falls_short:
            return ClueWords{fmt::format("this launch of {} has a fixed size, whose threads take only the first {} of "
                                         "its elements, but `{}` grows with the data and comes to {}",
                                         clue.name, clue.bound, clue.code, clue.value),
                             "Let the threads loop over all of them, or launch more blocks and combine their results "
                             "in a further step."};
        case Sign::grid_and_block_swapped:
            return ClueWords{
                fmt::format("`{}` stands where the grid belongs, and `{}` where the block does", clue.other, clue.code),
                "The order is <<<grid, block>>>: first the number of blocks, then the threads of one, "
                "which are at most 1024."};
        default: return std::nullopt;
    }
}

ClueWords symbol_as_pointer_words(const Clue& clue) {
    const std::string statement =
        fmt::format("{} is given {}, a variable on the device, which host code cannot point at", clue.other, clue.name);
    if (contains(clue.other, "emset") || !contains(clue.other, "emcpy")) {
        return {statement, "It has its memory already. cudaGetSymbolAddress gives its address on the device."};
    }
    if (clue.value == 0) return {statement, fmt::format("Use cudaMemcpyToSymbol({}, from, bytes).", clue.name)};
    return {statement, fmt::format("Use cudaMemcpyFromSymbol(to, {}, bytes).", clue.name)};
}

std::optional<ClueWords> host_call_clue_words(const Clue& clue) {
    const std::string& call = clue.other;
    switch (clue.sign) {
        case Sign::elements_for_bytes:
            return ClueWords{fmt::format("{} is given `{}`, a count of elements, where bytes belong",
                                         call.empty() ? "the launch's shared memory" : call, clue.code),
                             fmt::format("An element of {} has {} bytes, so that covers 1/{} of them. Multiply by the "
                                         "sizeof of its type.",
                                         clue.name, clue.value, clue.value)};
        case Sign::sizeof_a_pointer:
            return ClueWords{fmt::format("{} is given `{}`, which is the 8 bytes of the pointer, not the size of what "
                                         "it points at",
                                         call, clue.code),
                             fmt::format("The size is the number of elements times sizeof(*{}).", clue.name)};
        case Sign::short_fill:
            return ClueWords{
                fmt::format("{} sets only {} of the {} bytes of {}", call, clue.value, clue.bound, clue.name),
                "Its size is in bytes: the number of elements times the size of one."};
        case Sign::fill_of_no_bytes:
            return ClueWords{call + " is given 0 as its size, so it sets nothing",
                             fmt::format("The order is {}(pointer, value, bytes).", call)};
        case Sign::fill_sets_bytes:
            return ClueWords{
                fmt::format("{} sets each byte of {} to `{}`, and not each element", call, clue.name, clue.code),
                "That suits 0. For another value, use a kernel or a copy."};
        case Sign::symbol_as_pointer: return symbol_as_pointer_words(clue);
        case Sign::symbol_as_argument:
            return ClueWords{
                fmt::format("{} is given the host's address for {}, a __constant__ or __device__ variable, "
                            "and no kernel can use that",
                            call, clue.name),
                fmt::format("Use {} by its name inside the kernel, and drop the parameter.", clue.name)};
        case Sign::kind_as_offset:
            return ClueWords{fmt::format("{} takes {} for an offset in bytes", call, clue.code),
                             fmt::format("The fourth argument is the offset, and the kind comes after it: "
                                         "..., bytes, 0, {}.",
                                         clue.code)};
        case Sign::address_of_pointer:
            return ClueWords{fmt::format("{0} is given &{1}, the address of the pointer, and not the memory that {1} "
                                         "points at",
                                         call, clue.name),
                             "Drop the &. It is cudaMalloc that needs one, to set the pointer."};
        case Sign::allocation_without_address:
            return ClueWords{
                fmt::format("{0} is given {1} and not &{1}, so it cannot set the pointer", call, clue.name),
                fmt::format("Write {}(&{}, bytes).", call, clue.name)};
        case Sign::allocation_over_argument:
            return ClueWords{
                fmt::format("{} points {} at new memory, so the array that the caller gave is lost", call, clue.name),
                "The arguments have their memory already. For a buffer of your own, use another pointer."};
        case Sign::allocation_into_copy:
            return ClueWords{
                fmt::format("{} sets {}, which is only this function's copy of the caller's pointer", call, clue.name),
                "Return the pointer, or take it by reference."};
        case Sign::starts_process:
            return ClueWords{fmt::format("this line calls {}()", clue.name),
                             "Remove the call. Other programs cannot be run here, and no window has to be kept open."};
        default: return std::nullopt;
    }
}

std::optional<ClueWords> statement_clue_words(const Clue& clue) {
    switch (clue.sign) {
        case Sign::parameters_in_other_order:
            return ClueWords{
                fmt::format("{} names its parameters {} where it is given {}", clue.name, clue.code, clue.other),
                "Arguments go by their places, not by their names. Take the order from the statement."};
        case Sign::arguments_in_other_order:
            return ClueWords{fmt::format("the launch passes {} where {} takes {}", clue.code, clue.name, clue.other),
                             "Arguments go by their places, not by their names."};
        case Sign::extern_arrays_overlap:
            return ClueWords{fmt::format("{} and {} are the same memory, since all extern __shared__ arrays start at "
                                         "one address",
                                         clue.other, clue.name),
                             "Declare one, and let a pointer for the second start where the first ends."};
        case Sign::launch_without_block:
            return ClueWords{
                fmt::format("the launch of {} gives no size of a block, so each block has one thread", clue.name),
                "A launch takes two figures: <<<blocks, threads of one block>>>."};
        case Sign::launch_without_bytes:
            return ClueWords{fmt::format("the launch of {} gives no size for extern __shared__ {}, so that has none",
                                         clue.name, clue.other),
                             "Its size in bytes is the launch's third figure: <<<grid, block, bytes>>>."};
        case Sign::empty_body:
            return ClueWords{fmt::format("the ';' after this `{}` is its whole body", clue.name),
                             "What follows runs once, whatever the test says. Remove the ';'."};
        case Sign::macro_without_parentheses:
            return ClueWords{fmt::format("{} is pasted in as `{}`, so the operator beside it takes only a part of it",
                                         clue.name, clue.code),
                             fmt::format("Define it in parentheses: #define {} ({}).", clue.name, clue.code)};
        case Sign::blocks_misplaced:
            return ClueWords{
                fmt::format("`{}` does not give each thread its place in the grid", clue.code),
                fmt::format(
                    "That is blockIdx.{0} * blockDim.{0} + threadIdx.{0}: the block's number, times the threads "
                    "of one block, plus the thread's number in it. gridDim is the number of blocks.",
                    clue.name)};
        case Sign::symbol_never_reset:
            return ClueWords{
                fmt::format("nothing resets __device__ {}, so each call goes on from what the last one left in it",
                            clue.name),
                "It gets its first value only once, when the program starts. Set it in every call, before the "
                "launch, with cudaMemcpyToSymbol."};
        case Sign::fraction_is_zero:
            return ClueWords{fmt::format("`{}` divides whole numbers, and so is 0", clue.code),
                             "Write one of them with a decimal point."};
        default: return std::nullopt;
    }
}

}  // namespace

std::optional<ClueWords> run_clue_words(const Finding& finding, const Clue& clue) {
    for (const auto group : {access_clue_words, ordering_clue_words, unset_clue_words}) {
        if (std::optional<ClueWords> words = group(finding, clue)) return words;
    }
    for (const auto group : {pointer_clue_words, launch_clue_words, host_call_clue_words, statement_clue_words}) {
        if (std::optional<ClueWords> words = group(clue)) return words;
    }
    return std::nullopt;
}

}  // namespace kgrade
