#pragma once

#include <map>
#include <string>

#include "execution/solve_caller.hpp"
#include "judge/outcome.hpp"

namespace kgrade {

/// Judges what one call has left in its outputs, each by its own rule.
class OutputCheck {
public:
    /// `values` has the call's inputs, and in `outputs` all that is to be compared on the host.
    OutputCheck(SolveCaller& caller, const Trial& values) : caller_(caller), values_(values) {}

    /// Takes over comparisons that were made on the card. `rules` has an expectation for each.
    void adopt(const Trial& rules, const ReferenceRun& reference);

    /// Gets the elements that `values` has answers for.
    void fetch();
    /// The same, and every element of an output of bytes, so that none can be unwritten unseen.
    void fetch_for_settling();
    /// Whether an integer equals the poison. Only a second call, over `Poison::second`, tells if it was written.
    [[nodiscard]] bool is_in_doubt() const;
    /// After that second call.
    void settle_unwritten();

    /// Staff's checker is asked only about a call that has no other error.
    void add_findings(Outcome& outcome);

    /// What was fetched. After `add_findings`, each array has the elements that `values` has answers for.
    [[nodiscard]] Arrays fetched() && { return std::move(got_); }

private:
    struct Compared {
        const Expectation* output;
        OutputComparison result;
    };

    [[nodiscard]] bool is_held_beyond_sample(const Expectation& output) const;
    void compare_fetched(const Expectation& output);
    [[nodiscard]] bool has_wrong_count(const Expectation& output) const;

    SolveCaller& caller_;
    const Trial& values_;
    Arrays got_;
    std::map<std::string, Compared> faults_;  ///< By the output's name.
};

}  // namespace kgrade
