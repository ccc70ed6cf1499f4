#include <fmt/core.h>

#include "report/words/groups.hpp"
#include "report/words/names.hpp"

namespace kgrade {
namespace {

/// Completes "the emulator does not support ".
std::string missing_feature(const EmulatorGap& gap) {
    switch (gap.feature) {
        case Feature::instruction: return "the instruction " + gap.name;
        case Feature::directive: return "the directive " + gap.name;
        case Feature::operand: return "the operand " + gap.name;
        case Feature::function: return fmt::format("calling {} in a kernel", gap.name);
        case Feature::variable: return "the variable " + gap.name;
        case Feature::kernel_without_ptx: return fmt::format("the kernel {}, which has no PTX", gap.name);
        case Feature::partial_matrix_instruction: return "a matrix instruction that only part of a warp runs";
        case Feature::memory_touched: return "touching more than 1 GiB of device memory";
        case Feature::resident_registers: return "this many registers in resident blocks";
        case Feature::recursion_in_many_threads: return "recursion this deep in so many threads";
        case Feature::shared_memory_size: return "this much shared memory";
        case Feature::stack_frame_size: return "a stack frame of more than 512 KiB";
        case Feature::kernel_length: return "a kernel of more than a million instructions";
        case Feature::call_nesting: return "calls nested more than 1000 deep";
        case Feature::call_length:
            return fmt::format("a call of more than {} million warp instructions", gap.limit / 1'000'000);
        case Feature::statement: break;
    }
    return "this PTX";
}

}  // namespace

std::optional<FindingWords> stopped_kernel_words(const Finding& finding) {
    const std::string thread = actor_name(finding.subject);
    const char* check_the_loop =
        "Check that the loop's variable moves towards its bound on every pass, and that its step cannot be zero.";
    switch (finding.cause) {
        case Cause::endless_loop: return FindingWords{thread + " is in a loop that never ends", check_the_loop};
        case Cause::instruction_limit:
            return FindingWords{thread + " is still in this loop at the emulator's instruction limit", check_the_loop};
        case Cause::waits_for_nobody:
            return FindingWords{thread + " waits for a value that no running thread will write",
                                "Check that the flag or lock is reset before the launch, and released on every path."};
        case Cause::waits_for_unstarted_blocks:
            return FindingWords{thread + " waits for blocks that cannot start until others finish",
                                "A card holds only so many blocks at once. To wait for all of them, end the kernel and "
                                "launch another."};
        case Cause::trap:
            return FindingWords{thread + " stops the kernel with a trap",
                                "Besides __trap(), the compiler emits one for code that it knows to be undefined, such "
                                "as a function that ends without returning its value."};
        case Cause::failed_assert:
            return FindingWords{fmt::format("{} fails assert({})", thread, evidence_of<Quote>(finding).text),
                                "The condition must hold for every size that the assignment allows."};
        case Cause::stack_overflow:
            return FindingWords{
                fmt::format("{} overflows its stack, {} calls deep", thread, evidence_of<Amount>(finding).value),
                "Check that the recursion reaches its base case. A thread's stack is small, so prefer a loop."};
        case Cause::bad_function_pointer:
            return FindingWords{
                thread + " calls through a pointer that is not to a __device__ function",
                "Take the address of a __device__ function in device code: in host code it means nothing."};
        case Cause::emulator_gap: {
            const auto& gap = evidence_of<EmulatorGap>(finding);
            std::string hint = "That is no fault in the kernel, but only a GPU can judge it.";
            if (gap.feature == Feature::partial_matrix_instruction) {
                hint = "CUDA leaves that undefined: all 32 threads of a warp must make the call together.";
            }
            if (gap.feature == Feature::call_length) hint += " Check that no grid is far larger than its data.";
            return FindingWords{"the emulator does not support " + missing_feature(gap), hint, gap.syntax_error};
        }
        default: return std::nullopt;
    }
}

}  // namespace kgrade
