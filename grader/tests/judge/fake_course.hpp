#pragma once

#include <functional>
#include <memory>
#include <string>

#include "fake_machine.hpp"
#include "fixture.hpp"
#include "judge/submission_judge.hpp"

namespace kgrade::testing {

// The cases, by their rows. Correctness earns 60 points. Speed earns 40, in proportion to the ratio, up to 1.
constexpr int small_rows = 2;
constexpr int other_small_rows = 3;
constexpr int large_rows = 16;
constexpr int timed_rows = 32;

constexpr double timed_bytes = 12 * timed_rows * 16;

/// A course with one assignment, c = a + b, judged by the real judge on a FakeMachine. Change its fields before the
/// first call of `judge`.
struct FakeCourse {
    FakeCourse();

    std::shared_ptr<FakeMachine> machine = std::make_shared<FakeMachine>();
    std::vector<Card> cards;  ///< One, to begin with.
    Card model;               ///< What the emulator is. Only a survey needs one.
    bool card_demanded = false;
    Course course;
    RunPolicy policy = grade_policy;
    std::string secret;  ///< If there is one, the cases run on secret values too.
    std::vector<Technique> required_techniques;
    std::function<Problem()> problem;  ///< In place of the sum.
    bool inputs_on_host = false;       ///< Host code may then compute on none of them.
    bool oracle_fails = false;         ///< This one may change at any time.

    void remove_reference() const;

    SubmissionJudge& judge();
    /// A submission that does what the machine's script says.
    Result examine(const std::string& source = "");

    /// Of the submission.
    [[nodiscard]] std::vector<FakeCall> calls_on_card(int rows) const;
    [[nodiscard]] std::size_t timed_calls() const;

private:
    TemporaryFolder folder_;
    std::optional<SubmissionJudge> judge_;
};

/// The timed calls take these times, over and over.
Script taking(std::vector<double> milliseconds);

/// The test stops if there is none.
CaseResult case_named(const Result& result, const std::string& name);
Timing timing_of(const Result& result);
SpeedObstacle::Reason obstacle_of(const Result& result);

}  // namespace kgrade::testing
