#pragma once

#include "device/timed_runs.hpp"
#include "execution/solve_caller.hpp"
#include "judge/outcome.hpp"

namespace kgrade {

enum class Timed { no, if_right, even_if_wrong };

/// Runs one submission's trials on one device, and judges each.
class CaseJudge {
public:
    CaseJudge(SolveCaller& stage, const Assignment& assignment, const Oracle& oracle);

    /// On the trial's own values. On a GPU it may then be timed on fresh ones.
    Outcome run(const Trial& trial, Timed timed);

    /// For a submission that has failed already: later cases only decide its partial credit, so they get less time.
    void lose_patience() { patient_ = false; }

private:
    /// One call and its judgement. `fresh` inputs are not the trial's own, so its expected values do not apply.
    Sample attempt(Outcome& outcome, const Arrays& inputs, bool fresh, CallMode mode);
    /// Adds the reference's run to the sample, where there is one.
    void judge_outputs(Outcome& outcome, Sample& sample, const Arrays& inputs, bool fresh, CallMode mode);
    Sample repeat_scrambled(Outcome& outcome, const CallResult& suspect, CallMode mode);
    [[nodiscard]] Arrays fresh_inputs(const Trial& trial) const;
    void measure(Outcome& outcome);
    bool card_is_quiet();
    void arrange(const Trial& trial, bool timed);
    [[nodiscard]] double seconds_for(const Trial& trial) const;

    SolveCaller& stage_;
    const Assignment& assignment_;
    const Oracle& oracle_;
    bool by_reference_ = false;
    bool holds_secrets_ = false;
    bool returned_ = false;  ///< From the latest call.
    bool patient_ = true;
};

}  // namespace kgrade
