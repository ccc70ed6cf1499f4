#pragma once

#include "system/stored_names.hpp"

namespace kgrade {

/// What an assignment can require of a kernel, and the emulator can see it use.
enum class Technique {
    shared_memory,
    constant_memory,
    warp_shuffle,
    atomics,
    vector_loads,
    barriers,
    parallel_threads,
    tensor_cores,
    streams,
};

constexpr auto stored_names(Technique) {
    return std::array{"shared_memory", "constant_memory",  "warp_shuffle", "atomics", "vector_loads",
                      "barriers",      "parallel_threads", "tensor_cores", "streams"};
}

}  // namespace kgrade
