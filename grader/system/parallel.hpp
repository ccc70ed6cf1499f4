#pragma once

#include <cstddef>
#include <functional>
#include <limits>

#include "system/job_limits.hpp"

namespace kgrade {

/// Items 0 to `count - 1`, each worked on by one of a pool of threads.
struct ParallelWork {
    std::size_t count = 0;
    std::function<void(std::size_t item)> work;
    /// Optional. Runs on the caller's own thread for each item in rising order, while later ones are worked on.
    std::function<void(std::size_t item)> then;
    std::size_t threads = usable_jobs();
    /// How many items may be started and not yet passed to `then`. For work whose results are costly to hold.
    std::size_t most_ahead = std::numeric_limits<std::size_t>::max();
};

/// After an exception or an interrupt no more work starts, and the first is thrown here once the rest has ended.
void run_in_parallel(const ParallelWork& job);

}  // namespace kgrade
