#pragma once

#include <cstdint>
#include <optional>

#include "device/timed_runs.hpp"
#include "execution/solve_caller.hpp"
#include "judge/outcome.hpp"
#include "judge/unseen_values.hpp"
#include "problem/problem.hpp"

namespace kgrade {

struct CaseTerms {
    Authority authority = Authority::oracle;
    double seconds = 0;  ///< For each call.
};

/// One call of the submission, judged.
struct CheckedCall {
    Outcome outcome;
    TimedRun times;
    double host_seconds = 0;
    bool returned = false;  ///< If not, the buffers are gone, and no call may follow in this case.
};

/// Calls the submission at one trial's sizes, and judges each call.
class CaseChecker {
public:
    /// Arranges the buffers.
    CaseChecker(SolveCaller& caller, const Problem& problem, UnseenValues& unseen, const Trial& trial, CaseTerms terms);

    /// On the trial's own values.
    CheckedCall check();
    /// Under the clock, on values that the submission has never seen. What the device only warns of is not said again.
    CheckedCall check_timed();
    /// For a shape that is too large to emulate. A few blocks run, and what they finish is compared.
    Outcome check_launches();

    /// Few, where a run's values take far longer to make or to move than its kernels take.
    [[nodiscard]] std::size_t most_timed_runs() const;

private:
    void arrange();
    static bool left_outputs(const CallResult& call);
    [[nodiscard]] bool has_elements_to_write() const;
    [[nodiscard]] CheckedCall observed(const CallResult& call) const;
    void check_finished_elements(Outcome& outcome, const std::vector<FinishedElements>& finished);
    Trial next_draw();
    void check_fresh_outputs(CheckedCall& checked, const Trial& draw, CallMode mode);
    CheckedCall concluded(CheckedCall checked, const CallResult& call, CallMode mode);

    // case_checker_host_work.cpp
    std::optional<Finding> find_host_work(CheckedCall& checked, const CallResult& call, CallMode mode);
    [[nodiscard]] std::uint64_t allowed_bytes() const;
    [[nodiscard]] bool may_compute_on_host(const CallResult& call) const;
    bool host_gave_answer(const CallResult& call);
    bool steering_carried_answer(const CallResult& call);
    bool holds_own_answer();
    CallResult call_with(ReadBack read_back, const Arrays& inputs, CallMode mode);
    CheckedCall check_repeat(const CallResult& call, const Trial& draw, CallMode mode);
    std::optional<Finding> find_work_on_host_output(const CallResult& call);
    [[nodiscard]] std::optional<Finding> find_finish_on_host(const CallResult& call, const Arrays& outputs,
                                                             const Arrays& inputs) const;
    [[nodiscard]] bool is_image_of_bytes() const;
    [[nodiscard]] Arrays as_host_holds(Arrays arrays) const;
    bool survived(const CallResult& call);

    SolveCaller& caller_;
    const Problem& problem_;
    UnseenValues& unseen_;
    const Trial& trial_;
    CaseTerms terms_;
};

}  // namespace kgrade
