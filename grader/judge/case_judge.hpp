#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "judge/case_checker.hpp"
#include "judge/case_timer.hpp"

namespace kgrade {

enum class WhenToTime { never, if_right, even_if_wrong };

/// How much of the spec's time a call gets.
enum class Allowance {
    full,
    reduced,  ///< The submission has failed already, so its later cases only decide partial credit.
};

/// Runs one submission's trials on one device, and judges each.
///
/// A failure that the machine could have caused is tried again in a new process, and the second outcome stands. If that
/// is in doubt too, and the machine's limits are lower than ours, it is a MachineError.
///
/// A case that fails by running out of time reduces the allowance of those after it. That never decides a `large` case,
/// which may be slow and yet right. The repeat of a time-out on a quiet card seldom takes the whole limit again.
class CaseJudge {
public:
    /// The trials that it runs must outlive it.
    CaseJudge(SolveCaller& caller, Machine& machine, const Problem& problem, Allowance allowance,
              SharedDraws* draws = nullptr);

    /// On the trial's own values. On a card it may then be timed on fresh ones.
    Outcome run(const Trial& trial, WhenToTime when);
    /// For a timed case that is expected not to finish: one call under the shorter limit, which is not repeated. Empty
    /// unless that was too slow, and the trial must then be run.
    std::optional<Outcome> try_briefly(const Trial& trial);
    /// Whether the submission's calls so far show it to need far more than the trial's limit.
    [[nodiscard]] bool expects_overrun(const Trial& trial) const;

private:
    struct ServedTrial {
        const Trial* trial;
        WhenToTime when;
    };

    [[nodiscard]] Authority authority_for(const Trial& trial, WhenToTime when) const;
    [[nodiscard]] bool needs_whole_time(const Trial& trial) const;
    [[nodiscard]] double seconds_for(const Trial& trial) const;
    [[nodiscard]] double reduced_seconds_for(const Trial& trial) const;
    [[nodiscard]] double timing_milliseconds() const;
    Outcome check_and_time(const Trial& trial, WhenToTime when, double seconds);
    std::optional<Outcome> judge_on_new_values(const Trial& trial, WhenToTime when, const CaseTerms& terms);
    [[nodiscard]] bool needs_repeat(const Outcome& outcome) const;
    bool is_sure_time_out(const Outcome& outcome);
    Outcome repeat(Outcome first, WhenToTime when);
    void rule_out_machine(const Outcome& outcome);
    void reduce_allowance_after(const Outcome& outcome);

    SolveCaller& caller_;
    Machine& machine_;
    const Problem& problem_;
    UnseenValues unseen_;
    Allowance allowance_;
    Pace pace_;
    std::set<std::string> timed_out_cases_;  ///< They have failed, whatever their other trials do.
    std::set<std::string> finished_cases_;   ///< A call has returned at their sizes.
    std::set<std::string> repeated_cases_;   ///< They have passed on new values, which stands for a secret repeat.
    std::vector<ServedTrial> served_;        ///< Those that the running program may have kept something from.
    bool overran_own_time_ = false;          ///< Twice in one case.
};

}  // namespace kgrade
