// The steps from a slow kernel to a fast one, and the faults that such steps mend.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace kgrade {

/// Something that a kernel does and need not. The model can say what the time would be without it.
enum class Waste {
    scattered_loads,   ///< A warp's global loads touch more lines and sectors than their bytes need.
    scattered_stores,  ///< The same of its stores.
    bank_conflicts,
    repeated_loads,    ///< Several threads of a block load the same global data. Without: once, into shared memory.
    operand_loads,     ///< Few multiply-adds for each load, shared or cached. Without: a quarter of those loads.
    narrow_accesses,   ///< Four bytes or fewer at a time. Without: sixteen, by a quarter of the requests.
    serial_loads,      ///< A warp has few global loads in flight. Without: four times as many.
    few_blocks,        ///< The grid cannot fill the card. Without: the same work, spread over all of it.
    last_wave,         ///< The grid fills the card, but its last wave does not.
    small_blocks,      ///< Blocks of under 128 threads. Without: the same warps in blocks of 256.
    short_blocks,      ///< Each thread does very little. Without: four times the work in a quarter of the threads.
    idle_blocks,       ///< Blocks that touch no global memory.
    idle_lanes,        ///< Warps run with some lanes off.
    low_occupancy,     ///< Registers or shared memory keep warps off the multiprocessor.
    barriers,          ///< Without: no warp waits for another.
    atomics,           ///< Without: one for each block.
    float64,           ///< Without: the same arithmetic in float32.
    divisions,         ///< Integer divisions and remainders by a variable.
    local_memory,      ///< Spills, and arrays that are indexed at run time.
    repeated_traffic,  ///< The same bytes cross from device memory more than once.
    many_launches,     ///< Without: one launch.
    repeated_stores,   ///< A running sum lies in global memory. Without: each element is stored once.
    varied_constants,  ///< A warp's threads read different addresses of constant memory. Without: through L1.
    index_arithmetic,  ///< Counting, guards and addresses are most of the instructions. Without: loops unrolled.
};

constexpr auto stored_names(Waste) {
    return std::array{"scattered_loads", "scattered_stores", "bank_conflicts",   "repeated_loads",  "operand_loads",
                      "narrow_accesses", "serial_loads",     "few_blocks",       "last_wave",       "small_blocks",
                      "short_blocks",    "idle_blocks",      "idle_lanes",       "low_occupancy",   "barriers",
                      "atomics",         "float64",          "divisions",        "local_memory",    "repeated_traffic",
                      "many_launches",   "repeated_stores",  "varied_constants", "index_arithmetic"};
}

/// What a kernel's threads do for each element of the outputs, in the first timed case.
struct RungWork {
    double instructions = 0;
    double global_loads = 0;
    double shared_loads = 0;
};

/// One step towards a fast kernel, with the ratio that its example reaches.
struct Rung {
    std::string example;
    double ratio = 0;
    std::string idea;
    std::vector<Waste> removes;  ///< The idea is offered only to a kernel that loses time to one of these.
    std::optional<RungWork> per_output;
};

}  // namespace kgrade
