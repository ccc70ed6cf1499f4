#include <fmt/core.h>

#include "report/words/clues.hpp"
#include "result/signs.hpp"
#include "system/text.hpp"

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
        case Sign::unpaired_bracket:
            return ClueWords{fmt::format("a '{}' on this line has no '{}' to go with it", clue.code, clue.other)};
        case Sign::commas_in_for:
            return ClueWords{"the three parts of a for are separated by ';', and not by ','",
                             "Write for (int i = 0; i < n; i++)."};
        case Sign::test_without_parentheses:
            return ClueWords{fmt::format("what follows `{}` must be in parentheses", name), ""};
        case Sign::stray_else:
            return ClueWords{"this else does not follow straight after an if and its one statement",
                             "Put braces round all that the if governs, and no ';' after its test or its '}'."};
        case Sign::letters_after_number:
            return ClueWords{"a number on this line has letters after it that C++ does not know",
                             "A product needs its *, as in 2 * n, and a float its point, as in 2.0f."};
        case Sign::undeclared_name:
            return ClueWords{fmt::format("{} is not declared at this point", name),
                             "Check its spelling. A variable of your own needs a declaration, with its type, above "
                             "its first use, and a name from a library needs its #include."};
        case Sign::unknown_qualifier:
            return ClueWords{"a name before a '::' on this line is not that of a namespace or a class",
                             "Check its spelling, and that its header is included."};
        case Sign::declared_twice:
            return ClueWords{fmt::format("{} is declared a second time here", name),
                             "To change the first one, leave out the type. For another variable, take another name."};
        case Sign::needs_header:
            return ClueWords{
                fmt::format("{} comes from <{}>, which is not included", name, clue.code),
                fmt::format("Put #include <{}> at the top{}.", clue.code,
                            clue.other.empty() ? "" : fmt::format(", and write {}::{}", clue.other, name))};
        case Sign::needs_namespace:
            return ClueWords{fmt::format("{} is in the namespace {}, which is not named here", name, clue.other),
                             fmt::format("Write {0}::{1}, or put `using namespace {0};` after the #include lines.",
                                         clue.other, name)};
        case Sign::needs_alias:
            return ClueWords{"cg is the usual short name for cooperative_groups, but nothing declares it",
                             "Put `namespace cg = cooperative_groups;` after #include <cooperative_groups.h>."};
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
                             "If it is a variable of your own or an output, drop the const. An input is read-only."};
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
        case Sign::malformed_launch:
            return ClueWords{fmt::format("this launch does not have the form {}<<<grid, block>>>(arguments)", name),
                             "First comes the number of blocks, then the threads of one, and the arguments last."};
        case Sign::launch_in_kernel:
            return ClueWords{"device code launches a kernel here, and this build lets only host code do that",
                             "Launch the kernels one after another from the host, or make this one a __device__ "
                             "function and call it."};
        case Sign::symbol_in_function:
            return ClueWords{fmt::format("a {} variable cannot be declared inside a function", name),
                             "Move it to the top of the file. The host fills it with cudaMemcpyToSymbol."};
        case Sign::shared_on_host:
            return ClueWords{"a __shared__ variable is declared in host code",
                             "Declare it in the kernel that uses it. A function is host code unless it is marked "
                             "__global__ or __device__."};
        case Sign::host_function_in_kernel:
            if (name.starts_with("cuda")) {
                return ClueWords{fmt::format("device code calls {}, which is for the host", name),
                                 "Make the call in host code, around the launch. In a kernel, __syncthreads() waits "
                                 "for the block's threads."};
            }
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
        case Sign::atomic_on_pointer:
            return ClueWords{fmt::format("{} is given &{}, but {} is a pointer already", name, clue.other, clue.other),
                             "Drop the &, or give it an index."};
        case Sign::atomic_of_other_type:
            return ClueWords{
                fmt::format("there is no {} for the types of these arguments", name),
                "Each atomic exists only for some types: most for int and unsigned int, but none for char, "
                "and atomicMax and atomicMin not for float. Its first argument must point at one of "
                "them that is not const."};
        case Sign::standard_function_in_kernel:
            return ClueWords{fmt::format("device code calls the standard library's {}, which is for the host", name),
                             fmt::format("Write plain {}, with no std:: before it: CUDA has its own.", name)};
        case Sign::coordinate_assigned:
            return ClueWords{fmt::format("{} is set by the launch, and cannot be changed", name),
                             "To compare it, write ==. To count on from it, copy it to a variable. Sizes are given in "
                             "<<<grid, block>>>."};
        case Sign::number_as_dim3:
            return ClueWords{fmt::format("{} is a single int, but is given several numbers", name),
                             "A size with several axes has the type dim3."};
        case Sign::dim3_as_number:
            return ClueWords{"a dim3 stands where a single number belongs",
                             "Keep it in a dim3 variable, or take one of its .x, .y and .z."};
        case Sign::removed_call:
            if (!name.starts_with("__")) return ClueWords{name + " is no longer in CUDA", "Use cudaDeviceSynchronize."};
            return ClueWords{
                name + " is no longer in CUDA for today's cards",
                fmt::format("Use {}_sync, with a mask of lanes such as 0xffffffff as its first argument.", name)};
        default: return std::nullopt;
    }
}

