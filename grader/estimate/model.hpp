// The model's mechanisms, each of which has a file of its own. Times are in cycles of a multiprocessor.
#pragma once

#include <array>
#include <initializer_list>
#include <vector>

#include "device/counts.hpp"
#include "estimate/card_description.hpp"
#include "estimate/fitted.hpp"
#include "result/estimate.hpp"

namespace kgrade {

/// A launch on a card.
struct CardLaunch {
    const LaunchCounts& counts;
    const CardDescription& card;
    const Fitted& fitted;
    bool starts_cold = true;   ///< If not, all that it touches is in L2 already.
    std::uint64_t series = 1;  ///< How many launches the call has with this kernel, grid and block.

    [[nodiscard]] CardLaunch with(const LaunchCounts& other) const {
        return {other, card, fitted, starts_cold, series};
    }
};

/// The time that several things take when they overlap, but not perfectly. With an `overlap` of 1 it is their sum, and
/// the larger that is, the nearer it comes to their greatest.
double overlapped(double overlap, std::initializer_list<double> times);

/// Warps drift apart and lines fall into sets, so a cache loses some lines before it is full, and keeps some after.
struct Cache {
    double bytes = 0;
    double steepness = 0;  ///< Of that change. It is gentler in L1, which far fewer warps share.
};
/// The share of reads that miss in a cache, when `bytes` pass through it between a use and the next.
double share_evicted(double bytes, Cache cache);
/// The same for a block's reuse, when `blocks` like it share the cache. A line takes its full room, however little of
/// it is used.
double sectors_evicted(const std::vector<Reuse>& reuse, double blocks, Cache cache);
double sectors_of(const std::vector<Reuse>& reuse);

// residency.cpp
struct Residency {
    int most_blocks = 0;  ///< That a multiprocessor can hold.
    double blocks = 0;    ///< That it does hold, while the grid lasts.
    double wave = 0;      ///< The same for the whole card.
};
Residency residency_of(const CardLaunch& launch);

// local_memory.cpp
/// `workload` is all or a part of the launch's. This adds its spills, or drops the arrays that ptxas kept in registers.
Workload with_local_memory(const LaunchCounts& counts, Workload workload);
double local_bytes_of(const LaunchCounts& counts, double blocks);

// l1_cache.cpp
/// The shares of reads that go on to L2.
struct L1Misses {
    double first_reads = 1;  ///< Of sectors that are new to their block.
    double rereads = 0;
    double local = 0;
    /// For each of the launch's buffers, the share of a block's first reads that no earlier block has left there.
    std::vector<double> unkept;

    [[nodiscard]] double sectors(const Workload& workload) const;
    [[nodiscard]] double lines(const Workload& workload) const;
};
L1Misses l1_misses_of(const CardLaunch& launch, const Residency& residency);

// l2_cache.cpp
/// What is not found in L2, or is written back from it.
struct DramTraffic {
    double read_bytes = 0;
    double written_bytes = 0;
    double lost_bytes = 0;  ///< What could have been read in the time that short, scattered accesses lose.
    /// For each of the launch's buffers, the share of a trip to device memory that a block's first read waits for.
    std::vector<double> first_reads;
    double rereads = 0;  ///< The share that misses.
};
DramTraffic dram_traffic_of(const CardLaunch& launch, const Residency& residency);
/// The different sectors that so many neighbouring blocks touch.
double sectors_of_blocks(const CardLaunch& launch, const BufferUse& use, double blocks);

// The time that each unit is busy for all or a part of a launch's workload. For a unit that every multiprocessor has,
// it is summed over them. arithmetic_units.cpp
double issue_cycles(const CardLaunch& launch, const Workload& workload);
double float64_cycles(const CardLaunch& launch, const Workload& workload);
double special_cycles(const Workload& workload);
double tensor_cycles(const CardLaunch& launch, const Workload& workload);
// memory_units.cpp
double l1_cycles(const CardLaunch& launch, const Workload& workload);
double l2_cycles(const CardLaunch& launch, const Workload& workload, const L1Misses& misses);
double dram_cycles(const CardDescription& card, const DramTraffic& traffic);
// atomics.cpp
double atomic_cycles(const CardLaunch& launch, const Residency& residency);

// latency.cpp
/// What a warp waits for the slowest of the loads that it has in flight together.
double load_latency(const CardLaunch& launch, const L1Misses& misses, const DramTraffic& traffic);

// waves.cpp
using LimitCycles = std::array<double, stored_names(SpeedLimit{}).size()>;

struct LaunchTime {
    double cycles = 0;
    LimitCycles by_limit{};  ///< If nothing else took any time.
    Residency residency;
    L1Misses misses;
    DramTraffic traffic;
    double load_latency = 0;
};
/// Of one launch. A multiprocessor must be able to hold a block of it.
LaunchTime time_of(const CardLaunch& launch);

// transfers.cpp
double launch_cycles(const CardDescription& card);
LaunchTime time_of(const TransferCounts& transfers, const CardDescription& card);

}  // namespace kgrade
