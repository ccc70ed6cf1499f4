#include <fmt/core.h>

#include "report/words/clues.hpp"
#include "result/signs.hpp"

namespace kgrade {
namespace {

std::optional<ClueWords> syntax_clue_words(const Clue& clue) {
    const std::string& name = clue.name;
    switch (clue.sign) {
        case Sign::full_width_mark:
            return ClueWords{fmt::format("this line has a full-width '{}' where '{}' belongs", clue.code, clue.other),
                             "Type it again with the input method set to English."};
        case Sign::typeset_mark:
            return ClueWords{fmt::format("this line has the character '{}' where '{}' belongs", clue.code, clue.other),
                             "Slides, word processors and input methods put in marks that only look like ASCII. Type "
                             "it again."};
        case Sign::unclosed_brace:
            return ClueWords{"a '}' is missing; by the indentation, it is the one for the '{' on this line"};
        case Sign::unopened_brace:
            return ClueWords{
                "there is one '}' too many, or a '{' too few; by the indentation, this '}' has no partner"};
        case Sign::missing_semicolon: return ClueWords{"a ';' is missing at the end of this line"};
        case Sign::misspelt_name:
            return ClueWords{fmt::format("{} is not defined; did you mean {}?", name, clue.other)};
        case Sign::out_of_scope:
            return ClueWords{
                fmt::format("{} is declared on line {}, in a block or a loop that has ended", name, clue.where.line),
                "Declare it before that block, or move this use into it."};
        case Sign::defined_too_late:
            return ClueWords{fmt::format("{} is used before it is declared on line {}", name, clue.where.line),
                             "Move that above its first use."};
        case Sign::variable_of_other_function:
            return ClueWords{fmt::format("{} belongs to another function, and this kernel has none of that name", name),
                             "Declare it in the kernel, or pass it in as a parameter."};
        case Sign::macro_with_punctuation:
            return ClueWords{fmt::format("{} is pasted in as `{}`", name, clue.code),
                             "A #define takes neither an '=' nor a ';'."};
        case Sign::array_of_variable_size:
            return ClueWords{fmt::format("the size of {} must be known to the compiler", name),
                             "Use a constexpr size, or a buffer from cudaMalloc."};
        case Sign::star_of_first_name:
            return ClueWords{fmt::format("{} is no pointer, since a * belongs only to the name that follows it", name),
                             "Give each name its own, as in float *a, *b."};
        case Sign::flat_array:
            return ClueWords{fmt::format("{} is a flat array, and takes one index", name),
                             fmt::format("Write {}[row * columns + column].", name)};
        case Sign::writes_const:
            return ClueWords{fmt::format("{} is const, so it cannot be written", name),
                             "Inputs are read-only. Results go to an output, a variable or a buffer of your own."};
        case Sign::void_pointer_needs_cast:
            return ClueWords{"", "Unlike C, C++ needs a cast there, as in (float*)malloc(bytes)."};
        case Sign::newer_language:
            return ClueWords{
                fmt::format("this use of {} needs C++20 or later, and the source is compiled as C++17", name)};
        case Sign::samples_header:
            return ClueWords{fmt::format("{} comes with NVIDIA's samples, and is no part of the CUDA Toolkit", name),
                             "Remove it, and call CUDA's functions directly: kgrade reports a call that fails."};
        case Sign::windows_header:
            return ClueWords{fmt::format("{} is a header for Windows, and the source is compiled on Linux", name),
                             "Remove it, and whatever uses it."};
        default: return std::nullopt;
    }
}

std::optional<ClueWords> cuda_clue_words(const Clue& clue) {
    const std::string& name = clue.name;
    switch (clue.sign) {
        case Sign::lacks_global:
            return ClueWords{fmt::format("{} is launched with <<<...>>>, but is not declared __global__", name),
                             fmt::format("A kernel starts with __global__ void {}(...).", name)};
        case Sign::kernel_needs_launch:
            return ClueWords{"a __global__ function is called without <<<grid, block>>>",
                             "Host code launches a kernel so. A function that a kernel calls is __device__ instead."};
        case Sign::kernel_returns_value:
            return ClueWords{"a kernel must return void", "It gives its results by storing them through a pointer."};
        case Sign::launch_brackets:
            return ClueWords{"a launch takes three angle brackets on each side", "Write kernel<<<grid, block>>>(...)."};
        case Sign::host_function_in_kernel:
            return ClueWords{fmt::format("device code calls {}, which is a host function", name),
                             "Mark a function of your own __device__. Most of the standard library is for the host "
                             "alone, but kernels have printf, min, max and the functions of <cmath>."};
        case Sign::host_variable_in_kernel:
            return ClueWords{fmt::format("device code uses {}, which exists only on the host", name),
                             "Pass its value to the kernel, or declare it __constant__ or __device__."};
        case Sign::device_function_on_host:
            return ClueWords{fmt::format("host code calls {}, which only device code can", name),
                             "A function is host code unless it is marked __global__ or __device__."};
        case Sign::coordinate_on_host:
            return ClueWords{
                fmt::format("{} uses {}, but is host code, which has no threads or blocks", clue.other, name),
                "Code for many threads goes in a __global__ function, which is launched with "
                "<<<grid, block>>>."};
        case Sign::coordinate_without_axis:
            return ClueWords{fmt::format("{} is not followed by .x, .y or .z", name),
                             "It has one number for each axis, and they are named in lower case."};
        case Sign::shared_with_initialiser:
            return ClueWords{"a __shared__ variable cannot be given a value where it is declared",
                             "Let threads store its first values, and then call __syncthreads()."};
        case Sign::shared_of_variable_size:
            return ClueWords{fmt::format("the size of __shared__ {} must be known to the compiler", name),
                             "Use a #define or a constexpr. Or declare it extern, with empty brackets, and give its "
                             "bytes at the launch: <<<grid, block, bytes>>>."};
        case Sign::atomic_without_address:
            return ClueWords{fmt::format("{} needs the address of what it changes", name),
                             fmt::format("Write {}(&array[index], value).", name)};
        case Sign::atomic_of_other_type:
            return ClueWords{"", fmt::format("{} exists only for some types, such as int and unsigned int, and its "
                                             "first argument must point at one that is not const.",
                                             name)};
        case Sign::removed_call:
            if (!name.starts_with("__")) return ClueWords{name + " is no longer in CUDA", "Use cudaDeviceSynchronize."};
            return ClueWords{
                name + " is no longer in CUDA for today's cards",
                fmt::format("Use {}_sync, with a mask of lanes such as 0xffffffff as its first argument.", name)};
        default: return std::nullopt;
    }
}

std::optional<ClueWords> warning_clue_words(const Clue& clue) {
    const std::string& name = clue.name;
    switch (clue.sign) {
        case Sign::used_before_set:
            return ClueWords{"", fmt::format("Until something sets it, {} holds garbage, not zero.", name)};
        case Sign::symbol_used_by_host:
            return ClueWords{"", fmt::format("Host code reaches only a stand-in for {}, which kernels never see. Use "
                                             "cudaMemcpyToSymbol or cudaMemcpyFromSymbol.",
                                             name)};
        case Sign::missing_return: return ClueWords{"", "Every path through the function must return a value."};
        case Sign::unsigned_never_negative:
            return ClueWords{"",
                             "An unsigned number is never negative: below 0 it wraps round to a huge one. "
                             "threadIdx and blockIdx are unsigned too. Put the value in an int, and test that."};
        case Sign::assignment_as_test: return ClueWords{"", "A single = stores the value. Compare with ==."};
        case Sign::no_effect: return ClueWords{"", "Its value is worked out and then dropped."};
        case Sign::comma_for_dim3:
            return ClueWords{
                fmt::format("`{}` is only its last number, since a comma drops what stands before it", clue.code),
                fmt::format("For a size with several axes, write dim3{}.", clue.code)};
        case Sign::call_without_parentheses:
            return ClueWords{fmt::format("{} is named, but not called", name), fmt::format("Write {}().", name)};
        case Sign::undefined_by_warning:
            return ClueWords{"", "C++ leaves the outcome undefined, so the compiler may do anything with it."};
        default: return std::nullopt;
    }
}

}  // namespace

std::optional<ClueWords> compiler_clue_words(const Clue& clue) {
    for (const auto group : {syntax_clue_words, cuda_clue_words, warning_clue_words}) {
        if (std::optional<ClueWords> words = group(clue)) return words;
    }
    return std::nullopt;
}

}  // namespace kgrade
