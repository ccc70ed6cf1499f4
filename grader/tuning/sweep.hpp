// Every combination of some files and macro values, checked and timed.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "judge/submission_judge.hpp"
#include "tuning/axes.hpp"

namespace kgrade {

enum class Standing { right, wrong, unlaunchable, unbuilt, unjudged };

/// One variant at one shape.
struct Measurement {
    std::vector<KernelProfile> kernels;  ///< The one with the most threads first.
    std::optional<Timing> timing;
};

struct Variant {
    std::string file;
    std::vector<Macro> macros;
    Standing standing = Standing::right;
    std::string reason;                     ///< Why it is not right, or is right but has no time.
    std::vector<Measurement> measurements;  ///< One for each shape.
};

struct SweptShape {
    std::string sizes;
    double flops = 0;
    double bytes = 0;
    double serial_milliseconds = 0;
    std::string serial_sizes;  ///< Where the serial time was scaled up from; empty if the whole shape ran.
    double library_milliseconds = 0;
};

struct Sweep {
    std::string assignment;
    Rate rate = Rate::bytes;
    std::optional<Card> card;  ///< Empty on the emulator, which gives counts and no times.
    std::string device;        ///< In words.
    std::string library;
    std::vector<Axis> axes;
    std::vector<SweptShape> shapes;
    std::vector<Variant> variants;  ///< File by file, each in the order of `combinations`.
    std::vector<std::string> notices;

    /// The fastest right one, or null where none has a time.
    [[nodiscard]] const Variant* best(std::size_t shape) const;
};

struct SweepPlan {
    std::vector<Submission> files;
    std::vector<Axis> axes;
    std::vector<Sizes> shapes;  ///< If empty, the spec's timed ones.
    int jobs = 1;
    std::function<void(const Variant&, std::size_t done, std::size_t total)> progress;
};

/// Throws an InputError, before anything is built, for a macro that a file overrides or never uses.
Sweep run_sweep(SubmissionJudge& judge, const SweepPlan& plan);

}  // namespace kgrade
