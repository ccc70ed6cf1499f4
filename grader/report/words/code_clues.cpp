#include <fmt/core.h>

#include "report/words/clues.hpp"
#include "result/signs.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

std::optional<ClueWords> statement_clue_words(const Clue& clue) {
    switch (clue.sign) {
        case Sign::parameters_in_other_order:
            return ClueWords{
                fmt::format("{} names its parameters {} where it is given {}", clue.name, clue.code, clue.other),
                "Arguments go by their places, not by their names. Take the order from the statement."};
        case Sign::wrong_parameter_count:
            return ClueWords{
                fmt::format("this has {}, where the assignment gives {}", counted(clue.value, "parameter"), clue.bound),
                "Copy its first line from the statement."};
        case Sign::wrong_parameter:
            return ClueWords{
                fmt::format("`{}` stands where `{}` belongs", clue.code, clue.other),
                "Each type must be exactly as the statement has it, with its const. The names are yours to choose."};
        case Sign::arrays_in_other_order:
            return ClueWords{fmt::format("the launch has its arrays in the wrong order: it passes {} where {} takes {}",
                                         clue.code, clue.name, clue.other),
                             "Arguments go by their places. Hold them against the kernel's first line."};
        case Sign::real_passed_as_whole:
            return ClueWords{
                fmt::format("the launch passes {}, a real number, where {} takes the whole number {}, so "
                            "its fraction is cut off",
                            clue.code, clue.name, clue.other),
                "Give the kernel's parameter the type of its argument, and check the order of the arguments."};
        case Sign::set_for_one_thread:
            return ClueWords{
                fmt::format("{} is not __shared__, so each thread has its own: line {} sets it only for the thread "
                            "with `{}`, and the others never get that value on line {}",
                            clue.name, clue.value, clue.code, clue.bound),
                "Declare it __shared__, with no initial value. Between the store and the reads, put a __syncthreads() "
                "that every thread reaches."};
        case Sign::hides_outer:
            return ClueWords{
                fmt::format("this declares a second {}, which ends with its braces: the one from line {}, "
                            "which is used afterwards, never changes",
                            clue.name, clue.value),
                "Use the outer variable here: drop this declaration, but keep any value that it works out."};
        case Sign::hides_parameter:
            return ClueWords{
                fmt::format(
                    "this declares a second {0}, which hides the parameter {0}, so in `{1}` both are the new one",
                    clue.name, clue.code),
                "Give it another name."};
        case Sign::helper_changes_copy:
            return ClueWords{
                fmt::format("this call has no effect: {} changes only {}, its own copy of an argument{}", clue.name,
                            clue.other, clue.value == 0 ? "" : ", and what it returns is not used"),
                clue.value == 0 ? "Take by reference, with &, what it is to change, or return the result."
                                : fmt::format("Keep the result, as in value = {}(value).", clue.name)};
        case Sign::shuffle_replaces:
            return ClueWords{
                fmt::format("each round replaces {} with another lane's, so nothing is added up", clue.name),
                "A shuffle only fetches a value. To add it to the lane's own, write +=."};
        case Sign::sizes_in_other_order:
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
            return ClueWords{
                fmt::format("{} is pasted in as `{}`, so the operator beside it takes only a part of it", clue.name,
                            clue.code),
                fmt::format("Put all of its #define on line {} in parentheses: ({}).", clue.value, clue.code)};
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
        case Sign::divides_last_term:
            return ClueWords{
                fmt::format("only `{}` is divided, which gives 0, since / is worked out before + and -", clue.code),
                "To round up, put the whole sum in parentheses: (size + block - 1) / block."};
        case Sign::ceiling_too_late:
            return ClueWords{
                fmt::format("`{}` divides whole numbers, so it has rounded down before ceil() sees it", clue.code),
                "Round up with (size + block - 1) / block."};
        case Sign::macro_argument_torn:
            return ClueWords{fmt::format("the #define of {} on line {} has no parentheses round a parameter, so the "
                                         "argument `{}` is torn apart in `{}`",
                                         clue.name, clue.value, clue.code, clue.other),
                             "A macro pastes text. Put each parameter in parentheses wherever it is used."};
        case Sign::chained_comparison:
            return ClueWords{
                fmt::format("`{}` is no test of a range: `{}` gives 0 or 1, and it is that which is compared next",
                            clue.code, clue.name),
                fmt::format("Write {} && {}.", clue.name, clue.other)};
        case Sign::binds_first:
            return ClueWords{fmt::format("in `{}`, it is `{}` that is worked out first", clue.code, clue.name),
                             clue.value == 0 ? fmt::format("Write {}.", clue.other)
                                             : fmt::format("Mend the #define on line {}, so that it gives {}.",
                                                           clue.value, clue.other)};
        case Sign::reversed_update: return ClueWords{"`=+` stores the value, and adds nothing", "Write +=."};
        case Sign::missing_braces:
            return ClueWords{fmt::format("this line is indented under the `{}` on line {}, but without braces that "
                                         "governs only one statement",
                                         clue.name, clue.value),
                             "Put braces round all that belongs to it."};
        case Sign::fraction_is_zero:
            return ClueWords{fmt::format("`{}` divides whole numbers, and so is 0", clue.code),
                             "Write one of them with a decimal point."};
        default: return std::nullopt;
    }
}

std::optional<ClueWords> loop_clue_words(const Clue& clue) {
    switch (clue.sign) {
        case Sign::condition_never_changes:
            return ClueWords{
                fmt::format("nothing in this loop changes {}, so `{}` holds for ever", clue.name, clue.code),
                "Check that the loop has a step, and that the step is of this very variable."};
        case Sign::counter_stuck:
            return ClueWords{fmt::format("{} gets stuck at {}, which `{}` leaves as it is, and there `{}` still holds",
                                         clue.name, clue.value, clue.other, clue.code),
                             "Each pass must move it towards the end. Halving ends at 0, doubling must start from 1, "
                             "and a step must not be 0."};
        case Sign::counter_too_narrow:
            return ClueWords{
                fmt::format("{} is a single byte, which wraps round before `{}` can fail", clue.name, clue.code),
                "Count in an int."};
        case Sign::start_wraps:
            return ClueWords{fmt::format("in the first thread the loop starts at `{}`, which is {}, but `{}` compares "
                                         "unsigned numbers, so that wraps round and no pass is made",
                                         clue.other, clue.value, clue.code),
                             "An unsigned number is never negative, and threadIdx and blockDim are unsigned too. Keep "
                             "the coordinates, the counter and the bound in ints."};
        case Sign::counter_moves_away:
            return ClueWords{
                fmt::format("`{}` moves {} away from the end that `{}` sets", clue.other, clue.name, clue.code),
                "Turn the step round, or the test."};
        default: return std::nullopt;
    }
}

}  // namespace

std::optional<ClueWords> code_clue_words(const Clue& clue) {
    for (const auto group : {statement_clue_words, loop_clue_words}) {
        if (std::optional<ClueWords> words = group(clue)) return words;
    }
    return std::nullopt;
}

}  // namespace kgrade