std::optional<ClueWords> declaration_clue_words(const Clue& clue) {
    const std::string& name = clue.name;
    switch (clue.sign) {
        case Sign::entry_is_kernel:
            return ClueWords{fmt::format("{} is declared __global__, but must be a host function", name),
                             "Remove the __global__. It runs on the host, and launches your kernels."};
        case Sign::declared_without_type:
            return ClueWords{fmt::format("{} is declared with no type", name),
                             "Put one, such as float, before its name."};
        case Sign::declared_without_size:
            return ClueWords{
                fmt::format("{} is declared with empty brackets, where a size belongs", name),
                "Give each axis a constant size. Only an extern __shared__ array has none, and it has one axis."};
        case Sign::no_such_fragment:
            return ClueWords{"there is no fragment with these arguments",
                             "The usual ones are <matrix_a, 16, 16, 16, half, row_major>, the same for matrix_b, and "
                             "<accumulator, 16, 16, 16, float>."};
        case Sign::arrays_too_large:
            return ClueWords{
                fmt::format("the {} variables take {} bytes, and at most {} are allowed", name, clue.value, clue.bound),
                "Make them smaller, and take the data a piece at a time."};
        default: return std::nullopt;
    }
}

std::string mismatch_of_types(const Clue& clue) {
    if (clue.name.empty()) return fmt::format("this line gives a `{}` where a `{}` belongs", clue.code, clue.other);
    return fmt::format("argument {} of {} has the type `{}`, where it takes `{}`", clue.value, clue.name, clue.code,
                       clue.other);
}

std::optional<ClueWords> call_clue_words(const Clue& clue) {
    const std::string& name = clue.name;
    const std::string in_order = name.empty() ? "" : " Check the order of the arguments too.";
    switch (clue.sign) {
        case Sign::wrong_argument_count:
            return ClueWords{
                fmt::format("{} is given {}, but takes {}", name, counted(clue.value, "argument"), clue.bound),
                fmt::format("Its form is {}({}).", name, clue.code)};
        case Sign::arguments_fit_no_form:
            return ClueWords{fmt::format("these arguments do not fit {}({})", name, clue.code),
                             "Check their order and their types."};
        case Sign::arguments_of_two_types:
            return ClueWords{fmt::format("{} cannot choose a type for these two arguments", name),
                             fmt::format("Cast them to one type, as in {}((int)a, (int)b).", name)};
        case Sign::template_fits_no_call:
            return ClueWords{fmt::format("this call fits no form of the template {}", name),
                             "Check the number and the types of its arguments. What the compiler cannot work out from "
                             "them, such as a size, goes in <...> after the name."};
        case Sign::types_in_call:
            return ClueWords{fmt::format("the call of {} has types before its arguments", name),
                             "Types belong in a function's definition. A call gives only the values."};
        case Sign::drops_const:
            return ClueWords{mismatch_of_types(clue) + ", so read-only data would become writable",
                             "If it is only read, make the pointer that receives it const too. If it is written or "
                             "freed, this is the wrong array." +
                                 in_order};
        case Sign::value_for_pointer:
            return ClueWords{mismatch_of_types(clue) + ": a single value in place of a pointer",
                             "An array's name is a pointer, name[index] is one element, and &name[index] points at "
                             "that." +
                                 in_order};
        case Sign::pointer_for_value:
            return ClueWords{mismatch_of_types(clue) + ": a pointer in place of a single value",
                             "For one element, give the array all its indices. To hold a pointer, a declaration "
                             "needs a *." +
                                 in_order};
        case Sign::pointer_to_pointer:
            return ClueWords{mismatch_of_types(clue) + ": a pointer to a pointer, which is one * too many",
                             "If there is an & before it, remove that. If it is declared with two *s, give it an "
                             "index, or declare it with one."};
        case Sign::pointer_of_other_type:
            return ClueWords{mismatch_of_types(clue) + ", and they point at different types",
                             "Declare both with the type of the data. A cast converts no values, and suits only "
                             "reading the same bytes in wider pieces, as with float4." +
                                 in_order};
        default: return std::nullopt;
    }
}

