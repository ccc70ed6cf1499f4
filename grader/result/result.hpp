// The record of one submission. Every report is drawn from it. It stores measurements; the fields under "Derived"
// follow from them and the spec, and `score_result` can work them out again at any time.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "result/finding.hpp"
#include "result/profile.hpp"

namespace kgrade {

constexpr int result_format = 1;

/// The commonest `speed_obstacle`.
constexpr const char* needs_a_gpu = "it needs a GPU";

enum class Verdict { pass, fail, not_graded };

std::string_view name_of(Verdict verdict);

struct Timing {
    double milliseconds = 0;            ///< The median.
    double spread = 0;                  ///< Half the interquartile range, as a share of the median.
    double reference_milliseconds = 0;  ///< 0 where there is no reference.
    double ratio = 0;                   ///< The median of reference time over submission time, pair by pair.
    int samples = 0;
    int dropped = 0;
    double flops = 0;  ///< The work that the spec counts for this shape.
    double bytes = 0;
};

struct CaseResult {
    std::string name;
    Verdict verdict = Verdict::not_graded;
    std::string sizes;  ///< "m=8 n=10 k=4".
    bool hidden = false;
    bool too_slow = false;  ///< A large shape ran out of time: not graded, at the cost of the speed points alone.
    std::string printed;    ///< The start of what the submission printed. Never kept for a hidden case.
    std::optional<Timing> timing;
};

struct Subscore {
    double score = 0;
    double max_score = 0;
};

struct Result {
    int format = result_format;
    std::string assignment;
    std::string file;
    std::string source_digest;
    std::string device;  ///< "gpu" or "emulator".
    std::string card;    ///< The GPU's name, or the architecture that the emulator took.
    std::string toolkit;
    std::vector<CaseResult> cases;
    std::vector<std::string> needs_gpu;  ///< Cases whose launches are valid, but which were too large to run.
    std::vector<Finding> findings;
    std::vector<std::string> checks;
    std::vector<KernelProfile> profiles;
    std::string profiled_sizes;
    bool profiled_large = false;       ///< Whether that shape is large enough to fill a card.
    std::vector<std::string> notices;  ///< About the run, not the submission.
    std::string speed_obstacle;        ///< Why speed could not be measured; empty if it could.
    std::string not_graded_reason;     ///< If set, nothing short of a failure counts as a grade.
    std::string rate;                  ///< "GB/s" or "GFLOP/s": the one that suits the assignment.

    // Derived.
    Verdict verdict = Verdict::not_graded;
    bool complete = false;        ///< Whether every point could be judged.
    std::optional<double> score;  ///< Empty, never zero, when not graded.
    double max_score = 0;
    Subscore correctness;
    Subscore speed;               ///< `max_score` here is the spec's, measured or not.
    std::optional<double> ratio;  ///< The geometric mean over the timed cases.
    std::string next_step;
};

/// One line, valid UTF-8 whatever the submission printed.
std::string to_json_line(const Result& result);
/// Throws an InputError for what is not a result, or is of a later format.
Result result_from_json(std::string_view text);

}  // namespace kgrade
