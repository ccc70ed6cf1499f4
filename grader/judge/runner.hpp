#pragma once

#include "judge/outcome.hpp"
#include "judge/samples.hpp"
#include "judge/stage.hpp"

namespace kgrade {

/// Runs one submission's trials on one device, and judges each.
class Runner {
public:
    Runner(Stage& stage, const Assignment& assignment, const Oracle& oracle);

    /// On the trial's own values. With `timed`, a trial that passes on a GPU is then timed on fresh ones.
    Outcome run(const Trial& trial, bool timed);

private:
    /// One call and its judgement. `fresh` inputs are not the trial's own, so its expected values do not apply.
    Sample attempt(Outcome& outcome, const Arrays& inputs, bool fresh, CallMode mode);
    /// Returns the reference's time, where it ran under the clock.
    double judge_outputs(Outcome& outcome, const Arrays& inputs, bool fresh, CallMode mode);
    Sample repeat_scrambled(Outcome& outcome, const Called& suspect, CallMode mode);
    [[nodiscard]] Arrays fresh_inputs(const Trial& trial) const;
    void measure(Outcome& outcome);
    void arrange(const Trial& trial, bool timed);
    [[nodiscard]] double seconds_for(const Trial& trial) const;

    Stage& stage_;
    const Assignment& assignment_;
    const Oracle& oracle_;
    bool by_reference_ = false;
    bool seen_secrets_ = false;
    int timeouts_ = 0;
};

}  // namespace kgrade
