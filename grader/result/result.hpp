// The record of one submission. Every report is drawn from it. It stores measurements; the fields under "Derived"
// follow from them and the spec, and `score_result` can work them out again at any time.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "result/circumstances.hpp"
#include "result/estimate.hpp"
#include "result/finding.hpp"
#include "result/profile.hpp"
#include "result/speed_guide.hpp"
#include "result/traced_case.hpp"
#include "result/warp_request.hpp"
#include "spec/rate.hpp"

namespace kgrade {

constexpr int result_format = 1;

enum class Verdict { pass, fail, not_graded };

constexpr auto stored_names(Verdict) { return std::array{"pass", "fail", "not_graded"}; }

struct Timing {
    double milliseconds = 0;            ///< The median.
    double spread = 0;                  ///< Half the interquartile range, as a share of the median.
    double reference_milliseconds = 0;  ///< 0 where there is no reference.
    double ratio = 0;                   ///< The median of reference time over submission time, pair by pair.
    int samples = 0;
    int dropped = 0;
    double flops = 0;  ///< The work that the spec counts for this shape.
    double bytes = 0;
    /// The median for the copies to and from the host, where `milliseconds` leaves them out.
    std::optional<double> copy_milliseconds;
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
    DeviceKind device = DeviceKind::emulator;
    std::string card;  ///< The GPU's name, or the architecture that the emulator took.
    std::string toolkit;
    std::vector<CaseResult> cases;
    std::vector<std::string> needs_gpu;  ///< Cases whose launches are valid, but which were too large to run.
    std::vector<Finding> findings;
    std::vector<Check> checks;
    std::vector<KernelProfile> profiles;
    std::string profiled_sizes;
    bool profiled_large = false;  ///< Whether that shape is large enough to fill a card.
    std::vector<WarpRequest> warp_requests;
    std::vector<Notice> notices;
    std::optional<SpeedObstacle> speed_obstacle;
    std::optional<NotGraded> not_graded;  ///< If set, nothing short of a failure counts as a grade.
    Rate rate = Rate::bytes;

    // Derived.
    Verdict verdict = Verdict::not_graded;
    bool complete = false;        ///< Whether every point could be judged.
    std::optional<double> score;  ///< Empty, never zero, when not graded.
    double max_score = 0;
    Subscore correctness;
    Subscore speed;               ///< `max_score` here is the spec's, measured or not.
    std::optional<double> ratio;  ///< The geometric mean over the timed cases.

    // Added by `analysis`.
    std::string next_step;  ///< Only as read from a record. Today's follows from the estimate.
    std::optional<SpeedGuide> speed_guide;
    std::optional<Estimate> estimate;
    bool estimate_withheld = false;  ///< It is right and has timed cases, but the model cannot tell. Not stored.
    std::optional<TracedCase> traced_case;
    std::shared_ptr<const Story> element;  ///< The one that the user asked about.
};

}  // namespace kgrade
