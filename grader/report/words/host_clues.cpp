#include <fmt/core.h>

#include "report/words/clues.hpp"
#include "result/signs.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

ClueWords host_use_words(const Clue& clue) {
    if (clue.other.empty()) {
        return {fmt::format("{} points to device memory, but this line runs on the host", clue.name),
                clue.value == 1 ? "Do this step in a kernel. A value that the host has already can be sent with "
                                  "cudaMemcpy, and zeros with cudaMemset."
                                : "Fetch the value with cudaMemcpy, or do this step in a kernel."};
    }
    const char* counterpart = clue.other == "memset"   ? "cudaMemset"
                              : clue.other == "memcpy" ? "cudaMemcpy"
                                                       : "cudaFree, for a buffer that you allocated";
    return {fmt::format("{} points to device memory, but {} is for the host's", clue.name, clue.other),
            fmt::format("Use {}.", counterpart)};
}

std::optional<ClueWords> pointer_clue_words(const Clue& clue) {
    const std::string order = "The order is cudaMemcpy(to, from, bytes, kind). ";
    switch (clue.sign) {
        case Sign::host_memory_as_argument:
            return ClueWords{fmt::format("the launch passes {}, which is in the host's memory", clue.name),
                             "Pass a buffer from cudaMalloc, and move the data with cudaMemcpy."};
        case Sign::null_as_argument:
            return ClueWords{fmt::format("the launch passes {}, which nothing has allocated", clue.name),
                             fmt::format("Call cudaMalloc(&{}, bytes) first.", clue.name)};
        case Sign::kind_says_device:
            return ClueWords{
                fmt::format("{} is in the host's memory, but {} says that it is on the device", clue.name, clue.code),
                "The kind names where the data comes from, and then where it goes. Mend the kind, or the pointer."};
        case Sign::device_pointer_on_host: return host_use_words(clue);
        case Sign::freed_too_early:
            return ClueWords{
                fmt::format("{} is freed on line {}, before line {} uses it", clue.name, clue.where.line, clue.value),
                "Call cudaFree only after the last launch or copy that uses the buffer."};
        case Sign::pointer_assigned:
            return ClueWords{fmt::format("`{}` copies only the pointer, and none of the data that {} points at",
                                         clue.code, clue.other),
                             fmt::format("Use cudaMemcpy({}, {}, bytes, kind).", clue.name, clue.other)};
        case Sign::upload_called_download:
            return ClueWords{fmt::format("this copies from {} on the host to {} on the device, but says DeviceToHost",
                                         clue.other, clue.name),
                             order + "To fetch a result, swap the two. To send data to the device, change the kind."};
        case Sign::download_called_upload:
            return ClueWords{fmt::format("this copies from {} on the device to {} on the host, but says HostToDevice",
                                         clue.other, clue.name),
                             order + "To fetch a result, change the kind. To send data to the device, swap the two."};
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
        case Sign::count_rounds_to_zero:
            return ClueWords{
                fmt::format("the grid is worked out from `{}`, and {} / {} is 0", clue.code, clue.value, clue.bound),
                "If this launch has to deal with what that division leaves over, give it at least one block, and "
                "enough threads for that. If not, skip it when it has no work."};
        case Sign::block_follows_data:
            return ClueWords{
                fmt::format("the block's size, `{}`, grows with the data", clue.code),
                "A block holds at most 1024 threads in all. Give it a fixed size. If each thread has an output of its "
                "own, let the grid grow: (size + block - 1) / block. If they share one, let each loop over its part."};
        case Sign::shared_follows_data:
            return ClueWords{fmt::format("the size of the shared memory, `{}`, depends on the data", clue.code),
                             "A block gets 48 KB, unless cudaFuncSetAttribute allows it more. Give it a fixed size, "
                             "and take the data a piece at a time."};
        case Sign::launch_falls_short:
            return ClueWords{fmt::format("this launch of {} has a fixed size, whose threads take only the first {} of "
                                         "its elements, but `{}` grows with the data and comes to {}",
                                         clue.name, clue.bound, clue.code, clue.value),
                             "Let the threads loop over all of them, or launch more blocks and combine their results "
                             "in a further step."};
        case Sign::block_lacks_axis:
            return ClueWords{fmt::format("the kernel uses {}, but the block `{}` has no such axis, so that is always 0",
                                         clue.name, clue.code),
                             "A single number gives threads along x alone. Give the block and the grid a figure for "
                             "each axis, as in dim3 block(16, 16)."};
        case Sign::grid_lacks_axis:
            return ClueWords{
                fmt::format("the kernel uses {}, but the grid `{}` has no such axis, so that is always 0", clue.name,
                            clue.code),
                fmt::format("Blocks are not spread over the axes for you. Give the grid a figure for each, as in "
                            "dim3 grid(along_x, along_y{}), with enough blocks for the whole range that `{}` tests.",
                            clue.name.ends_with('z') ? ", along_z" : "", clue.other)};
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
        case Sign::size_is_not_arrays:
            return ClueWords{fmt::format("{} is given `{}`, which comes to {} bytes where {} has {}", call, clue.code,
                                         clue.value, clue.name, clue.bound),
                             fmt::format("The size of {0} is its number of elements times sizeof(*{0}).", clue.name)};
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

}  // namespace

std::optional<ClueWords> host_clue_words(const Clue& clue) {
    for (const auto group : {pointer_clue_words, launch_clue_words, host_call_clue_words}) {
        if (std::optional<ClueWords> words = group(clue)) return words;
    }
    return std::nullopt;
}

}  // namespace kgrade
