// A small kernel, and findings as the emulator would make them in it.
#pragma once

#include "tests/clues/study.hpp"

namespace kgrade::testing {

inline const KernelLaunch two_blocks{"total", {2}, {8}};
inline const Storage grid{StorageKind::argument, "grid", {5, 3}};
inline const Storage sums{StorageKind::argument, "sums", {5}};
inline const Storage tile{StorageKind::shared, "tile", {8}};

/// `body` starts on line 4. The kernel has names of its own for all that it is given.
inline std::string kernel_with(const std::string& body) {
    return "__global__ void total(const float* in, float* out, int h, int w) {\n"
           "    __shared__ float tile[8];\n"
           "    const int t = threadIdx.x, r = blockIdx.x * blockDim.x + t;\n" +
           body +
           "\n}\nvoid solve(const float* grid, float* sums, int rows, int cols) {\n"
           "    total<<<2, 8>>>(grid, sums, rows, cols);\n}\n";
}

inline Actor thread(std::uint32_t number, Action action) { return {{number % 8, 0, 0}, {number / 8, 0, 0}, action}; }

inline Finding overrun(const Storage& storage, std::int64_t element, std::uint32_t by, int on = 4) {
    return {
        .cause = element < 0 ? Cause::before_the_start : Cause::past_the_end,
        .subject = {.launch = two_blocks, .actor = thread(by, Action::read), .storage = storage, .element = element},
        .where = line(on)};
}

inline Finding race(const Storage& storage, Actor later, int on, Actor earlier, int earlier_on) {
    return {.cause = later.block == earlier.block ? Cause::race_within_warp : Cause::race_between_blocks,
            .subject = {two_blocks, later, earlier, storage, 1},
            .where = line(on),
            .related = line(earlier_on)};
}

inline std::string clue_in(const std::string& body, const Finding& finding) {
    return first_clue(kernel_with(body), {finding});
}

inline Finding unset_on(int number, UnsetKind kind, const std::string& name = "tile") {
    return {.cause = Cause::unset_output,
            .subject = {.launch = two_blocks, .actor = thread(0, Action::read)},
            .evidence = UnsetValue{.kind = kind, .name = name, .where = line(number)},
            .where = line(number)};
}

inline std::string said_in(const std::string& body, const Finding& finding) {
    return words_for(studied(kernel_with(body), {finding}).at(0)).message;
}

}  // namespace kgrade::testing
