#pragma once

#include <string>

namespace kgrade {

/// All that the model knows of a card. A cycle is a multiprocessor's, and a GB is 10^9 bytes.
struct CardDescription {
    std::string name;  ///< As an estimate calls it: "h100".

    // As the driver reports them.
    int architecture = 0;  ///< 90 for sm_90.
    int multiprocessors = 0;
    int threads_per_multiprocessor = 0;
    int blocks_per_multiprocessor = 0;
    int shared_per_multiprocessor = 0;
    int shared_reserved_per_block = 0;
    int l2_bytes = 0;

    double clock_ghz = 0;  ///< Under load.

    // What one multiprocessor finishes in a cycle, with all of its warps busy.
    double float32_lanes = 0;           ///< Multiply-adds.
    double float64_lanes = 0;           ///< Multiply-adds.
    double half_tensor_lanes = 0;       ///< Multiply-adds of `mma` on halves. Zero without tensor cores.
    double shared_bytes_per_cycle = 0;  ///< Loaded without conflicts.

    // The whole card's, for coalesced 16-byte accesses.
    double dram_read_gbs = 0;
    double dram_write_gbs = 0;
    double dram_copy_gbs = 0;  ///< Bytes read plus bytes written.
    double l2_read_gbs = 0;    ///< From a buffer of a quarter of L2, past L1.

    // From one load to the next in a chain of one thread, on an idle card.
    double shared_latency_cycles = 0;
    double l1_latency_cycles = 0;
    double l2_latency_cycles = 0;
    double dram_latency_cycles = 0;

    /// Between one block and the next on a multiprocessor, in a long grid of empty blocks of 32 threads.
    double block_start_cycles = 0;
    /// For each of many empty launches that are queued in one stream.
    double launch_microseconds = 0;
    /// Between float `atomicAdd`s on one address, when lane 0 of every warp makes one and ignores the result.
    double same_address_atomic_ns = 0;
};

}  // namespace kgrade
