// A libcuda.so.1 that runs nothing and notes what it is asked, so that the order of the timer's steps can be tested
// with no card. A program that links it gets it from `dlopen` too.
#pragma once

#include <cuda.h>

#include <deque>
#include <functional>
#include <string>
#include <vector>

namespace kgrade::testing {

struct DriverCall {
    std::string name;  ///< Of the kernel, for a launch.
    bool behind_gate = false;
    bool on_default_stream = false;
};

struct FakeDriver {
    std::vector<DriverCall> calls;

    // What the card is to answer.
    /// The start of a range that is asked for at a hint, or 0 to refuse it.
    std::function<CUdeviceptr(CUdeviceptr, std::size_t)> grant = [](CUdeviceptr hint, std::size_t) { return hint; };
    int slices = 1;  ///< Of one card, as under MIG.
    bool runs_kernels = true;
    float milliseconds = 1;             ///< Between any two events.
    CUresult work_ends = CUDA_SUCCESS;  ///< To every query of an event.
    double free_share = 1;              ///< Of its memory.
    double full_clock_ghz = 2;
    std::deque<double> next_clocks_ghz;   ///< The next readings, after which the clock is full again.
    std::deque<int> next_written_counts;  ///< What the next looks at margins find, after which they find nothing.
};

FakeDriver& fake_driver();

/// The calls' names, in order. Those behind a closed gate are in brackets.
std::string noted_steps(const std::vector<DriverCall>& calls = fake_driver().calls);
int times_called(const std::string& name);

}  // namespace kgrade::testing