ClueWords subscript_count_words(const Clue& clue) {
    if (clue.bound == 0) {
        return {fmt::format("{} is a single value, and takes no index", clue.name),
                "If it is meant to be an array, its declaration needs a * or a size."};
    }
    if (clue.value == 0) {
        return {fmt::format("{} is a whole array, but is used as a single value", clue.name),
                fmt::format("Pick one element, as in {}[index].", clue.name)};
    }
    return {fmt::format("{} takes {}, but is given {}", clue.name, counted(clue.bound, "subscript"), clue.value),
            "Give it one pair of brackets for each that its declaration has."};
}

std::optional<ClueWords> operand_clue_words(const Clue& clue) {
    constexpr const char* whole_numbers =
        "An index, and each side of %, ^, &, | or a shift, must be a whole number. Use an int, or cast to one. For "
        "floats there are fmodf and powf: ^ is no power.";
    const std::string& name = clue.name;
    switch (clue.sign) {
        case Sign::wrong_subscript_count: return subscript_count_words(clue);
        case Sign::array_assigned:
            return ClueWords{fmt::format("{} is an array, and = cannot copy to one", name),
                             clue.value == 1 ? fmt::format("Use cudaMemcpyToSymbol({}, from, bytes).", name)
                                             : "Copy the elements one by one."};
        case Sign::array_without_members:
            return ClueWords{fmt::format("{} is a plain array or pointer, and has no members", name),
                             "If its length is needed, pass that as a parameter."};
        case Sign::variable_called:
            return ClueWords{fmt::format("{} is a variable, but the '(' after it calls it as a function", name),
                             "An index goes in square brackets, and a product needs its *."};
        case Sign::vector_without_operators:
            return ClueWords{fmt::format("{} holds one of CUDA's vector types, which have no arithmetic", name),
                             "Work on each member by itself: .x, .y and so on."};
        case Sign::half_mixed_with_other_type:
            return ClueWords{
                fmt::format("{} holds a 16-bit type, and the compiler cannot choose a conversion here", name),
                "Give both sides one type with a cast, such as (float)."};
        case Sign::real_for_whole_number:
            return ClueWords{fmt::format("{} holds floating point, where a whole number is needed", name),
                             whole_numbers};
        case Sign::needs_whole_number:
            return ClueWords{"a value on this line is not a whole number, where one is needed", whole_numbers};
        case Sign::needs_constant:
            return ClueWords{"a value on this line must be known to the compiler, but is not a constant",
                             "An array's size, a template's argument and a constexpr can use only numbers, #defines "
                             "and other constants."};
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
        case Sign::comma_in_index:
            return ClueWords{
                fmt::format("the index `{}` is only its last part, since a comma drops what stands before it",
                            clue.code),
                "A flat array takes one index, row * columns + column. One that is declared with two axes takes "
                "[row][column]."};
        case Sign::call_without_parentheses:
            return ClueWords{fmt::format("{} is named, but not called", name), fmt::format("Write {}().", name)};
        case Sign::used_before_allocated:
            return ClueWords{
                fmt::format("the pointer {} is used here before anything has allocated memory for it", name),
                fmt::format("Call cudaMalloc(&{}, bytes) first, if it is for the device.", name)};
        case Sign::value_never_used:
            return ClueWords{fmt::format("{} is given a value, but nothing uses it", name),
                             "If the result should depend on it, look for the line that lacks it."};
        case Sign::comma_in_test:
            return ClueWords{
                fmt::format("`{}` tests only its last part, since a comma drops what stands before it", clue.code),
                "Join the tests with && or ||."};
        case Sign::step_without_store:
            return ClueWords{
                fmt::format("the loop's step `{}` does not change {}, since its value is not stored", clue.code, name),
                "Put an = after the operator, as in += or *=."};
        case Sign::undefined_by_warning:
            return ClueWords{"", "C++ leaves the outcome undefined, so the compiler may do anything with it."};
        default: return std::nullopt;
    }
}

}  // namespace

std::optional<ClueWords> compiler_clue_words(const Clue& clue) {
    for (const auto group : {syntax_clue_words, cuda_clue_words, declaration_clue_words, call_clue_words,
                             operand_clue_words, warning_clue_words}) {
        if (std::optional<ClueWords> words = group(clue)) return words;
    }
    return std::nullopt;
}

}  // namespace kgrade
