#include <fmt/core.h>

#include "report/words/clues.hpp"
#include "report/words/names.hpp"
#include "result/signs.hpp"

namespace kgrade {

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
    const std::string within_warp =
        finding.cause == Cause::race_within_warp
            ? " Steps that only one warp takes need __syncwarp() instead, both before and after each write."
            : "";
    switch (clue.sign) {
        case Sign::shared_scalar:
            return ClueWords{
                fmt::format("{} is __shared__, so all threads of a block store to one variable", clue.name),
                fmt::format(
                    "{}For a value of each thread's own, drop __shared__. For one value for the block, let only one "
                    "thread store it, and then let all call __syncthreads(). Add to a total with atomicAdd.",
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
                "Each needs a place of its own. If the place comes from comparing values, check that what is searched "
                "is in order by then, and see what equal values get."};
        case Sign::reads_and_writes_at_once:
            return ClueWords{
                fmt::format("one statement reads elements of {} that other threads write in it", clue.name),
                "Read into a variable, then call __syncthreads() where every thread of the block reaches it, and then "
                "write. Or see to it that no thread which takes part reads what another writes." +
                    across_blocks};
        case Sign::loop_without_barrier:
            return ClueWords{fmt::format("the loop on {} has no __syncthreads() between its passes",
                                         line_name(clue.where, finding.where)),
                             "Each pass reads what other threads write. Put one in the loop, where every thread of "
                             "the block reaches it." +
                                 across_blocks};
        case Sign::barrier_in_some_passes:
            return ClueWords{
                fmt::format("the loop's __syncthreads() on line {} is under `{}`, so not every pass has one",
                            clue.value, clue.code),
                "Each pass reads what other threads write. Even the threads of one warp need a barrier for that: "
                "__syncthreads() or __syncwarp()."};
        case Sign::no_barrier_between:
            return ClueWords{
                fmt::format("there is no __syncthreads() between lines {} and {}", clue.value, clue.bound),
                "Put one there, where every thread of the block reaches it." + across_blocks + within_warp};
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
        case Sign::barrier_of_one_block:
            return ClueWords{
                fmt::format("the __syncthreads() on line {} waits only for its own block, but other blocks use the "
                            "same elements of {}",
                            clue.value, clue.name),
                "No barrier reaches across blocks. If they need each other's results, end the kernel there, and do the "
                "next step in another launch. If not, give each block elements of its own."};
        case Sign::blocks_overlap:
            return ClueWords{
                fmt::format(
                    "along {}, blocks start only {} apart but have {} threads, and those past the first {} store too",
                    clue.other, clue.value, clue.bound, clue.value),
                fmt::format("If they are there to load a halo, let only the {} inner threads compute and store. If "
                            "not, the block's size and the factor of blockIdx.{} must agree.",
                            clue.value, clue.other)};
        case Sign::one_array_twice:
            return ClueWords{
                fmt::format("the launch on {} passes {} both as {}, which is read, and as {}, which is written",
                            line_name(clue.where, finding.where), clue.name, clue.code, clue.other),
                "A thread may then read what another has already replaced. Write to a second buffer, and swap the two "
                "between launches."};
        case Sign::pairs_overlap:
            return ClueWords{
                fmt::format("one element of {} is in the pairs of two threads that compare and swap at the same time",
                            clue.name),
                "In one launch, each element may be in only one pair, and only one of its two threads may do the "
                "swap."};
        case Sign::every_thread_repeats:
            return ClueWords{
                fmt::format(
                    "every thread runs this whole loop, so each of these elements of {} is updated over and over",
                    clue.name),
                "Let one thread do it, or give each element to a thread of its own."};
        case Sign::warp_call_under_test:
            return ClueWords{fmt::format("`{}` keeps some lanes of the warp from the {}", clue.code, clue.name),
                             "All 32 lanes must run it together, even those that only give a value or have nothing to "
                             "add. Move it out from under the test."};
        case Sign::block_of_part_warp:
            return ClueWords{fmt::format("a block has {} threads, which do not fill its last warp", clue.value),
                             "This call needs all 32 lanes. Give the block a multiple of 32 threads."};
        case Sign::exit_before_barrier:
            return ClueWords{
                fmt::format("`{}` sends threads away before the __syncthreads() on line {}", clue.code, clue.value),
                "They do none of the later work for the others, such as loading their part of a tile. "
                "Keep every thread until the last __syncthreads(), and guard the loads and stores instead."};
        default: return std::nullopt;
    }
}

}  // namespace kgrade
