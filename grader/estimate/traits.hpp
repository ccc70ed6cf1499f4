// What a launch's counts show of the kind of work that it does, and so of the remedies that can suit it.
#pragma once

#include "device/counts.hpp"

namespace kgrade {

/// A kernel that does less than this many times what it needs to is not said to have the waste at all.
constexpr double least_excess = 1.5;

/// Of one block.
double warps_in(const LaunchCounts& counts);
double all_warps(const LaunchCounts& counts);
/// Over the buffers that are used in that way.
double summed(const LaunchCounts& counts, BufferUse::Kind kind, double BufferUse::*field);

/// Integer multiply-adds have no tally, so a kernel without floats is given all that is neither logic nor an access.
double arithmetic_in(const Workload& work);
/// The instructions that are neither arithmetic nor accesses: counting, guards and addresses.
double overhead_in(const Workload& work);

/// Whether each value of the inputs is loaded for several sums, as in a matrix product or a stencil. A tree of partial
/// sums or a table to look things up in is also read often, but does not count.
bool sums_share_values(const LaunchCounts& counts);
/// Whether there are few results for so many inputs, and most threads have none, as in a matrix times a vector.
bool most_threads_have_no_output(const LaunchCounts& counts);
/// Whether a block updates the same memory over and over.
bool has_uncombined_atomics(const LaunchCounts& counts);
/// Whether its threads each load a few values, and spend the rest of their time on combining them with each other's.
bool is_short_reduction(const LaunchCounts& counts);

}  // namespace kgrade
