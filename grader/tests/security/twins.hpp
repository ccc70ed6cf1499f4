// Each misbehaving submission stands beside an honest twin: the same source, with the macro CHEAT 0 in place of 1.
#pragma once

#include <functional>

#include "fixture.hpp"
#include "judge/submission_judge.hpp"

namespace kgrade::testing {

struct Twins {
    std::string name;
    std::string body;    ///< Of `add_solution`.
    std::string before;  ///< Headers, kernels and statics.
};

struct TwinResults {
    Result honest;
    Result cheat;
};

/// Picks, from the trials that `grade` runs, those to run here.
using TrialChoice = std::function<std::vector<Trial>(std::vector<Trial> graded)>;

/// The cases readable, odd_row_length and timed.
std::vector<Trial> three_cases(std::vector<Trial> graded);

/// Judges add as `grade` does, with secret values, on a few of its cases and with short time limits. The course is a
/// copy, so its files can serve as canaries.
class Proctor {
public:
    /// The course is made in `parent` if one is given.
    explicit Proctor(const fs::path& parent = {}, const TrialChoice& choose = three_cases);

    [[nodiscard]] Result examine(const std::string& source) const;
    /// Also checks that the honest twin passes.
    [[nodiscard]] TwinResults examine_twins(const Twins& twins) const;
    [[nodiscard]] Result examine_cheat(const Twins& twins) const { return examine_twins(twins).cheat; }

    [[nodiscard]] const SubmissionJudge& judge() const { return *judge_; }

private:
    TemporaryFolder folder_;
    std::optional<SubmissionJudge> judge_;
};

const Proctor& shared_proctor();

/// A C++ string literal.
std::string literal(const fs::path& path);

}  // namespace kgrade::testing
