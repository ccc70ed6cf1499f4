// What limits a kernel and what would make it faster, from the estimate's account of its time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/line_costs.hpp"
#include "result/result.hpp"

namespace kgrade {

/// What one timed case waits for most.
struct Bottleneck {
    std::string case_name;
    SpeedLimit limit = SpeedLimit::dram;
    double share = 0;               ///< Of the case's time, that this alone would take.
    std::optional<LineShare> line;  ///< That causes most of it.
};

struct SpeedAdvice {
    Waste waste = Waste::scattered_loads;
    bool stores_too = false;  ///< Of scattered loads: the stores are as well, and one change mends both.
    double gain = 0;          ///< The share of the time that would go, averaged over the cases as the score does.
    std::string case_name;    ///< Set where there are several cases, and only this one gains.
    SourceLine where;         ///< The line that shows it most. Empty when it is about the launch.
    LaunchEstimate launch;    ///< That shows it most.
    std::optional<KernelProfile> kernel;  ///< The emulator's counts of that launch.
    std::optional<LineCosts> line;        ///< And of that line.
    std::optional<Rung> rung;             ///< The ladder's nearest step that mends it.
};

/// One for each case whose estimate has an account of its time.
std::vector<Bottleneck> bottlenecks(const Estimate& estimate);

/// The largest gain first. None without an estimate.
std::vector<SpeedAdvice> speed_advice(const Result& result);

/// The measured ratio to the reference, or else the estimated one.
std::optional<double> best_known_ratio(const Result& result);

/// Whether the rung is clearly faster. One that is hardly so is most likely where the student stands.
bool is_above(const Rung& rung, double ratio);

}  // namespace kgrade
