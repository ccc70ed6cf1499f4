#pragma once

#include "judge/case_checker.hpp"

namespace kgrade {

enum class WhenToTime { never, if_right, even_if_wrong };

/// How much of the spec's time a call gets.
enum class Allowance {
    full,
    reduced,  ///< The submission has failed already, so its later cases only decide partial credit.
};

/// Runs one submission's trials on one device, and judges each. A case that fails by running out of time reduces the
/// allowance of those after it.
class CaseJudge {
public:
    CaseJudge(SolveCaller& caller, const Problem& problem, Allowance allowance);

    /// On the trial's own values. On a card it may then be timed on fresh ones.
    Outcome run(const Trial& trial, WhenToTime when);

private:
    [[nodiscard]] Authority authority_for(const Trial& trial, WhenToTime when) const;
    [[nodiscard]] double seconds_for(const Trial& trial) const;
    Outcome check_and_time(const Trial& trial, WhenToTime when);
    void after_timeout(const Outcome& outcome);

    SolveCaller& caller_;
    const Problem& problem_;
    Allowance allowance_;
};

}  // namespace kgrade
